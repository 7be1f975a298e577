"""Attention, attributions and how faithful they are."""
