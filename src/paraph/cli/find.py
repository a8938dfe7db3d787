"""`paraph find`."""

import io
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import paraph
from paraph.cli.common import AsJson, print_json, tell
from paraph.files import guard_output, write_atomically

if TYPE_CHECKING:
    import numpy as np

    from paraph import Detection

app = typer.Typer()

RED = (220, 40, 40)
SOFTWARE = "paraph find"


@app.command()
def find(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A scan, a photo, a TIFF of many pages or a PDF.")],
    crops: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write each signature, cleaned.")] = None,
    annotate: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write each signed page, boxed.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say where a document is signed, or that it is not."""
    detections = paraph.find(file)
    if crops and detections:
        _write_crops(file, crops)
    if annotate and detections:
        _write_pages(file, detections, annotate)
    if as_json:
        print_json([detection.to_dict() for detection in detections])
        return
    for each in detections:
        typer.echo(f"page {each.page}  box {','.join(map(str, each.box))}  confidence {each.confidence:.2f}")
    if not detections:
        typer.echo("No signature was found.")


def _write_crops(file: Path, folder: Path) -> None:
    import numpy as np

    from paraph.errors import naming
    from paraph.extraction import extract
    from paraph.ink.drawing import as_scan

    with naming(str(file)):
        for number, found in enumerate(extract(file), 1):
            ink = as_scan(found.signature).ink
            _write(folder / f"{file.stem}-{number}.png", 255 - np.pad(ink, max(ink.shape) // 10))


def _write_pages(file: Path, detections: list[Detection], folder: Path) -> None:
    import cv2

    from paraph.reading import read
    from paraph.signature import Page

    for page in read(file):
        if isinstance(page, Page) and (boxes := [each.box for each in detections if each.page == page.number]):
            picture = cv2.cvtColor(page.gray, cv2.COLOR_GRAY2RGB)
            for box in boxes:
                cv2.rectangle(picture, box.scaled(1 / page.scale), RED, 1 + max(page.gray.shape) // 600)
            _write(folder / f"{file.stem}-page-{page.number}.png", picture)


def _write(path: Path, picture: np.ndarray) -> None:
    from PIL import Image
    from PIL.PngImagePlugin import PngInfo

    guard_output(path, f"Software\0{SOFTWARE}")
    notes, buffer = PngInfo(), io.BytesIO()
    notes.add_text("Software", SOFTWARE)
    Image.fromarray(picture).save(buffer, "png", pnginfo=notes, compress_level=1)
    write_atomically(path, buffer.getvalue())
    tell(f"Wrote {path}")
