"""Assesses threads with a model: episodes, scores, priority and the words to highlight."""
