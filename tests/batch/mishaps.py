"""Loaded into the test cluster's workers, where a thread's id says what goes wrong when it is scored."""

from pathlib import Path

import psutil

from engine.scoring import pipeline


def dask_setup(worker):
    assess_with = pipeline.assess_with

    def unreliable(saved, threads, **options):
        ids = {thread.id for thread in threads}
        if "crashes" in ids:
            raise RuntimeError("no such tensor")
        if "kills-once" in ids and not Path("killed").exists():
            Path("killed").touch()
            psutil.Process().kill()
        if "always-kills" in ids:
            psutil.Process().kill()
        return assess_with(saved, threads, **options)

    pipeline.assess_with = unreliable
