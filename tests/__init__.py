"""A regular package, so that the `tests` package which spylls installs does not shadow it in subprocesses."""
