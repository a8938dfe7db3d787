"""Close-ups that are easily misread: type or a stamp that stands alone, neat handwriting, and a desk's grain."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from paraph.ink.boxes import inked_part
from paraph.ink.views import resized, turned, zoomed
from paraph.signature import Pixels
from paraph.synthesis.documents.capture import desk
from paraph.synthesis.documents.close_ups import CloseUp, close_up
from paraph.synthesis.documents.fields import CAPTIONS, signing_place
from paraph.synthesis.documents.ornaments import clouds, stamp
from paraph.synthesis.documents.sheet import Sheet
from paraph.synthesis.documents.supplies import Supplies, figure, name, pick, words


def print_alone(supplies: Supplies, rng: Generator, width: int, height: int, share: float) -> CloseUp:
    """Nobody has signed. The print takes up `share` of the picture's width or height, as a signature would."""
    ink = turned(_print(supplies, rng), rng.normal(0, pick(rng, [0, 0.7, 5])))
    ink = zoomed(ink, pick(rng, [1, 1, rng.uniform(0.3, 1)]))  # small print, seen from close by
    ink = zoomed(ink, share * min(width / ink.shape[1], height / ink.shape[0]))
    sheet = Sheet(clouds(rng, width, height, rng.uniform(200, 255), int(rng.integers(2, 30))), supplies, rng)
    left, top = np.subtract((width, height), ink.shape[::-1]) * rng.uniform(0.1, 0.9, 2)
    sheet.press(ink, left, top, 1)
    return CloseUp(sheet.gray, np.full_like(sheet.gray, 255))


def _print(supplies: Supplies, rng: Generator) -> Pixels:
    sheet = Sheet(np.full((400, 900), 255, np.uint8), supplies, rng, 1.5)
    match rng.integers(8):
        case 0:
            stamp(sheet, 450, 200, 250)
        case 1 | 2 | 3:
            signing_place(sheet, (200, 80, rng.uniform(200, 600), rng.uniform(60, 170)), rng.uniform(20, 40))
        case _:
            align = pick(rng, [0, 0.5])
            for line in range(pick(rng, [1, 1, 1, 2])):
                text = pick(rng, [pick(rng, CAPTIONS), name(rng), words(rng, int(rng.integers(1, 5))), figure(rng)])
                sheet.print(text.upper() if sheet.chance(0.25) else text, 10 + 880 * align, 200 + 55 * line, 40, align)
    ink = inked_part(cv2.bitwise_not(sheet.gray))
    return resized(ink, ink.shape[1] * np.exp(rng.normal(0, 0.1)), ink.shape[0])


def neat_hand(supplies: Supplies, rng: Generator, width: int, height: int, share: float) -> CloseUp:
    """Legible words on bare paper. Some people sign so, and must not be taken for a typewriter."""
    return close_up(replace(supplies, signatures=supplies.phrases), rng, width, height, share, printed=False)


def on_a_desk(picture: CloseUp, rng: Generator) -> CloseUp:
    """With the paper's edges in view, on some sides or all."""
    rows, columns = picture.pen.shape
    x, y, width, height = cv2.boundingRect(cv2.bitwise_not(picture.pen))
    outward = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    margins = np.sqrt(rows * columns) * (0.04 + rng.uniform(0, 0.7, (2, 2)) ** 2)
    half = np.array([width, height]) / 2
    corners = np.add((x, y), half) + outward * (half + np.where(outward > 0, *margins))
    corners += rng.normal(0, 0.03 * rows, (4, 2))
    paper = cv2.fillConvexPoly(np.zeros_like(picture.pen), corners.astype(np.int32), 1)
    return picture._replace(unsigned=np.where(paper, picture.unsigned, desk(rng, columns, rows)))
