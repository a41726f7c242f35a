"""Coach one side of a conversation: score its messages and suggest replies."""
