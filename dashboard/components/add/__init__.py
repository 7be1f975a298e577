"""The parts of the Add threads page."""
