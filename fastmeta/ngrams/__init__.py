"""Exact n-gram counts: the saved trie, and counts of wanted phrases from a stream."""
