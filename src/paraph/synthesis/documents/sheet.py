"""A piece of paper to print, write and sign on."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from paraph.ink.boxes import inked_part
from paraph.ink.views import resized, turned
from paraph.signature import Floats, Pixels
from paraph.synthesis.documents.supplies import Supplies, pick, typeset

type Area = tuple[float, float, float, float]
"""Left, top, width and height, in pixels."""


@dataclass(frozen=True)
class Document:
    gray: Pixels
    boxes: Floats
    """The signatures, shape (count, 4): left, top, right and bottom."""

    def areas(self) -> list[tuple[slice, slice]]:
        """The rows and columns of each signature."""
        return [np.s_[top:bottom, left:right] for left, top, right, bottom in self.boxes.clip(0).astype(int)]


class Sheet:
    """One printer and one pen, both drawn at random, mark the paper. `unit` is the width of a fine line in pixels."""

    def __init__(self, paper: Pixels, supplies: Supplies, rng: Generator, unit: float = 1) -> None:
        self.gray, self.supplies, self.rng, self.unit = paper.copy(), supplies, rng, unit
        self.height, self.width = paper.shape
        self.typeface = pick(rng, supplies.typefaces)
        self.toner = min(1, rng.uniform(0.5, 1.4))
        self.pen = min(1, rng.uniform(0.35, 1.15))
        self.rule_width = max(1, round(unit * pick(rng, [1, 1, 1.5, 2, 2, 3, 4])))
        self.dash = pick(rng, [0, 0, 0, 0, 0, 2, 3, 6]) * self.rule_width
        self.boxes: list[Area] = []

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def document(self) -> Document:
        boxes = np.array(self.boxes, np.float32).reshape(-1, 4)
        return Document(self.gray, np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]))

    def press(self, ink: Pixels, x: float, y: float, strength: float) -> None:
        """Darken the paper by `ink`, with its top left corner at (x, y). What overhangs the paper is lost."""
        left, top = round(x), round(y)
        part = ink[max(0, -top) : max(0, self.height - top), max(0, -left) : max(0, self.width - left)]
        if part.size:
            under = self.gray[max(0, top) :, max(0, left) :][: part.shape[0], : part.shape[1]]
            under[:] = cv2.subtract(under, cv2.multiply(under, part, scale=strength / 255))

    def print(
        self, text: str, x: float, baseline: float, size: float, align: float = 0, typeface: Path | None = None
    ) -> float:
        """Set a line whose left end (`align` 0), middle (0.5) or right end (1) is at `x`. Returns its right end."""
        ink = typeset(text, typeface or self.typeface)
        ink = resized(ink, ink.shape[1] * 1.3 * size / ink.shape[0], 1.3 * size)
        left = x - align * ink.shape[1]
        self.press(ink, left, baseline - size, self.toner)
        return left + ink.shape[1]

    def rule(self, x: float, y: float, length: float, upright: bool = False) -> None:
        ink = np.full((self.rule_width, max(1, round(length))), 255, np.uint8)
        if self.dash:
            ink[:, np.arange(ink.shape[1]) % (self.dash + self.rule_width + 1) >= self.dash] = 0
        self.press(ink.T if upright else ink, x, y, self.toner)

    def frame(self, area: Area, cells: int = 1) -> None:
        x, y, width, height = area
        for edge in (y, y + height):
            self.rule(x, edge, width + self.rule_width)
        for edge in np.linspace(x, x + width, cells + 1):
            self.rule(edge, y, height, upright=True)

    def write(self, ink: Pixels, x: float, baseline: float, height: float, room: float) -> float:
        """Write along a line, within `room`. Returns where the writing ends."""
        width = min(room, ink.shape[1] * height / ink.shape[0] * self.rng.uniform(0.85, 1.4))
        ink = self.penned(ink, width, height, tilt=1.2)
        self.press(ink, x, baseline - ink.shape[0] * self.rng.uniform(0.75, 1.1), self.pen)
        return x + width

    def sign(self, area: Area, signature: Pixels | None = None, tilt: float = 5) -> None:
        """Sign about the middle of `area`, filling much of it or running a little over."""
        x, y, width, height = area
        ink = self.any_signature() if signature is None else signature
        zoom = min(width / ink.shape[1], height / ink.shape[0]) * self.rng.uniform(0.65, 1.15)
        ink = self.penned(ink, ink.shape[1] * zoom, ink.shape[0] * zoom, tilt)
        rows, columns = ink.shape
        left = np.clip(x + (width - columns) * self.rng.uniform(0.1, 0.9), 0, max(0, self.width - columns))
        top = np.clip(y + (height - rows) * self.rng.uniform(0.3, 1.1), 0, max(0, self.height - rows))
        self.press(ink, left, top, self.pen if self.chance(0.7) else self.rng.uniform(0.3, 1))
        self.boxes.append((left, top, columns, rows))

    def any_signature(self) -> Pixels:
        """Drawn out or pressed together, and sometimes in two words well apart."""
        inks = [pick(self.rng, self.supplies.signatures) for _ in range(2 if self.chance(0.25) else 1)]
        stretch, gap = np.exp(self.rng.normal(0.05, 0.15)), np.zeros((160, self.rng.integers(20, 190)), np.uint8)
        first, *rest = (resized(ink, 160 * stretch * ink.shape[1] / ink.shape[0], 160) for ink in inks)
        return np.hstack([first, gap, *rest]) if rest and first.shape[1] + rest[0].shape[1] < 1200 else first

    def penned(self, ink: Pixels, width: float, height: float, tilt: float) -> Pixels:
        """The ink at this size, tilted by about `tilt` degrees, in a pen that is sometimes broad."""
        ink = turned(resized(ink, max(4, width), max(4, height)), self.rng.normal(0, tilt))
        ink = cv2.convertScaleAbs(ink, alpha=self.rng.uniform(1, 1.7) * 255 / max(1, int(ink.max())))
        if self.chance(0.25):
            ink = cv2.dilate(ink, np.ones((round(self.unit * self.rng.uniform(1.5, 3)),) * 2, np.uint8))
        return inked_part(ink)
