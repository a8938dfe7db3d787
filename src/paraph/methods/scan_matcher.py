"""The default for scans: each patch of ink looks for its likeness near the same place in the references."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np

from paraph import models
from paraph.decision.calibration import Calibration
from paraph.errors import Unreadable
from paraph.ink import copies, quality
from paraph.ink.canvas import CELL_CENTRES, COLUMNS, ROWS, placement, render, saturated
from paraph.ink.tilt import tilt
from paraph.methods.cells import Cells, gaps, product
from paraph.methods.protocol import Guard, shipped_calibration
from paraph.results import Reason
from paraph.signature import Floats, Scan

POINT, TILT, NETWORK, FEATURES = slice(2), 2, slice(3, None), slice(3, -3)
"""The columns of a description."""
STEADINESS = 0.75
"""How far the bar that a signature must reach follows the references' likeness to each other."""
STANDS_OUT = 0.95
"""A copy is nearer to its original than this share of its distance to any other reference."""
STANDS_FAR_OUT, THICKENED = 0.8, 0.7
"""At this share among three or more, less overlap will do: a photocopier or a felt pen thickens a copy's strokes."""
GRID, REACH = np.array([14, 12]), 2.6
"""A spread of ink has so many columns and rows, which reach so many standard deviations from its middle."""
MAX_PAIRS = 100
"""Of references, to measure steadiness on. More would only take longer."""


@dataclass(frozen=True, eq=False)
class Signer:
    references: list[Cells]
    steadiness: float
    """The references' likeness to each other; 0 if there is only one."""
    traits: Floats
    """The mean of the references' `Cells.traits`. They matter most when there is only one."""

    @cached_property
    def spread(self) -> Floats:
        return spread_of(self.references)

    def measures(self, likeness: float) -> list[float]:
        """The same likeness proves more in an intricate signature, which the product lets calibration say."""
        margin = likeness - STEADINESS * self.steadiness
        return [likeness, self.steadiness, margin * self.traits[0], *self.traits]


@dataclass(frozen=True)
class ScanMatcher(Guard):
    """A description has a row for each inked cell: its point in the scan, the scan's tilt, and the network's output."""

    name = "default-scan"
    weights: str = ""

    @property
    def path(self) -> Path:
        return Path(self.weights or models.FOLDER / "scans.onnx")

    @property
    def calibration_path(self) -> Path:
        """Where `paraph train` leaves it. Not a `.json`, which is what people call their own calibrations."""
        return Path(f"{self.path}.calibration")

    @property
    def version(self) -> str:
        return models.digest(self.path)

    @property
    def calibration(self) -> Calibration | None:
        if not self.weights:
            return shipped_calibration(self.name)
        return Calibration.load(self.calibration_path) if self.calibration_path.exists() else None

    def describe(self, signature: Scan) -> Floats:
        if self.weights and not is_scan_network(self.path):
            raise Unreadable(f"{self.path}: no network for scans was found there. Make one with `paraph train`.")
        ink = saturated(signature.ink)
        matrix = placement(ink)
        rows = models.network(self.path).run(None, {"canvas": render(ink, matrix)[None, None]})[0][0]
        inked = np.flatnonzero(rows[:, -1]) if rows[:, -1].any() else np.arange(1)
        points = cv2.transform(CELL_CENTRES[None, inked], cv2.invertAffineTransform(matrix))[0]
        return np.column_stack([points, np.full(len(points), tilt(signature.ink), np.float32), rows[inked]])

    def enroll(self, references: Sequence[Floats]) -> Signer:
        cells = [cells_of(description) for description in references]
        pairs = list(combinations(cells, 2))
        spread = pairs[:: math.ceil(len(pairs) / MAX_PAIRS) or 1]
        traits = np.mean([each.traits() for each in cells], axis=0)
        return Signer(cells, fmean([likeness(a, b) for a, b in spread] or [0]), traits)

    def compare(self, enrolled: Signer, questioned: Floats) -> list[float]:
        cells = cells_of(questioned)
        return enrolled.measures(fmean(likeness(cells, reference) for reference in enrolled.references))

    def original(
        self, signature: Scan, description: Floats, references: Sequence[Scan], descriptions: Sequence[Floats]
    ) -> int | None:
        # Cropping moves every cell on the canvas, so partners are sought by their looks alone.
        some = description[::3]
        distances = [gaps(_cosines(other, some).max(axis=0)) @ some[:, -1] for other in descriptions]
        index, *others = np.argsort(distances).tolist()
        if others and distances[index] > STANDS_OUT * distances[others[0]]:
            return None
        cosine = _cosines(description, descriptions[index])
        partners = cosine.argmax(axis=1)
        mutual = cosine.argmax(axis=0)[partners] == np.arange(len(partners))
        points, partners = description[mutual, POINT], descriptions[index][partners[mutual], POINT]
        far_out = len(others) > 1 and distances[index] < STANDS_FAR_OUT * distances[others[0]]
        enough = THICKENED if far_out else copies.SAME_INK
        return index if copies.overlap(signature, references[index], points, partners) >= enough else None

    def doubts(self, signature: Scan) -> list[Reason]:
        return quality.doubts(signature)


def is_scan_network(path: Path) -> bool:
    return models.inputs_of(path) == {"canvas": [1, 1, ROWS, COLUMNS]}


def _cosines(first: Floats, second: Floats) -> Floats:
    return product(first[:, FEATURES], second[:, FEATURES].T)


def local_measures(signer: Signer, description: Floats) -> tuple[Floats, Floats]:
    """Where each cell lies in its scan, and the measures that `compare` would give if all cells fitted as it does."""
    cells = cells_of(description)
    likenesses = -np.log([gaps(cells.fits(reference).max(axis=1)) for reference in signer.references]).mean(axis=0)
    return description[:, POINT], np.array([signer.measures(each) for each in likenesses])


def spread_of(signatures: Sequence[Cells]) -> Floats:
    """Where the ink lies, whatever its size and tilt, by (x, y). The dot product of two is their overlap."""
    counts = np.zeros(GRID)
    for cells in signatures:
        places = cells.places.astype(float)
        x, y = places.T
        y -= x * (x @ y) / (x @ x + 1e-6)
        bins = (places / (2 * REACH * places.std(axis=0) + 1e-6) + 0.5) * GRID
        np.add.at(counts, tuple(bins.clip(0, GRID - 1).astype(int).T), cells.weights)
    return np.sqrt(cv2.GaussianBlur(counts / len(signatures), (3, 3), 0))


def tilt_of(description: Floats) -> float:
    return float(description[0, TILT])


def cells_of(description: Floats) -> Cells:
    return Cells(description[:, NETWORK])


def likeness(first: Cells, second: Cells) -> float:
    return -math.log(first.distance(second) or 1)
