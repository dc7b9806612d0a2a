"""Grammatical relations of nouns, from raw text, CoNLL-U or spaCy."""
