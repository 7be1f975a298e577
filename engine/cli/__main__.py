"""Runs the `upstander` command as `python -m engine.cli`."""

from engine.cli import main

main()
