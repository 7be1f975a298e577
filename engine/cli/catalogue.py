"""Defines `upstander models`."""

from typing import TYPE_CHECKING

import typer

from engine.cli.output import JsonOption, print_json_lines, print_table

if TYPE_CHECKING:
    from engine.models.registry import Listing

app = typer.Typer()


@app.command()
def models(as_json: JsonOption = False) -> None:
    """List the models. Those without bundled weights must be trained before use."""
    from engine.models.registry import list_models

    if as_json:
        print_json_lines(map(_record, list_models()))
    else:
        print_table(["Name", "Bundled weights", "Learns", "Presets", "What it is"], map(_row, list_models()))


def _record(model: "Listing") -> dict[str, object]:
    card, entry = model.card, model.entry
    return {
        "name": model.name,
        "version": card and card.version,
        "default": model.default,
        "languages": card and card.languages,
        "outputs": card and card.outputs,
        "attention": entry.attention,
        "gradients": entry.gradients,
        "hub": entry.hub,
        "tasks": entry.tasks,
        "presets": entry.presets,
        "summary": entry.summary,
    }


def _row(model: "Listing") -> list[str | None]:
    card, entry = model.card, model.entry
    return [
        model.name + " (default)" * model.default,
        f"{card.version}: {' '.join(card.languages)}" if card else None,
        ", ".join(entry.tasks),
        ", ".join(entry.presets),
        entry.summary,
    ]
