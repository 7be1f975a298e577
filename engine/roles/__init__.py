"""Who played which part in a scenario, and how that changed.

Scored threads become signals, then stances and targets, then participants' features, then roles.
"""
