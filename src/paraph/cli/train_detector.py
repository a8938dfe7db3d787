"""`paraph train-detector`."""

from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

import typer

from paraph.cli.common import needs_extra, progress

app = typer.Typer()


class Network(StrEnum):
    DETECTOR = auto()
    STRIPPER = auto()
    TRIAGE = auto()
    COMPASS = auto()


@app.command()
def train_detector(
    pages: Annotated[Path, typer.Argument(metavar="PAGES", help="A folder of pages with a boxes.csv.")],
    corpora: Annotated[list[Path], typer.Argument(metavar="CORPUS...", help="Scans to sign composed documents with.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="For weights and checkpoints.")],
    typeface: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A further font to print in.")] = None,
    hand: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A font that looks handwritten.")] = None,
    length: Annotated[float, typer.Option(min=0, metavar="FACTOR", help="Train this many times as long.")] = 1,
    only: Annotated[list[Network] | None, typer.Option(help="Train this network, and not all of them.")] = None,
) -> None:
    """Train the networks that find signatures in documents and strip print from them."""
    with needs_extra("train"):
        from paraph.training.detector.training import train

    train(pages, corpora, output, typeface or (), hand or (), length, only or (), progress)
    typer.echo(f"Wrote the ONNX files to {output}")
