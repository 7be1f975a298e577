"""Trains and measures Vietnamese normalisers."""
