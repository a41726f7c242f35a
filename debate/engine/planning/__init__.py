"""From the user's options to a plan: seats, models and the expected cost."""
