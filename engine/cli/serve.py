"""Defines `upstander serve`."""

from importlib import import_module
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 8501, or the next free port.")
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="127.0.0.1 (the default), localhost or ::1; with sign-in, any address.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the dashboard in the browser.")] = True,
) -> None:
    """Start the dashboard: for you alone, unless the workspace has sign-in.

    If it is running already, this opens that one, unless you ask for another port or host.

    Without sign-in, a browser gets in through the private link that this prints. The link's token is
    $UPSTANDER_TOKEN, or else is made once and kept in the workspace.
    """
    # Loaded by name, since the dashboard is built on the engine and not the other way round.
    import_module("dashboard.server").serve(host=host, port=port, browser=browser)
