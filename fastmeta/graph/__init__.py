"""Divergences between count vectors, and soft clusterings of the graph that they make."""
