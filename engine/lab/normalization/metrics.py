"""Measures a normaliser's output, and how well a file's raters agree."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from sacrebleu import BLEU

from engine.errors import InputError
from engine.lab.evaluation.metrics import Array, Estimate, estimate, estimated_kappa, estimated_share
from engine.lab.normalization.data import LineText, RatedFile, Rater, pair_of, read_rated, text_of
from engine.models.base import Normaliser
from engine.models.vietnamese.baselines import LeaveAsIs
from engine.models.vietnamese.lexicon import Pair, composed
from engine.models.vietnamese.normalize import Normalised, open_normaliser, rewrite
from engine.text import fold


@dataclass(frozen=True)
class RaterAgreement:
    """How well two raters agree.

    For spellings, `kappa` is on whether a word needs changing and `same` on what to, where both change it.

    For labels, both are on the label. A figure is None where it is undefined.
    """

    raters: tuple[str, str]
    about: str
    kappa: Estimate | None
    same: Estimate | None


def agreements(rated: RatedFile) -> list[RaterAgreement]:
    """Return the agreement of every two raters, over the lines that both answered."""
    return [
        *(_on_spelling(rated.lines, *two) for two in combinations(rated.spellings, 2)),
        *(_on_labels(*two) for two in combinations(rated.labels, 2)),
    ]


def _on_spelling(lines: Sequence[LineText], first: Rater, second: Rater) -> RaterAgreement:
    words = [
        (number, fold(written), fold(own), fold(theirs))
        for number, (line, one, other) in enumerate(zip(lines, first.cells, second.cells, strict=True))
        if one and other
        for pair in [pair_of(line, one)]
        for written, own, theirs in zip(
            pair.written, pair.standard, pair_of(line, other).standard, strict=True
        )
    ]
    changes = [(number, one != written, other != written) for number, written, one, other in words]
    both = [(number, one == other) for number, written, one, other in words if written not in (one, other)]
    return RaterAgreement(
        (first.heading, second.heading), "spelling", estimated_kappa(changes), estimated_share(both)
    )


def _on_labels(first: Rater, second: Rater) -> RaterAgreement:
    labels = [
        (number, fold(text_of(one)), fold(text_of(other)))
        for number, (one, other) in enumerate(zip(first.cells, second.cells, strict=True))
        if one and other
    ]
    same = [(number, one == other) for number, one, other in labels]
    return RaterAgreement(
        (first.heading, second.heading), "labels", estimated_kappa(labels), estimated_share(same)
    )


_BLEU = BLEU(tokenize="none", effective_order=True)

# The paper finds the fewest errors in lines of 25 to 50 tokens.
_LENGTHS = {"Under 10": (0, 9), "10 to 24": (10, 24), "25 to 50": (25, 50), "Over 50": (51, np.inf)}

Words = Sequence[str]


def normaliser_figures(model: Normaliser, pairs: Sequence[Pair]) -> dict[str, Estimate]:
    """Measure a normaliser on the pairs.

    A line that occurs with several answers counts once, against the answer that is nearest to the model's.
    """
    answers: dict[tuple[str, ...], list[Words]] = defaultdict(list)
    for pair in pairs:
        answers[pair.written].append(_folded(pair.standard))
    outputs = rewrite(model, [" ".join(written) for written in answers])
    f1, bleu, counts = [], [], []
    for (words, versions), normalised in zip(answers.items(), outputs, strict=True):
        written, read = _folded(words), _folded(_by_word(normalised))
        best = max(versions, key=lambda version: sentence_f1(written, read, version))
        f1.append(sentence_f1(written, read, best))
        found = _BLEU.sentence_score(" ".join(read), [" ".join(version) for version in versions])
        bleu.append([found.sys_len, found.ref_len, *found.counts, *found.totals])
        kept = [
            after != before
            for before, after, right in zip(written, read, best, strict=True)
            if before == right
        ]
        counts.append([_errors(read, best), _errors(written, best), sum(kept), len(kept)])
    left, before, changed, correct = np.array(counts).T
    return {
        "sentence_f1": estimate(lambda own: float(own.mean()), f1),
        "bleu_4": estimate(_corpus_bleu, bleu),
        "word_errors_removed": estimate(_share, before - left, before),
        "correct_words_changed": estimate(_share, changed, correct),
    }


def figures_by_length(model: Normaliser, pairs: Sequence[Pair]) -> dict[str, dict[str, Estimate]]:
    """Measure a normaliser on each band of line lengths that occurs, from the shortest."""
    bands = {
        name: [pair for pair in pairs if fewest <= len(pair.written) <= most]
        for name, (fewest, most) in _LENGTHS.items()
    }
    return {name: normaliser_figures(model, own) for name, own in bands.items() if own}


def sentence_f1(written: Words, read: Words, standard: Words) -> float:
    """Return the paper's F1 over one line's changed words. A line that needs no change and gets none scores 1."""
    made = [
        after == right
        for before, after, right in zip(written, read, standard, strict=True)
        if after != before
    ]
    needed = sum(before != right for before, right in zip(written, standard, strict=True))
    return 2 * sum(made) / (len(made) + needed) if made or needed else 1.0


def _by_word(normalised: Normalised) -> list[str]:
    words = normalised.original.split(" ")
    starts = [0, *accumulate(len(word) + 1 for word in words)]
    for start, end, standard in reversed(normalised.changes):
        place = int(np.searchsorted(starts, start, "right")) - 1
        words[place] = words[place][: start - starts[place]] + standard + words[place][end - starts[place] :]
    return words


def _folded(words: Words) -> Words:
    return [composed(word).lower() for word in words]


def _errors(read: Words, standard: Words) -> int:
    return Levenshtein.distance(" ".join(read).split(), " ".join(standard).split())


def _share(parts: Array, wholes: Array) -> float:
    return float(parts.sum() / max(wholes.sum(), 1))


def _corpus_bleu(rows: Array) -> float:
    read, reference, *grams = rows.sum(axis=0).tolist()
    return BLEU.compute_bleu(grams[:4], grams[4:], read, reference, effective_order=True).score / 100


@dataclass(frozen=True)
class RatedFileSummary:
    """A file's agreement between raters, and each normaliser's figures on it if it has spellings.

    `by_length` has the chosen normaliser's figures for each band of line lengths.
    """

    agreements: Sequence[RaterAgreement]
    figures: Mapping[str, Mapping[str, Estimate]]
    by_length: Mapping[str, Mapping[str, Estimate]]


def summarise(data: bytes, file: str, model: str) -> RatedFileSummary:
    """Read a rated file, and measure its raters' agreement, the normaliser and the baseline."""
    rated = read_rated(data, file)
    if not rated.spellings:
        return RatedFileSummary(rater_agreement(rated), {}, {})
    pairs, chosen = rated.pairs(), open_normaliser(model)
    models = {Path(model).name: chosen, "leave-as-is": LeaveAsIs({})}
    figures = {name: normaliser_figures(one, pairs) for name, one in models.items()}
    return RatedFileSummary(agreements(rated), figures, figures_by_length(chosen, pairs))


def rater_agreement(rated: RatedFile) -> list[RaterAgreement]:
    """Return the raters' agreement, or raise an error if the file has only one rater."""
    if found := agreements(rated):
        return found
    raise InputError(
        "{file} has one rater: agreement needs two columns, such as rater1 and rater2.", file=rated.file
    )


def measure(rated: RatedFile, model: str | None = None) -> dict[str, Estimate]:
    """Measure a normaliser, or else the bundled one, on the file's spellings."""
    return normaliser_figures(open_normaliser(model), rated.pairs())
