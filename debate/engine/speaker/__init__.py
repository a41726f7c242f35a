"""Speakers build the request for a seat's speech."""
