"""`upstander serve`."""

import typer

app = typer.Typer()


@app.command()
def serve() -> None:
    """Start the dashboard."""
