"""Writes charts and tables as files."""
