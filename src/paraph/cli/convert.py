"""`paraph convert`."""

from pathlib import Path
from typing import Annotated

import typer

from paraph.cli.common import tell
from paraph.errors import WrongCall
from paraph.files import guard_output

app = typer.Typer()

ANYTHING = ""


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
    # An earlier conversion may be all that is left of a signature, so only the user can say that it may go.
    guard_output(path, ANYTHING if overwrite else None, [file], remedy="add --overwrite")
    converting.convert(file, path, to)
    tell(f"Wrote {path}")
