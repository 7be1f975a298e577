"""The Text lab's Vietnamese normalisation."""
