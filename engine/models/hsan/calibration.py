"""Blends the signals into calibrated probabilities for each kind of text, and chooses the thresholds.

Pooled, their labels blur each other. So the n-grams and the calibration have one abuse head for each domain,
followed by one head for every other output, and a passage mixes the abuse heads by how much it reads like each.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.models.base import ABUSE, CUE_OUTPUTS, Floats, MessageSet
from engine.text import LANGUAGES

# The graded threads' own messages come first.
THREADS = 0


def memberships(sets: Sequence[MessageSet]) -> Floats:
    """Return a matrix [sets, domains] that is 1 where a set is of that domain."""
    names = dict.fromkeys(part.domain for part in sets)
    return np.array([[part.domain == name for name in names] for part in sets], dtype=np.float32)


def head_targets(targets: Floats, members: Floats) -> Floats:
    """Turn targets [messages, outputs] into [messages, heads]. A domain's head gets its own messages' labels alone."""
    return np.hstack([np.where(members == 1, targets[:, :1], np.nan), targets[:, 1:]]).astype(np.float32)


def mix_heads(logits: Floats, shares: Floats) -> Floats:
    """Turn logits [passages, heads] into [passages, outputs], mixing the abuse heads by `shares`."""
    count = shares.shape[1]
    return np.hstack([(logits[:, :count] * shares).sum(axis=1, keepdims=True), logits[:, count:]])


Rows = NDArray[np.int64]

# A passage's signals for each head, in this order.
NETWORK, NGRAMS, CONTACT, CONSTANT = range(4)

# The last row of each table serves any other language, and is what the languages share.
_ROWS = len(LANGUAGES) + 1
_OWN_SCALE = 0.2
_CANDIDATES = np.arange(-2, 5, 0.05)
# What a false alarm costs against a miss, each as a rate. The five cues' false rates add up.
_FLAG_COST, _CUE_COST = 1.5, 8.0
# A cue is shown, and then urgent, no lower than one ordinary line in so many would reach. The few false alarms
# that a long chat can bear go to the cues that can least wait.
RARITY = {
    CUE_OUTPUTS["threat"]: (1_800, 17_000),
    CUE_OUTPUTS["self_harm"]: (600, 12_000),
    CUE_OUTPUTS["private_info"]: (4_000, 40_000),
    CUE_OUTPUTS["incitement"]: (4_000, 30_000),
    CUE_OUTPUTS["exclusion"]: (4_000, 40_000),
}
# Urgent lies at least this many log-odds above shown.
URGENT_MARGIN = 0.5
# In UTF-8 bytes: 13 Chinese characters.
_FULL_LINE = 40
_TAIL = 20


@dataclass(frozen=True)
class Calibration:
    """How a passage's signals become log-odds, and from where those are shown or urgent.

    `blend` is [languages, heads, signals]; the thresholds are log-odds, [languages, outputs].
    """

    blend: Floats
    shown: Floats
    urgent: Floats

    def rows(self, languages: Sequence[str]) -> Rows:
        """Return each language's row in the tables.

        A language added to `LANGUAGES` after this model was saved gets the shared row.
        """
        return np.minimum(language_rows(languages), len(self.blend) - 1)

    def logits(self, signals: Floats, rows: Rows) -> Floats:
        """Blend the signals into log-odds [passages, heads]."""
        return (signals * self.blend[rows]).sum(axis=-1)


def language_rows(languages: Sequence[str]) -> Rows:
    """Return each language's row, which is the shared last one for a language that we don't know."""
    return np.array(
        [LANGUAGES.index(name) if name in LANGUAGES else _ROWS - 1 for name in languages], dtype=np.int64
    )


def brevity(texts: Sequence[str]) -> Floats:
    """Return the further log-odds that each text needs to be urgent, since most false alarms are fragments."""
    sizes = np.array([len(text.encode(errors="replace")) for text in texts], dtype=np.float32)
    return 2 * np.log(_FULL_LINE / sizes.clip(1, _FULL_LINE))


def fit_calibration(
    signals: Floats,
    shares: Floats,
    *,
    rows: Rows,
    targets: Floats,
    sets: Rows,
    members: Floats,
    texts: Sequence[str],
    outputs: Sequence[str],
) -> Calibration:
    """Fit the blend and the thresholds on validation messages.

    `sets` numbers the set that each message came from: within a language each set has an equal say.

    `members` mark each message's true domain, and `shares` are the model's guess at it.
    """
    labels = head_targets(targets, members)
    weights = _label_weights(labels, rows, sets)
    heads = range(labels.shape[1])
    blend = np.stack([_blend(signals[:, at], rows, labels[:, at], weights[:, at]) for at in heads], axis=1)
    logits = mix_heads((signals * blend[rows]).sum(axis=-1), shares)
    return Calibration(
        blend, *fit_thresholds(logits, rows=rows, targets=targets, sets=sets, texts=texts, outputs=outputs)
    )


def _label_weights(targets: Floats, rows: Rows, sets: Rows) -> Floats:
    """A set without one positive for an output, such as a forum's for self-harm, would only shift its rate."""
    _, group, sizes = np.unique(sets * _ROWS + rows, return_inverse=True, return_counts=True)
    balance = np.minimum(500 / sizes, 2.5)[group]
    return np.stack([balance * np.isfinite(one) * np.isin(sets, sets[one == 1]) for one in targets.T], axis=1)


