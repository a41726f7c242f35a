"""Judges find the side that a text takes. They see the motion and the text, and never the assigned side."""
