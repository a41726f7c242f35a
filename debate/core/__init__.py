"""Plans, events, settings and storage."""
