"""From the user's options to an evaluation's plan."""
