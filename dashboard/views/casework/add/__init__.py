"""The Add threads page."""
