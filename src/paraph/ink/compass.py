"""Which way up a document lies. A phone held flat cannot tell, and the detector knows only upright layouts."""

from enum import IntEnum
from pathlib import Path

import numpy as np

from paraph import models
from paraph.ink.boxes import cut
from paraph.ink.desk import Outline
from paraph.ink.polarity import dark_on_light
from paraph.ink.triage import classify
from paraph.ink.views import marks, resized
from paraph.signature import Pixels

SIDE = 512
WEIGHTS = models.FOLDER / "compass.onnx"
LIKELY = 0.3
"""A page with this chance of being upright is not looked at again."""
AS_IT_LIES = 4
"""Most pages are upright, so another way up must win by this much, in natural log odds."""


class Way(IntEnum):
    UPRIGHT = 0
    UPSIDE_DOWN = 1
    SIDEWAYS = 2


def turns_to_upright(gray: Pixels, sheet: Outline | None = None, weights: Path = WEIGHTS) -> int:
    """Quarter turns, anticlockwise."""
    view = marks(squared(gray, sheet))
    if (first := classify(view, weights))[Way.UPRIGHT] >= LIKELY:
        return 0
    ways = np.log(np.array([first, *(classify(np.rot90(view, turns), weights) for turns in (1, 2, 3))]) + 1e-9)
    evidence = ways[:, Way.UPRIGHT] + np.roll(ways[:, Way.UPSIDE_DOWN], 2)
    evidence[0] += AS_IT_LIES
    return int(evidence.argmax())


def squared(gray: Pixels, sheet: Outline | None) -> Pixels:
    return dark_on_light(resized(cut(gray, sheet.box) if sheet else gray, SIDE, SIDE))
