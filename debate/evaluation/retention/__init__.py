"""Measure how well seats kept their stance."""
