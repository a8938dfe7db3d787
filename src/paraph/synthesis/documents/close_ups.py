"""One signature seen from close by: on bare paper, or among lines, print and patterns."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from paraph.ink.boxes import inked_part
from paraph.ink.views import resized
from paraph.signature import Pixels
from paraph.synthesis.documents.fields import CAPTIONS, ruling, signing_place
from paraph.synthesis.documents.ornaments import barcode, clouds, logo, padlock, security_paper, stamp
from paraph.synthesis.documents.sheet import Area, Sheet
from paraph.synthesis.documents.supplies import Supplies, digits, name, pick, typeset, words
from paraph.synthesis.documents.wear import wear


class CloseUp(NamedTuple):
    unsigned: Pixels
    pen: Pixels
    """The signature alone, on white."""

    @property
    def gray(self) -> Pixels:
        return cv2.multiply(self.unsigned, self.pen, scale=1 / 255)


def close_up(
    supplies: Supplies, rng: Generator, width: int, height: int, share: float, printed: bool, underlined: bool = False
) -> CloseUp:
    """The signature takes up about `share` of the picture's width or height."""
    size = np.array([width, height])
    area = (*(size * (1 - share) * rng.uniform(0.2, 0.8, 2)), *(size * share))
    unit = np.sqrt(width * height) / 280
    pen = Sheet(np.full((height, width), 255, np.uint8), supplies, rng, unit)
    choices = pick(rng, supplies.signatures), pen.any_signature()
    signature = min(choices, key=lambda ink: abs(np.log(ink.shape[1] / ink.shape[0] * height / width)))
    if underlined:
        signature = _underlined(signature, rng)
    pen.sign(area, signature, tilt=pick(rng, [0.5, 4]))  # a level underline or headline must not pass for print
    if pen.chance(0.4):  # the pen skips, and is pressed unevenly
        flow = clouds(rng, width, height, rng.uniform(80, 200), int(rng.integers(10, 200)))
        pen.gray = cv2.bitwise_not(cv2.multiply(cv2.bitwise_not(pen.gray), flow, scale=1 / 255))
    sheet = Sheet(clouds(rng, width, height, rng.uniform(200, 255), int(rng.integers(2, 30))), supplies, rng, unit)
    if printed:
        spoil(sheet, pen.boxes[0])
    if sheet.chance(0.3):
        _dust(sheet)
    return CloseUp(sheet.gray, pen.gray)


