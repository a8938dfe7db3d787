"""`paraph duplicates` and `paraph index`."""

import typer

import paraph
from paraph.cli.common import AsJson, print_json, progress, tell

app = typer.Typer()


@app.command()
def duplicates(as_json: AsJson = False) -> None:
    """Search the registry for one signature under two names."""
    with paraph.Registry(create=False) as registry:
        found = registry.gallery.duplicates(progress)
    if as_json:
        print_json([duplicate.to_dict() for duplicate in found])
        return
    for duplicate in found:
        typer.echo(f"{duplicate.score:+7.2f}\t{duplicate.signer}\t{duplicate.other}")
    if not found:
        tell("No two signers look like one person.")


@app.command()
def index() -> None:
    """After an upgrade, make the search index anew, so that the first search need not."""
    with paraph.Registry(create=False) as registry:
        typer.echo(f"Signers in the index: {registry.gallery.refresh(progress):,}")
