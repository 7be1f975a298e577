"""Tests models against known labels and compares them."""
