"""Negatives: light ink on a dark ground."""

import cv2
import numpy as np

from paraph.ink.boxes import cut, grown
from paraph.ink.desk import Outline
from paraph.ink.paper import is_light_on_dark
from paraph.signature import Pixels


def dark_on_light(gray: Pixels, sheet: Outline | None = None) -> Pixels:
    """Only the middle of a `sheet` is asked: on a dark desk, its light edges would pass for the ink."""
    paper = cut(gray, grown(sheet.box, -sheet.box.width // 6, -sheet.box.height // 6)) if sheet else gray
    return cv2.bitwise_not(gray) if np.median(paper[::8, ::8]) < 128 and is_light_on_dark(paper) else gray
