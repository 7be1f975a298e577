"""The parts of the Clustering page."""
