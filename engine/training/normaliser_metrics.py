"""How good a normaliser's readings are, by the paper's measures and by word errors. Case is ignored."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from rapidfuzz.distance import Levenshtein
from sacrebleu import BLEU

from engine.models.contract import Normaliser
from engine.models.normalisers.pairs import Pair, composed
from engine.models.normalisers.rewriting import Normalised, rewrite
from engine.training.metrics import Column, Estimate, estimate

_BLEU = BLEU(tokenize="none", effective_order=True)

Words = Sequence[str]


def normaliser_figures(model: Normaliser, pairs: Sequence[Pair]) -> dict[str, Estimate]:
    """A line that occurs with several answers counts once, against the answer that suits the reading best."""
    answers: dict[tuple[str, ...], list[Words]] = defaultdict(list)
    for pair in pairs:
        answers[pair.written].append(_folded(pair.standard))
    readings = rewrite(model, [" ".join(written) for written in answers])
    f1, bleu, counts = [], [], []
    for (words, versions), reading in zip(answers.items(), readings, strict=True):
        written, read = _folded(words), _folded(_by_word(reading))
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


def sentence_f1(written: Words, read: Words, standard: Words) -> float:
    """The paper's F1 over one line's changed words. A line that needs no change and gets none scores 1."""
    made = [
        after == right
        for before, after, right in zip(written, read, standard, strict=True)
        if after != before
    ]
    needed = sum(before != right for before, right in zip(written, standard, strict=True))
    return 2 * sum(made) / (len(made) + needed) if made or needed else 1.0


def _by_word(reading: Normalised) -> list[str]:
    words = reading.original.split(" ")
    starts = [0, *accumulate(len(word) + 1 for word in words)]
    for start, end, standard in reversed(reading.changes):
        place = int(np.searchsorted(starts, start, "right")) - 1
        words[place] = words[place][: start - starts[place]] + standard + words[place][end - starts[place] :]
    return words


def _folded(words: Words) -> Words:
    return [composed(word).lower() for word in words]


def _errors(read: Words, standard: Words) -> int:
    return Levenshtein.distance(" ".join(read).split(), " ".join(standard).split())


def _share(parts: Column, wholes: Column) -> float:
    return float(parts.sum() / max(wholes.sum(), 1))


def _corpus_bleu(rows: Column) -> float:
    read, reference, *grams = rows.sum(axis=0).tolist()
    return BLEU.compute_bleu(grams[:4], grams[4:], read, reference, effective_order=True).score / 100
