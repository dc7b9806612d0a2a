"""Idioms, found where writers mark them (Graliński, 2012)."""
