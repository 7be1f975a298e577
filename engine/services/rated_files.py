"""What a file of rated Vietnamese lines shows: how well its raters agree, and how well a normaliser does on it."""

from engine.errors import InputError
from engine.services.normalising import open_normaliser
from engine.training.agreement import Agreement, agreements
from engine.training.metrics import Estimate
from engine.training.normaliser_metrics import normaliser_figures
from engine.training.pair_files import RatedFile


def rater_agreement(rated: RatedFile) -> list[Agreement]:
    if found := agreements(rated):
        return found
    raise InputError(
        "{file} has one rater: agreement needs two columns, such as rater1 and rater2.", file=rated.file
    )


def measure(rated: RatedFile, model: str | None = None) -> dict[str, Estimate]:
    return normaliser_figures(open_normaliser(model), rated.pairs())
