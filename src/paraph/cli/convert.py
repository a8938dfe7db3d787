"""`paraph convert`."""

from pathlib import Path
from typing import Annotated

import typer

from paraph.cli.common import tell
from paraph.errors import WrongCall

app = typer.Typer()


@app.command()
def convert(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A pen trace in any format that Paraph reads.")],
    target: Annotated[Path | None, typer.Argument(metavar="OUTPUT", help="The file to write.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="The same as OUTPUT.")] = None,
    to: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="inkml, iso, svg or csv. Default: by the output's suffix.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")] = False,
) -> None:
    """Write a pen trace as InkML, ISO/IEC 19794-7, SVG or CSV."""
    from paraph import converting

    if not (path := target or output) or (target and output):
        raise WrongCall("Name one file to write, as in: paraph convert pad.json pad.inkml")
    converting.convert(file, path, to, overwrite=overwrite)
    tell(f"Wrote {path}")
