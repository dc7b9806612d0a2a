"""Find metaphors and idioms in very large text collections."""

__version__ = "0.1.0"
