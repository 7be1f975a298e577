"""The parts of the Train and Compare models pages."""
