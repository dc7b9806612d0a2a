"""A corpus's metaphors and idioms as one HTML page."""
