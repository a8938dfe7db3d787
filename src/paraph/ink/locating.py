"""Where a page is signed, by a small convolutional detector."""

from pathlib import Path

import numpy as np

from paraph import models
from paraph.ink.desk import Sheet
from paraph.ink.views import marks, zoomed
from paraph.signature import Floats, Pixels

SIDE = 768
"""A page's longer side, as the detector sees it."""
STRIDE = 16
BLOCK = 64
"""The network takes pictures whose sides are multiples of this."""
WEIGHTS = models.FOLDER / "detector.onnx"
CONFIDENT = 0.45
LARGE, FROM_AFAR = 150**2, 0.55
"""The detector breaks up a signature that covers more of its pixels, so it then sees the page at this size."""


def locate(gray: Pixels, sheet: Sheet | None = None, least: float = CONFIDENT, weights: Path = WEIGHTS) -> Floats:
    """A row for each signature, surest first: left, top, right, bottom, and a confidence of at least `least`."""
    found = _look(gray, sheet, 1, least, weights)
    if (_area(found[found[:, 4] >= CONFIDENT]) * (SIDE / max(gray.shape)) ** 2 > LARGE).any():
        from_afar = _look(gray, sheet, FROM_AFAR, least, weights)
        return from_afar if (from_afar[:, 4] >= CONFIDENT).any() else found
    return found


def _look(gray: Pixels, sheet: Sheet | None, size: float, least: float, weights: Path) -> Floats:
    zoom = size * SIDE / max(gray.shape)
    cells = np.empty((0, 5)) if sheet and sheet.alone else _cells(zoomed(gray, zoom), least / 2, weights)
    if sheet:  # look closer, at the sheet by itself
        outline = sheet.outline.scaled(zoom)
        closer = size * SIDE / max(outline.box[2:])
        large = outline.scaled(closer)
        on_it = _cells(large.cut(zoomed(gray, zoom * closer)), least / 2, weights)
        on_it[:, :4] = large.placed(on_it[:, :4]) / closer
        cells = np.vstack([on_it, cells[~outline.holds((cells[:, :2] + cells[:, 2:4]) / 2)]])
    found = merged(cells)
    found[:, :4] = np.clip(found[:, :4] / zoom, 0, gray.shape[::-1] * 2)
    return found[found[:, 4] >= least]


def _cells(page: Pixels, least: float, weights: Path) -> Floats:
    view = np.pad(marks(page), [(0, -side % BLOCK) for side in page.shape])
    cells = models.network(weights).run(None, {"marks": view[None, None]})[0][0].reshape(5, -1).T
    return cells[cells[:, 4] > least]


def merged(cells: Floats) -> Floats:
    """One box for each group of cells that saw the same signature: the mean of those that agree with the surest."""
    cells = cells[np.argsort(-cells[:, 4])]
    found = []
    while len(cells):
        common, areas = _intersection(cells[0], cells), _area(cells)
        voters = cells[overlap(cells[0], cells) > 0.5]
        found.append([*np.average(voters[:, :4], axis=0, weights=voters[:, 4] ** 2), cells[0, 4]])
        cells = cells[common < 0.55 * np.minimum(areas, areas[0])]
    return np.array(found).reshape(-1, 5)


def overlap(box: Floats, boxes: Floats) -> Floats:
    """Intersection over union, for boxes given by their corners."""
    common = _intersection(box, boxes)
    return common / (_area(box) + _area(boxes) - common)


def _intersection(box: Floats, boxes: Floats) -> Floats:
    return np.maximum(np.minimum(box[2:4], boxes[:, 2:4]) - np.maximum(box[:2], boxes[:, :2]), 0).prod(axis=1)


def _area(boxes: Floats) -> Floats:
    return (boxes[..., 2:4] - boxes[..., :2]).prod(axis=-1)
