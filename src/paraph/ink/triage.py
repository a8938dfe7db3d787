"""What kind of picture this is, at a glance: most are plain crops, which should pay for nothing more."""

from enum import IntEnum
from pathlib import Path

import cv2
import numpy as np

from paraph import models
from paraph.ink.desk import Outline
from paraph.ink.views import marked, resized, zoomed
from paraph.signature import Box, Floats, Pixels

ROWS, COLUMNS = 128, 256
WEIGHTS = models.FOLDER / "triage.onnx"
TINY = 120
"""A picture with shorter sides has no room for a signature and print, and its coarse strokes would pass for both."""
STEEP = 20
"""Degrees from both level and upright."""
SLENDER = 3
"""A line of writing is at least this many times as long as it is high."""


class Kind(IntEnum):
    PLAIN = 0  # at most one signature, and nothing but paper around it
    CLOSE_UP = 1  # one place to sign, with lines, print, a pattern or wear
    DOCUMENT = 2


def chances(gray: Pixels, sheet: Outline | None = None, weights: Path = WEIGHTS) -> Floats:
    """The probability of each `Kind`."""
    if max(gray.shape) < TINY:
        return np.eye(len(Kind))[Kind.PLAIN]
    whole = _glance(gray, weights)
    if whole[Kind.DOCUMENT] < 0.5 and sheet:
        alone = _glance(sheet.cut(gray), weights)  # from afar, a cheque on a desk looks like one signature
        if alone.argmax() == Kind.DOCUMENT:
            return alone
    if whole[Kind.PLAIN] < 0.5 and (line := _steep_line(gray)):
        level = _glance(line.cut(gray), weights)  # the words of a climbing name look like a signature each
        if level.argmax() == Kind.PLAIN:
            return level
    return whole


def _steep_line(gray: Pixels) -> Outline | None:
    """Where all the ink lies, with a margin, if that is one line that climbs or falls steeply."""
    zoom = COLUMNS / max(gray.shape)
    ink = marked(zoomed(gray, zoom))
    if not ink.any():
        return None
    middle, (length, height), degrees = cv2.minAreaRect(cv2.findNonZero(ink))
    if length < height:
        length, height, degrees = height, length, degrees + 90
    if length <= SLENDER * height or not STEEP < degrees % 90 < 90 - STEEP:
        return None
    size = np.add([length, height], height + 2)
    box = Box(*np.ceil(np.array([*(middle - size / 2), *size]) / zoom).astype(int).tolist())
    return Outline(box, (degrees + 90) % 180 - 90)


def _glance(gray: Pixels, weights: Path) -> Floats:
    return classify(thumbnail(gray), weights)


def classify(view: Floats, weights: Path) -> Floats:
    """The probability of each of a network's answers."""
    odds = models.network(weights).run(None, {"thumbnail": view[None, None]})[0][0]
    odds = np.exp(odds - odds.max())
    return odds / odds.sum()


def thumbnail(gray: Pixels) -> Floats:
    """The picture's fine detail, from -1 to 1. A tall picture lies on its side, which keeps its lines of text apart."""
    tall = gray.shape[0] > 1.1 * gray.shape[1]
    small = cv2.transpose(resized(gray, ROWS, COLUMNS)) if tall else resized(gray, COLUMNS, ROWS)
    detail = cv2.subtract(cv2.blur(small, (11, 11)), small, dtype=cv2.CV_32F)
    return detail / np.float32(max(cv2.norm(detail, cv2.NORM_INF), 16))
