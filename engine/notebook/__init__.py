"""Serves the public Python interface: what it takes, the tables that it returns, and how results draw themselves."""