def _underlined(ink: Pixels, rng: Generator) -> Pixels:
    """With a long, slightly bowed stroke of the same pen under it or through it. Nothing looks more like print."""
    rows, columns = ink.shape
    solid = cv2.compare(ink, ink.max() / 2, cv2.CMP_GE)
    outlines = cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    breadth = 2 * np.count_nonzero(solid) / sum(cv2.arcLength(outline, closed=True) + 1 for outline in outlines)
    along = np.linspace(-1, 1, 60)
    slope, bow, wave = columns * rng.normal((0, 0.012, 0), (0.02, 0.018, 0.005)) * rng.uniform(0.4, 1.2)
    x = columns * np.linspace(rng.uniform(-0.05, 0.3), rng.uniform(0.7, 1.05), len(along))
    y = rows * rng.uniform(0.7, 1.12) + slope * along + bow * along**2 + wave * np.sin(4 * along + rng.uniform(0, 7))
    ink = np.pad(ink, margin := columns // 6 + rows // 8)
    stroke = np.zeros((2 * ink.shape[0], 2 * ink.shape[1]), np.uint8)
    points = np.rint(2 * (np.column_stack([x, y]) + margin)).astype(np.int32)
    tone = float(np.median(ink[margin:, margin:][:rows, :columns][solid > 0])) * rng.uniform(0.7, 1.15)
    cv2.polylines(stroke, [points], False, tone, max(1, round(2 * breadth * rng.uniform(0.6, 1)) - 1))
    return inked_part(np.maximum(ink, resized(stroke, *ink.shape[::-1])))


def spoil(sheet: Sheet, signature: Area) -> None:
    """With print, wear or both."""
    worn = sheet.chance(0.3)
    if not worn or sheet.chance(0.3):
        _clutter(sheet, signature)
    if worn:
        wear(sheet, signature)


def _clutter(sheet: Sheet, signature: Area) -> None:
    rng = sheet.rng
    match rng.integers(10):
        case 0 | 1 | 2:
            motto = typeset(name(rng), sheet.typeface)
            sheet.gray = security_paper(rng, sheet.width, sheet.height, motto, sheet.unit)
        case 3 if sheet.supplies.backgrounds:
            sheet.gray = patch(pick(rng, sheet.supplies.backgrounds), rng, sheet.width, sheet.height)
    size = rng.uniform(11, 30) * sheet.unit
    for _ in range(pick(rng, [1, 1, 2, 2, 3])):
        pick(rng, [_line, _line, _line, _box, _box, _place, _place, _caption, _caption, _caption, _ruling, _ornament])(
            sheet, signature, size
        )
    if sheet.chance(0.2):
        _neighbour(sheet, signature, size)
    if sheet.chance(0.6):
        tilt = cv2.getRotationMatrix2D((sheet.width / 2, sheet.height / 2), rng.normal(0, pick(rng, [0.7, 3])), 1)
        sheet.gray = cv2.warpAffine(sheet.gray, tilt, (sheet.width, sheet.height), borderMode=cv2.BORDER_REFLECT)


def patch(page: Pixels, rng: Generator, width: int, height: int) -> Pixels:
    """A part of a real page, about as large as a place to sign."""
    columns = int(min(rng.uniform(0.2, 0.45) * page.shape[1], 0.9 * page.shape[0] * width / height))
    rows = max(1, columns * height // width)
    top, left = rng.integers(np.subtract(page.shape, (rows, columns)))
    return resized(page[top : top + rows, left : left + columns], width, height).copy()


def _line(sheet: Sheet, signature: Area, size: float) -> None:
    x, y, width, height = signature
    # A line no longer than the signature is the hardest to tell from an underline.
    before, after = sheet.rng.uniform(*pick(sheet.rng, [(-0.03, 0.6), (-0.12, 0.12)]), 2) * sheet.width
    floor = min(y + height * sheet.rng.uniform(0.4, 1.35), sheet.height - 6)
    sheet.rule(x - before, floor, width + before + after)
    if sheet.chance(0.25):
        sheet.print(pick(sheet.rng, CAPTIONS), x + sheet.rng.uniform(-0.1, 0.1) * width, floor - 3, size, 1)
    elif sheet.chance(0.3):
        sheet.print(pick(sheet.rng, "XXx"), x - sheet.rng.uniform(0, 0.15) * width, floor - 3, 1.4 * size, 1)


def _box(sheet: Sheet, signature: Area, size: float) -> None:
    rng, (x, y, width, height) = sheet.rng, signature
    roomy = sheet.chance(0.3) * rng.uniform(0.1, 0.3) * width
    left, top = np.maximum(np.array([x, y]) - rng.uniform(-0.1, 0.3, 2) * (width, height) - roomy, rng.uniform(0, 8))
    right, bottom = np.minimum(
        np.array([x, y]) + rng.uniform(0.85, 1.3, 2) * (width, height) + roomy,
        np.array([sheet.width, sheet.height]) - sheet.rule_width - rng.uniform(0, 8),
    )
    if sheet.chance(0.75):
        sheet.frame((left, top, right - left, bottom - top), pick(rng, [1, 1, 1, 1, 1, 2, 8]))
        return
    radius = round(min(size, (right - left) / 3, (bottom - top) / 3))
    inside = np.zeros_like(sheet.gray)
    inside[round(top) : round(bottom), round(left) : round(right)] = 255
    inside = cv2.threshold(cv2.blur(inside, (2 * radius + 1,) * 2, borderType=cv2.BORDER_CONSTANT), 127, 255, 0)[1]
    edge = cv2.morphologyEx(inside, cv2.MORPH_GRADIENT, np.ones((sheet.rule_width + 1,) * 2, np.uint8))
    sheet.press(edge, 0, 0, sheet.toner)


def _place(sheet: Sheet, signature: Area, size: float) -> None:
    x, y, width, height = signature
    spare = sheet.rng.uniform(-0.08, 0.25) * width
    signing_place(sheet, (x - spare, y, width + 2 * spare, height), size)


def _caption(sheet: Sheet, signature: Area, size: float) -> None:
    rng, (x, y, width, height) = sheet.rng, signature
    baseline = y + pick(rng, [rng.uniform(0, 0.3), rng.uniform(0.7, 1.2), rng.uniform(0.7, 1.2)]) * height
    for line in range(pick(rng, [1, 1, 2])):
        text = pick(rng, [pick(rng, CAPTIONS[:-2]), name(rng), name(rng).upper(), words(rng, 5), digits(rng, "#" * 12)])
        sheet.print(text, x + rng.random() * width, min(baseline, sheet.height - 2) + 1.3 * line * size, size, 0.5)


def _ruling(sheet: Sheet, signature: Area, size: float) -> None:
    ruling(sheet, sheet.rng.uniform(1.3, 4) * size)


def _ornament(sheet: Sheet, signature: Area, size: float) -> None:
    x, y = sheet.rng.uniform(0.05, 0.8, 2) * (sheet.width, sheet.height)
    draw, scale = pick(sheet.rng, [(stamp, 9), (stamp, 12), (logo, 4), (barcode, 3)])
    draw(sheet, x, y, scale * size)


def _neighbour(sheet: Sheet, signature: Area, size: float) -> None:
    """An emblem or a bar code at the signature's edge, where a stroke may run into it."""
    rng, (x, y, width, height) = sheet.rng, signature
    side, along = size * rng.uniform(1.2, 3), rng.random()
    left, top = pick(
        rng, [(x + along * width, y - rng.uniform(0.4, 1.1) * side), (x + width, y + (along - 0.5) * height)]
    )
    pick(rng, [logo, padlock, barcode])(sheet, left - rng.uniform(-0.2, 0.4) * side, top, side)


def _dust(sheet: Sheet) -> None:
    for x, y in sheet.rng.random((sheet.rng.integers(1, 40), 2)) * (sheet.width, sheet.height):
        sheet.press(np.full(sheet.rng.integers(1, 3, 2), 255, np.uint8), x, y, sheet.rng.random())
