"""Plan a debate, run its turns, and reach a verdict."""
