"""Lets raters label copies of messages, apart from casework, and turns their labels into training data."""
