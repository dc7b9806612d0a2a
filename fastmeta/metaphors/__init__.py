"""Conceptual metaphors and their expressions (Shutova & Sun, 2013)."""
