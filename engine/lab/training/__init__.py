"""Trains and adapts models."""
