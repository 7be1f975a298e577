"""Data sets, splits, the training loop, metrics and model cards."""
