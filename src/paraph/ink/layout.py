"""Where a sheet is written on, seen from afar. Its own edges and its ruling would close the gaps between signatures."""

import cv2
import numpy as np

from paraph.ink.desk import Outline
from paraph.ink.views import darkness, joined_to, zoomed
from paraph.signature import Pixels

SIDE = 384
RULE = 0.3
"""The share of the sheet's width or height along which a ruled line keeps to three pixels."""
UNEVEN = 2
"""A line is up to this many times as dark as at its faintest."""
FAINT = 0.8
"""Of the darkness that best parts ink from paper: fine strokes lie just below that."""
RIM = 0.05
"""The share of the sheet's longer side in which its edges lie, and the desk where perspective lets it in."""


def layout(gray: Pixels, sheet: Outline) -> Pixels:
    """The levelled sheet, small: 1 where there is print or writing."""
    zoom = SIDE / max(sheet.box[2:])
    small = cv2.pyrDown(zoomed(gray, 2 * zoom))  # without its blur, a fine line would break into dashes
    dark = darkness(sheet.scaled(zoom).cut(small))
    dark = cv2.transpose(_unruled(cv2.transpose(_unruled(dark))))
    least = FAINT * cv2.threshold(dark, 0, 1, cv2.THRESH_OTSU)[0]
    return _without_rim(cv2.threshold(dark, least, 1, cv2.THRESH_BINARY)[1])


def _unruled(dark: Pixels) -> Pixels:
    along = np.ones((1, int(RULE * dark.shape[1]) | 1), np.uint8)
    rules = cv2.morphologyEx(cv2.dilate(dark, np.ones((3, 1), np.uint8)), cv2.MORPH_OPEN, along, borderValue=0)
    rest = cv2.addWeighted(dark, 1, rules, -UNEVEN, 0)
    return cv2.min(dark, cv2.morphologyEx(rest, cv2.MORPH_CLOSE, np.ones((7, 1), np.uint8)))  # strokes cross them


def _without_rim(marks: Pixels) -> Pixels:
    down, across = (int(min(RIM * SIDE, side / 8)) for side in marks.shape)
    inner = np.zeros(marks.shape, bool)
    inner[down : len(marks) - down, across : marks.shape[1] - across] = True
    return marks * joined_to(inner, cv2.dilate(marks, np.ones((7, 7), np.uint8)))  # a name keeps its letters
