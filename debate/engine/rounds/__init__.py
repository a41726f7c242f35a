"""Run the rounds of a debate, turn by turn."""
