"""Measures where time and memory go."""
