"""Moderators check claims, vote, analyse and answer questions."""
