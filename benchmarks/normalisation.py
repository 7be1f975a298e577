"""Every normaliser on the paper's test set and on ViLexNorm. Models are kept under `runs/`, so it can resume."""

import argparse
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from benchmarks.results import publish
from engine.lab.data import corpora
from engine.lab.normalization.data import lexnorm_vihsd, public_pairs, vilexnorm
from engine.lab.normalization.metrics import normaliser_figures
from engine.lab.training.train import Run, train_model
from engine.models.card import CARD_FILE, read_card
from engine.models.registry import DEFAULT_NORMALISER, MODELS, SPELLING, folder_of
from engine.models.vietnamese.normalize import normalise, open_normaliser

LEFT_OUT = {"paper": ("vilexnorm", "vihsd"), "vilexnorm": ("lexnorm-vihsd", "vihsd"), "both": ("vihsd",)}
OTHER_LINES = 5000


def main():
    """Test the normalisers on the held-out pairs, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    paper = lexnorm_vihsd(data)
    others = [*paper.train, *paper.validation]
    seen, tested = ({pair.written for pair in part} for part in (others, paper.test))
    tests = {
        "paper": paper.test,
        "paper_unseen_lines": [pair for pair in paper.test if pair.written not in seen],
        "paper_every_answer": [*paper.test, *(pair for pair in others if pair.written in tested)],
        "vilexnorm": vilexnorm(data).test,
    }
    runs = [(name, "paper") for name, entry in MODELS.items() if SPELLING in entry.tasks]
    runs += [("most-frequent", "vilexnorm"), ("most-frequent", "both")]
    folders = {"bundled": folder_of(DEFAULT_NORMALISER)}
    folders |= {f"{name} on {pairs}": trained(name, pairs, data) for name, pairs in runs}
    figures = {row: row_of(folder, tests) for row, folder in folders.items()}
    publish("normalisation", figures | {"other_languages": other_languages(data)})


def trained(name, pairs, data):
    """Return the folder of a normaliser trained on these pairs, training it if it isn't there."""
    folder = Path("runs/normalisation") / f"{name}-{pairs}"
    if not (folder / CARD_FILE).exists():
        train_model(Run(name=name, out=folder), public_pairs(data, without=LEFT_OUT[pairs]))
    return folder


def row_of(folder, tests):
    """Return a saved normaliser's version, settings and figures on each test set."""
    model, card = open_normaliser(str(folder)), read_card(folder)
    return {"version": card.version, "settings": card.training["settings"]} | {
        part: {name: asdict(figure) for name, figure in normaliser_figures(model, pairs).items()}
        for part, pairs in tests.items()
    }


def other_languages(data):
    """How many lines that aren't Vietnamese the bundled model changes."""
    texts = {
        "en": [one.text for one in corpora.jigsaw(data).test],
        "zh": [one.text for one in corpora.cold(data).test],
        "ja": [one.text for one in corpora.ja_court(data).test],
        "fr": pd.read_csv(data / "cyberagression" / "messages.csv").TEXT.dropna(),
    }
    figures = {}
    for language, own in texts.items():
        lines = [line for text in own for line in text.splitlines() if line.strip()][:OTHER_LINES]
        figures[language] = {
            "lines": len(lines),
            "changed": sum(bool(one.changes) for one in normalise(lines)),
        }
    return figures


if __name__ == "__main__":
    main()
