"""Compares DEK with other clustering methods on a table."""
