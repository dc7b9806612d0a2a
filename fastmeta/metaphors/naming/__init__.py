"""Gives a metaphorical word its source domain, target and topic."""
