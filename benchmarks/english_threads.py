"""Squashing against softmax attention in English: does a Reddit thread hold a misogynistic post or comment?"""

import argparse
from pathlib import Path

from benchmarks.results import publish
from benchmarks.trials import trained_row
from engine.lab.data.corpora import reddit_misogyny
from engine.lab.data.dataset import thread_folds

BUDGETS = {"han": {}, "hsan": {"epochs": 1}, "majority": {}}


def main():
    """Train and test each model on the first fold of the Reddit threads, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    split = thread_folds(reddit_misogyny(parser.parse_args().data))[0]
    sizes = {part: len(threads) for part, threads in vars(split).items()}
    rows = [trained_row(name, split, "en", changes) for name, changes in BUDGETS.items()]
    publish("english_threads", {"threads": sizes, "rows": rows})


if __name__ == "__main__":
    main()
