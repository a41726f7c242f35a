"""What rules find in a draft, with no model call."""
