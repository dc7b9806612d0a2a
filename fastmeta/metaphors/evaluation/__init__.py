"""Measures the methods against gold lists and judges' sheets. docs/accuracy.md explains each measure."""
