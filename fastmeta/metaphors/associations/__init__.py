"""Which targets a source is used for, in language at large."""
