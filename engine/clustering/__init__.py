"""Clustering of mixed tables."""
