"""The Compare scenarios page."""
