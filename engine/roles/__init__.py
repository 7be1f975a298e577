"""Participants' features, roles and timelines."""
