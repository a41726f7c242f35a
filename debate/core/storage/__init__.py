"""The history of debates and conversations, in SQLite."""
