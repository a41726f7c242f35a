"""Find the claims in a speech, and check their figures by code."""
