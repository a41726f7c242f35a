"""Models behind an HTTP API: the providers, and the user's own servers."""
