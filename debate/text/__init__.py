"""Pure functions on text, for English and Japanese."""
