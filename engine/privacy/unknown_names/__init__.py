"""Finds the names of people whom a thread doesn't list, as it often doesn't list the target."""
