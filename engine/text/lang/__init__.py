"""Holds each language's own rules for recognising it and cutting it into words."""
