"""What is printed or stamped on documents besides words and lines."""

import cv2
import numpy as np
from numpy.random import Generator

from paraph.ink.boxes import inked_part
from paraph.ink.views import resized, turned
from paraph.signature import Pixels
from paraph.synthesis.documents.sheet import Sheet
from paraph.synthesis.documents.supplies import digits, name, pick, typeset

STAMPS = ["RECEIVED", "PAID", "APPROVED", "A/C PAYEE", "COPY", "CLEARED", "For and on behalf of", "Director"]


def clouds(rng: Generator, width: int, height: int, low: float, cells: int) -> Pixels:
    """Tones between `low` and white that change smoothly, about `cells` times across."""
    coarse = rng.uniform(low, 255, (max(2, cells * height // width), cells)).astype(np.uint8)
    return cv2.resize(coarse, (width, height))


def security_paper(rng: Generator, width: int, height: int, motto: Pixels, unit: float = 1) -> Pixels:
    """Tinted paper with waves, rosettes, tiles, a `motto` in small print or a picture, as cheques have."""
    pattern = np.zeros((height, width), np.uint8)
    match rng.integers(6):
        case 0 | 1:
            for _ in range(rng.integers(1, 3)):
                x = np.linspace(0, width, 120)
                period, swing, slope = rng.uniform(5, 90) * unit, rng.uniform(2, 30) * unit, rng.normal(0, 0.3)
                drift = rng.uniform(0, 0.03)
                levels = np.arange(-abs(slope) * width, height + abs(slope) * width, rng.uniform(6, 24) * unit)
                y = levels[:, None] + slope * x + swing * np.sin(x / period + drift * levels[:, None])
                _curves(pattern, np.stack(np.broadcast_arrays(x, y), axis=-1))
        case 2:
            for _ in range(rng.integers(1, 4)):
                angle = np.linspace(0, 14 * np.pi, 1200)
                radius = rng.uniform(0.2, 0.7) * height * (1 + 0.4 * np.sin(angle * rng.integers(30, 90) / 7))
                rosette = np.column_stack([np.cos(angle), np.sin(angle)]) * radius[:, None]
                _curves(pattern, (rosette + rng.random(2) * (width, height))[None])
        case 3:
            side = rng.uniform(6, 50) * unit
            tile = resized((rng.random(rng.integers(2, 9, 2)) < 0.35).astype(np.uint8) * 255, side, side)
            pattern = _tiled(tile, width, height)
        case 4:
            size = rng.uniform(6, 22) * unit
            line = resized(motto, motto.shape[1] * size / motto.shape[0], size)
            pattern = _tiled(line, width, height)
        case 5:
            pattern = cv2.inRange(
                clouds(rng, width, height, 0, int(rng.integers(5, 60))), 90, int(rng.integers(96, 200))
            )
    paper = clouds(rng, width, height, rng.uniform(165, 255), int(rng.integers(2, 12)))
    return cv2.subtract(paper, cv2.multiply(paper, pattern, scale=rng.uniform(0.15, 0.62) ** 2 / 255))


def _curves(ink: Pixels, points: np.ndarray) -> None:
    cv2.polylines(ink, list(np.rint(points * 8).astype(np.int32)), False, 255, 1, cv2.LINE_AA, 3)


def _tiled(tile: Pixels, width: int, height: int) -> Pixels:
    return np.ascontiguousarray(
        np.tile(tile, (height // tile.shape[0] + 1, width // tile.shape[1] + 1))[:height, :width]
    )


def border(sheet: Sheet, breadth: int) -> None:
    """A band of a repeated figure around the edge."""
    tile = resized((sheet.rng.random((5, 7)) < 0.6).astype(np.uint8) * 255, 1.5 * breadth, breadth)
    band = _tiled(tile, sheet.width - 16, sheet.height - 16)
    band[breadth:-breadth, breadth:-breadth] = 0
    sheet.press(band, 8, 8, sheet.toner)


def logo(sheet: Sheet, x: float, y: float, size: float) -> None:
    """A star, a flower or a ring, solid or in outline."""
    rng = sheet.rng
    ink = np.zeros((96, 96), np.uint8)
    for _ in range(rng.integers(1, 4)):
        angle = np.linspace(0, 2 * np.pi, pick(rng, [4, 5, 7, 11, 80, 80]))
        radius = rng.uniform(15, 34) * (1 + rng.uniform(0, 0.35) * np.cos(angle * rng.integers(2, 9)))
        outline = [np.rint(48 + radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])).astype(np.int32)]
        shape = np.zeros_like(ink)
        ink ^= cv2.drawContours(shape, outline, 0, 255, pick(rng, [cv2.FILLED, 2, 5]))
    sheet.press(resized(ink, size, size), x, y, sheet.toner)


def padlock(sheet: Sheet, x: float, y: float, size: float) -> None:
    """The mark of a cheque's security features."""
    ink, stroke = np.zeros((96, 96), np.uint8), int(sheet.rng.integers(4, 12))
    half, top = sheet.rng.integers((28, 34), (42, 48)).tolist()
    cv2.ellipse(ink, (48, top), (2 * half // 3, top - stroke), 0, 180, 360, 255, stroke)
    body = pick(sheet.rng, [cv2.FILLED, cv2.FILLED, stroke])
    cv2.rectangle(ink, (48 - half, top), (48 + half, 90), 255, body)
    ink ^= cv2.ellipse(np.zeros_like(ink), (48, 45 + top // 2), (5, 11), 0, 0, 360, 255, cv2.FILLED)
    sheet.press(resized(ink, size, size), x, y, sheet.toner)


def barcode(sheet: Sheet, x: float, y: float, size: float) -> None:
    shape, width = pick(
        sheet.rng, [((1, 60), 3 * size), ((21, 21), size), ((40, 1), size * sheet.rng.uniform(0.2, 0.6))]
    )
    bars = (sheet.rng.random(shape) < 0.5).astype(np.uint8) * 255
    sheet.press(cv2.resize(bars, (round(width), round(size)), interpolation=cv2.INTER_NEAREST), x, y, sheet.toner)


def stamp(sheet: Sheet, x: float, y: float, width: float) -> None:
    """A rubber stamp centred on (x, y): round, square or bare, askew and unevenly inked."""
    rng, typeface = sheet.rng, pick(sheet.rng, sheet.supplies.typefaces)
    ink = np.zeros((240, 240), np.uint8)
    for row, text in enumerate([pick(rng, STAMPS), digits(rng, "## JAN 20##"), name(rng)][: rng.integers(1, 4)]):
        ink[75 + 32 * row :][:24, 30:210] = resized(inked_part(typeset(text, typeface)), 180, 24)
    match rng.integers(3):
        case 0:
            for radius in (116, 108)[: rng.integers(1, 3)]:
                cv2.circle(ink, (120, 120), radius, 255, int(rng.integers(2, 5)), cv2.LINE_AA)
        case 1:
            cv2.rectangle(ink, (15, 60), (225, 180), 255, int(rng.integers(2, 6)))
    ink = cv2.multiply(ink, clouds(rng, 240, 240, rng.uniform(0, 200), 12), scale=1 / 255)
    ink = turned(resized(ink, width, width), rng.normal(0, 14))
    sheet.press(ink, x - ink.shape[1] / 2, y - ink.shape[0] / 2, rng.uniform(0.4, 1))


def pen_stroke(sheet: Sheet, x: float, y: float, length: float, degrees: float = 0) -> None:
    """The line that people draw to fill a field, to cross a cheque or to strike something out."""
    along = np.linspace(0, length, 40)
    wave = sheet.rng.uniform(0, 5) * np.sin(along / sheet.rng.uniform(8, 120))
    ink = np.zeros((16, max(2, round(length))), np.uint8)
    _curves(ink, np.column_stack([along, 8 + wave])[None])
    sheet.press(turned(cv2.dilate(ink, np.ones((2, 2), np.uint8)), degrees), x, y - 8, sheet.pen)
