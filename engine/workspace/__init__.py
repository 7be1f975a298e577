"""The database of cases."""
