"""A comparison as tables, for the page, the terminal and the export."""

from dataclasses import astuple

from engine.training.comparison import Comparison
from engine.training.metrics import Estimate
from engine.training.scorecards import FIGURE_NAMES

Cell = str | int | float | None
Table = tuple[list[str], list[list[Cell]]]

SIGNIFICANT = 0.05


def summary(result: Comparison) -> Table:
    headings = [
        "Model",
        *FIGURE_NAMES.values(),
        "Calibration error",
        "MB",
        f"{result.task.capitalize()} a second",
    ]
    return headings, [
        [
            card.model,
            *(str(card.figures[name]) for name in FIGURE_NAMES),
            round(card.calibration_error, 3),
            card.size_mb,
            card.items_per_second,
        ]
        for card in result.models
    ]


def by_label(result: Comparison) -> Table:
    headings = ["Label", "Model", "True", "Predicted", "Recall", "Precision", "ROC AUC", "Average precision"]
    rows: list[list[Cell]] = []
    for label in result.labels:
        for card in result.models:
            one = card.labels[label]
            figures = (one.recall, one.precision, one.auc, one.average_precision)
            if one.support or one.predicted:
                rows.append([label, card.model, one.support, one.predicted, *map(_written, figures)])
    return headings, rows


def paired_tests(result: Comparison) -> Table:
    first = result.models[0].model
    headings = [f"Against {first}", "Change in overall F1", "Now right", "Now wrong", "p (Holm)", "Reading"]
    return headings, [
        [
            card.model,
            str(one.difference),
            one.gained,
            one.lost,
            one.p_holm,
            verdict(one.difference, one.p_holm),
        ]
        for card in result.models
        if (one := card.against_first)
    ]


def by_slice(result: Comparison) -> Table:
    headings = ["Slice", result.task.capitalize(), *(f"{card.model}: overall F1" for card in result.models)]
    return headings, [
        [f"{same[0].by}: {same[0].name}", same[0].f1_overall.count, *(str(one.f1_overall) for one in same)]
        for same in zip(*(card.slices for card in result.models), strict=True)
    ]


def every_figure(result: Comparison) -> Table:
    """One figure a row, each with what is needed to repeat it."""
    headings = ["model", "version", "figure", "of", "value", "low", "high", "count", "data", "part", "seed"]
    shared: list[Cell] = [result.data, result.part, result.seed, *result.versions.values()]
    rows: list[list[Cell]] = []
    for card in result.models:
        figures: list[tuple[str, str, Estimate | float | None]] = [
            *((name, "", figure) for name, figure in card.figures.items()),
            *(
                (name, "", getattr(card, name))
                for name in ("calibration_error", "size_mb", "items_per_second", "seen")
            ),
            *(("f1_overall", f"{one.by}: {one.name}", one.f1_overall) for one in card.slices),
        ]
        for label, one in card.labels.items():
            names = ("support", "predicted", "recall", "precision", "auc", "average_precision")
            figures += [(name, label, getattr(one, name)) for name in names]
        if paired := card.against_first:
            first = result.models[0].model
            figures += [("f1_overall_gain", first, paired.difference), ("p_holm", first, paired.p_holm)]
        for name, of, figure in figures:
            values = astuple(figure) if isinstance(figure, Estimate) else (figure, None, None, None)
            rows.append([card.model, card.version, name, of, *values, *shared])
    return [*headings, *result.versions], rows


def verdict(difference: Estimate, p_value: float) -> str:
    if p_value >= SIGNIFICANT:
        return "could be chance"
    return "better" if difference.value > 0 else "worse"


def _written(figure: Estimate | float | None) -> str:
    return "–" if figure is None else f"{figure:.3f}" if isinstance(figure, float) else str(figure)
