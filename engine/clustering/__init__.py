"""Clustering of tables that mix numbers and categories and have gaps. It knows nothing of bullying."""

from engine.clustering.dek import DEK

__all__ = ["DEK"]
