"""Runs other people's sequence classifiers, from the Hugging Face hub or from a folder in its layout."""
