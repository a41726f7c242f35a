"""The server behind `debate serve`: the page and its HTTP API."""
