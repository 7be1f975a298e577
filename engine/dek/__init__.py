"""DEK clusters tables that mix numbers and categories and have gaps. It knows nothing of bullying."""

from engine.dek.estimator import DEK, nearest_centres

__all__ = ["DEK", "nearest_centres"]
