"""The documents as each model gets them, and research in them."""
