"""Measure how often answers are right, with and without a debate."""
