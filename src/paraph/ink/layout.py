"""Where a sheet is written on, seen from afar. Its own edges and its ruling would close the gaps between signatures."""

import cv2
import numpy as np

from paraph.ink.desk import Outline
from paraph.ink.views import darkness, zoomed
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
ALONG_THE_EDGE = 0.15
"""The grain of a desk runs along this share of the sheet's longer side, where a signature only touches it."""
NEAR = 7
"""Marks within this many pixels count together, so that a name keeps its letters and dots."""
THIN = 3
"""What stands alone and is no thicker is dust, or a piece of a line."""


def layout(gray: Pixels, sheet: Outline) -> Pixels:
    """The levelled sheet, small: 1 where there is print or writing."""
    zoom = SIDE / max(sheet.box[2:])
    small = cv2.pyrDown(zoomed(gray, 2 * zoom))  # without its blur, a fine line would break into dashes
    dark = darkness(sheet.scaled(zoom).cut(small))
    dark = cv2.transpose(_unruled(cv2.transpose(_unruled(dark))))
    least = FAINT * cv2.threshold(dark, 0, 1, cv2.THRESH_OTSU)[0]
    return _writing(cv2.threshold(dark, least, 1, cv2.THRESH_BINARY)[1])


def _unruled(dark: Pixels) -> Pixels:
    along = np.ones((1, int(RULE * dark.shape[1]) | 1), np.uint8)
    rules = cv2.morphologyEx(cv2.dilate(dark, np.ones((3, 1), np.uint8)), cv2.MORPH_OPEN, along, borderValue=0)
    rest = cv2.addWeighted(dark, 1, rules, -UNEVEN, 0)
    return cv2.min(dark, cv2.morphologyEx(rest, cv2.MORPH_CLOSE, np.ones((7, 1), np.uint8)))  # strokes cross them


def _writing(marks: Pixels) -> Pixels:
    """The marks, less dust, the sheet's edges and the desk."""
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(marks, np.ones((NEAR, NEAR), np.uint8)))
    down, across = (int(min(RIM * SIDE, side / 8)) for side in marks.shape)
    inside = np.bincount(labels[down : len(marks) - down, across : marks.shape[1] - across].ravel(), minlength=count)
    at_edge = np.bincount(np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]]), minlength=count)
    kept = (inside > 0) & (at_edge < ALONG_THE_EDGE * SIDE) & (boxes[:, 2:4].min(axis=1) >= NEAR + THIN)
    return marks * kept.take(labels)
