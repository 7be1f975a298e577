"""The Text lab page."""
