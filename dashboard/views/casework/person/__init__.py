"""The Person page."""
