"""Boxes in a picture, and what lies in them."""

from dataclasses import dataclass

import cv2
import numpy as np

from paraph.signature import Box, Floats, Pixels, Scan


@dataclass(frozen=True)
class Spot:
    """Where a picture is signed."""

    box: Box
    confidence: float
    scan: Scan | None = None
    """The ink, if it had to be lifted to be found."""
    plain: bool = False
    """Whether nothing but paper lay around it."""
    whole: Spot | None = None
    """If it is one of two, both together: they may be a name of two like words."""


def cut[A: np.ndarray](pixels: A, box: Box) -> A:
    """The part of the box that lies in the picture."""
    return pixels[max(0, box.y) : max(0, box.y + box.height), max(0, box.x) : max(0, box.x + box.width)]  # type: ignore[return-value]


def inked_part(ink: Pixels) -> Pixels:
    """Blank paper stays whole."""
    box = Box(*cv2.boundingRect(ink))
    return cut(ink, box).copy() if box.width else ink


def box_of(corners: Floats) -> Box:
    left, top, right, bottom = (round(value) for value in corners[:4].tolist())
    return Box(left, top, max(1, right - left), max(1, bottom - top))


def within(box: Box, part: Box) -> Box:
    """The box as it lies in `cut(picture, part)`."""
    return box._replace(x=box.x - max(0, part.x), y=box.y - max(0, part.y))


def beyond(box: Box, part: Box) -> Box:
    """A box in `cut(picture, part)`, as it lies in the picture."""
    return box._replace(x=box.x + max(0, part.x), y=box.y + max(0, part.y))


def reaches_an_edge(box: Box, shape: tuple[int, ...], slack: int) -> bool:
    return min(box.x, box.y, shape[1] - box.x - box.width, shape[0] - box.y - box.height) <= slack


def surroundings(box: Box) -> Box:
    return grown(box, (box.width + box.height) // 7 + 2, box.height // 5 + box.width // 20 + 2)


def grown(box: Box, across: int, down: int) -> Box:
    return Box(box.x - across, box.y - down, box.width + 2 * across, box.height + 2 * down)


def turned_with(box: Box, shape: tuple[int, ...], turns: int) -> Box:
    """Where the box lies once its picture, of this shape, is given quarter turns anticlockwise."""
    for _ in range(turns % 4):
        box, shape = Box(box.y, shape[1] - box.x - box.width, box.height, box.width), shape[::-1]
    return box
