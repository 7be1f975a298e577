"""Models that put Vietnamese chat into standard spelling."""
