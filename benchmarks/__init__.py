"""One script per published figure. Run one with `python -m benchmarks.NAME`."""
