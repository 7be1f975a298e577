"""Finds who played which part in a scenario, and how that changed.

Scored threads become signals, then each message's conduct, then participants' features, then roles.
"""
