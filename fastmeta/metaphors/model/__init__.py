"""The concept graph and word statistics that are learned from a corpus."""
