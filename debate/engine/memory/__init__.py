"""Summaries and recall of the rounds that no longer fit a prompt."""
