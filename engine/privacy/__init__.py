"""Finds names and identifying details in text, and replaces them with pseudonyms."""
