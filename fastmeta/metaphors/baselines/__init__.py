"""Shutova & Sun's method and its baselines, which rest on the concept graph alone."""
