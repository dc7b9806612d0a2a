"""Decides which words are metaphorical: in context by a network, or in pairs by the model."""
