"""Read the user's files: topic lists, turns to check, and documents."""
