"""Corpus files to blocks of token ids."""
