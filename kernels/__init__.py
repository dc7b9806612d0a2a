"""Compiled loops: arrays and scalars in and out, with the GIL released."""
