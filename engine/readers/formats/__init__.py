"""Holds one reader for each kind of export."""