def fit_thresholds(
    logits: Floats, *, rows: Rows, targets: Floats, sets: Rows, texts: Sequence[str], outputs: Sequence[str]
) -> tuple[Floats, Floats]:
    """Return the log-odds at which each output is shown, and those at which it is urgent."""
    weights = _label_weights(targets, rows, sets)
    shown = np.zeros((_ROWS, len(outputs)), dtype=np.float32)
    cues = [index for index, output in enumerate(outputs) if output in CUE_OUTPUTS.values()]
    for columns, cost in (([outputs.index(ABUSE)], _FLAG_COST), (cues, _CUE_COST)):
        for row in range(_ROWS):
            # The other languages count a little, which steadies a threshold that rests on few examples.
            near = weights[:, columns] * np.where(rows == row, 1.0, 0.1)[:, None]
            shown[row, columns] = _threshold(logits[:, columns], targets[:, columns], near, cost)
    # Sets with nothing harmful in them stand for an ordinary chat; failing those, every harmless line does.
    harmless = np.nanmax(targets, axis=1) == 0
    ordinary = ~np.isin(sets, sets[~harmless])
    calm = ordinary if ordinary.any() else harmless
    urgent = shown + URGENT_MARGIN
    for cue in cues:
        to_show, to_urge = RARITY[outputs[cue]]
        shown[:, cue] = np.maximum(shown[:, cue], rarely_reached(logits[calm, cue], to_show))
        level = rarely_reached((logits[:, cue] - brevity(texts))[calm], to_urge)
        urgent[:, cue] = np.maximum(shown[:, cue] + URGENT_MARGIN, level)
    return shown, urgent


def rarely_reached(values: Floats, rarity: int) -> float:
    """Return the level that one value in `rarity` reaches. Beyond the sample, its tail is taken as exponential."""
    if len(values) > _TAIL * rarity:
        return float(np.quantile(values, 1 - 1 / rarity))
    tail = np.sort(values)[-_TAIL - 1 :]
    return float(tail[0] + (tail - tail[0]).mean() * np.log(len(tail) * rarity / len(values)))


def fit_logistic(features: Floats, labels: Floats, weights: Floats, anchors: Floats) -> Floats:
    """Fit a logistic regression, and return its coefficients, which have no separate intercept.

    `anchors` is two made-up rows, a clear yes and a clear no, which keep a tiny validation set from turning a
    signal upside down.
    """
    from sklearn.linear_model import LogisticRegression

    used = weights > 0
    regression = LogisticRegression(fit_intercept=False, max_iter=1000).fit(
        np.concatenate([features[used], anchors]), [*labels[used], 1, 0], [*weights[used], 3, 3]
    )
    return regression.coef_[0].astype(np.float32)


def _blend(signals: Floats, rows: Rows, labels: Floats, weights: Floats) -> Floats:
    """Coefficients shared by all languages, plus a more strongly penalised difference for each."""
    own = (np.eye(_ROWS)[rows, :-1, None] * _OWN_SCALE * signals[:, None]).reshape(len(rows), -1)
    anchors = np.zeros((2, _ROWS * signals.shape[1]), dtype=np.float32)
    anchors[:, [NETWORK, NGRAMS, CONSTANT]] = [[2, 2, 1], [-2, -2, 1]]
    fitted = fit_logistic(np.hstack([signals, own]), labels, weights, anchors).reshape(_ROWS, -1)
    return np.vstack([fitted[0] + _OWN_SCALE * fitted[1:], fitted[:1]])


def _threshold(logits: Floats, labels: Floats, weights: Floats, cost: float) -> float:
    """The best of hit rate less `cost` times false rate, on a smoothed curve."""
    yes, no = weights * (labels == 1), weights * (labels == 0)
    if not (yes.any() and no.any()):
        return 0.0
    gain = (yes / yes.sum() - cost * no / no.sum()).ravel()
    passing = 0.5 + 0.5 * np.tanh(1.5 * (logits.ravel() - _CANDIDATES[:, None]))
    return float(_CANDIDATES[np.argmax(passing @ gain)])
