"""Measure how well models keep an assigned stance, over a batch of debates."""
