"""A model's card as a page for people."""

from engine.models.card import Card
from engine.models.registry import SPELLING, Entry, entry_for


def card_page(card: Card) -> str:
    entry = entry_for(card.name)
    lines = [
        f"# {card.label}",
        "",
        *(_about_normaliser(entry) if SPELLING in entry.tasks else _about_scorer(card, entry)),
        *(
            f"- {name.replace('_', ' ').capitalize()}: {_written(value)}"
            for name, value in card.training.items()
        ),
        "",
        "## Data",
        "",
        "The weights carry these terms.",
        "",
        "| Set | Source | Labelled by | Terms |",
        "|---|---|---|---|",
        *(f"| {one.name} | {one.source} | {one.labelled_by} | {one.terms} |" for one in card.data),
    ]
    for part, figures in card.figures.items():
        lines += [
            "",
            f"## Figures: {part}",
            "",
            "| Figure | Value | 95% interval | Items |",
            "|---|---|---|---|",
        ]
        lines += [
            "| {0} | {value:.3f} | {low:.3f} to {high:.3f} | {count} |".format(name.replace("_", " "), **one)
            for name, one in figures.items()
        ]
    return "\n".join(lines) + "\n"


def _about_scorer(card: Card, entry: Entry) -> list[str]:
    others = "graded but marked as unvalidated" if entry.multilingual else "not assessed"
    return [
        f"{entry.summary}. It points a person to a thread; it never decides, and it gives no child a score.",
        "The training run wrote this card.",
        "",
        f"- Languages: {', '.join(card.languages)}. Threads in any other are {others}.",
        f"- Severity had labels only in: {', '.join(card.severity_languages)}. Elsewhere the grade is unmeasured."
        if card.severity_languages
        else "- It grades no threads.",
        f"- Per message: {', '.join(card.outputs) or 'nothing'}.",
    ]


def _about_normaliser(entry: Entry) -> list[str]:
    return [
        f"{entry.summary}. Its reading of Vietnamese chat can be wrong, and is never the evidence.",
        "The training run wrote this card.",
        "",
    ]


def _written(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_written(own)}" for name, own in value.items()) or "none"
    return "; ".join(map(_written, value)) if isinstance(value, list) else str(value)
