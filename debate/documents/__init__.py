"""Read the user's documents, and search them."""
