"""What the prompts of speakers, judges and moderators have in common."""
