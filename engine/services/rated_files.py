"""What a file of rated Vietnamese lines shows: how well its raters agree, and how well a normaliser does on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from engine.models.normalisers.baselines import LeaveAsIs
from engine.services.normalising import open_normaliser
from engine.training.agreement import Agreement, agreements
from engine.training.metrics import Estimate
from engine.training.normaliser_metrics import normaliser_figures
from engine.training.pair_files import RatedFile, read_rated


@dataclass(frozen=True)
class Summary:
    """`figures` are by normaliser, and empty for a file of labels."""

    agreements: Sequence[Agreement]
    figures: Mapping[str, Mapping[str, Estimate]]


def summarise(data: bytes, file: str, model: str) -> Summary:
    rated = read_rated(data, file)
    if not rated.spellings:
        return Summary(rater_agreement(rated), {})
    pairs, models = rated.pairs(), {Path(model).name: open_normaliser(model), "leave-as-is": LeaveAsIs({})}
    return Summary(agreements(rated), {name: normaliser_figures(one, pairs) for name, one in models.items()})


def rater_agreement(rated: RatedFile) -> list[Agreement]:
    if found := agreements(rated):
        return found
    raise InputError(
        "{file} has one rater: agreement needs two columns, such as rater1 and rater2.", file=rated.file
    )


def measure(rated: RatedFile, model: str | None = None) -> dict[str, Estimate]:
    return normaliser_figures(open_normaliser(model), rated.pairs())
