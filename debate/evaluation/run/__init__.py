"""Run an evaluation's cases, in this process or on a cluster."""
