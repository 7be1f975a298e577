"""Labelled data for training and testing."""
