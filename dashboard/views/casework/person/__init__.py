"""The Pupils page."""
