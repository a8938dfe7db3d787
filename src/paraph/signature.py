"""Plain values for pictures of signatures. Rows grow down and columns to the right."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Pixels = NDArray[np.uint8]
type Floats = NDArray[np.floating]


class Mode(StrEnum):
    """What a comparison can look at, from the least to the most. Each mode has its own calibration."""

    SCAN = "scan"
    SHAPE = "shape"  # a trace's path and stroke order
    TIME = "time"  # and its timing
    PRESSURE = "pressure"  # and its pressure


TRACE_MODES = frozenset(Mode) - {Mode.SCAN}


class Box(NamedTuple):
    """A rectangle in pixels of the page as a viewer shows it."""

    x: int
    y: int
    width: int
    height: int

    def scaled(self, factor: float) -> Box:
        return Box(*(round(value * factor) for value in self))


@dataclass(frozen=True, eq=False)
class Page:
    """One upright picture as it was read: a crop, a photo or a page of a document."""

    gray: Pixels = field(repr=False)
    """Shape (rows, columns); 0 is black."""
    number: int = 1
    scale: float = 1.0
    """Pixels of the original for each pixel of `gray`: large pictures are read at reduced size."""
    colours: Pixels | None = field(default=None, repr=False)
    """Shape (rows, columns, 3), in RGB, if it is in colour."""


@dataclass(frozen=True, eq=False)
class Scan:
    """One signature's ink, lifted off its paper and cut to its box."""

    ink: Pixels = field(repr=False)
    """Shape (rows, columns); 0 is paper and 255 is full ink, whatever the pen and the paper were."""

    @property
    def mode(self) -> Mode:
        return Mode.SCAN
