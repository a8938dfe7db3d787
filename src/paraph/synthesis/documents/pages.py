"""Letters, contracts, forms, specimen sheets, notepaper and slips."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from paraph.ink.views import resized
from paraph.signature import Pixels
from paraph.synthesis.documents.fields import fill, fill_figure, ruling, signing_place
from paraph.synthesis.documents.ornaments import barcode, logo, stamp
from paraph.synthesis.documents.sheet import Document, Sheet
from paraph.synthesis.documents.supplies import Supplies, name, pick, words

WIDTH = 900
CLOSINGS = ["Sincerely,", "Yours faithfully,", "Very truly yours,", "Kind regards,", "Agreed and accepted:"]
LABELS = ["Name", "Address", "City", "Full name of applicant", "Title", "Employer", "Place", "Print name"]


def _sheet(supplies: Supplies, rng: Generator, height: float) -> Sheet:
    return Sheet(np.full((round(height), WIDTH), min(255, rng.integers(215, 300)), np.uint8), supplies, rng, 0.75)


def form(supplies: Supplies, rng: Generator, signed: bool = True) -> Document:
    """Paragraphs, fields and places to sign, in any order: a letter, a contract, a form or a part of one."""
    sheet = _sheet(supplies, rng, WIDTH * pick(rng, [1.29, 1.41, 1.41, 0.7, 0.5]))
    size, margin = rng.uniform(11, 19), rng.uniform(40, 120)
    y = rng.uniform(50, 110)
    if sheet.chance(0.5):
        pick(rng, [logo, logo, barcode])(sheet, pick(rng, [margin, WIDTH - 220]), y - 45, rng.uniform(40, 90))
    sheet.print(words(rng, 3), WIDTH / 2, y, 1.6 * size, 0.5, pick(rng, supplies.typefaces))
    y += 3 * size
    fields, end = pick(rng, [0, 0.4, 0.9]), sheet.height * rng.uniform(0.4, 0.95) - 200
    while y < end:
        y = (_fields if sheet.chance(fields) else _paragraph)(sheet, margin, y, size) + size
    for _ in range(pick(rng, [1, 1, 1, 2, 3])):
        if y < sheet.height - 130:
            y = _signing_row(sheet, margin, y, size, signed)
    if sheet.chance(0.4):
        _paragraph(sheet, margin, y, 0.8 * size)
    if sheet.chance(0.2):
        stamp(sheet, rng.uniform(0, WIDTH), rng.uniform(0, sheet.height), rng.uniform(100, 220))
    return sheet.document()


def _paragraph(sheet: Sheet, margin: float, y: float, size: float) -> float:
    count = round((WIDTH - 2 * margin) / (2.9 * size))
    for _ in range(sheet.rng.integers(1, 6)):
        sheet.print(words(sheet.rng, count), margin, y, size)
        y += 1.45 * size
    return y


def _fields(sheet: Sheet, margin: float, y: float, size: float) -> float:
    rng = sheet.rng
    pitch, boxed, filled = rng.uniform(32, 55), sheet.chance(0.5), sheet.chance(0.8)
    for _ in range(rng.integers(1, 4)):
        y += pitch
        width = (WIDTH - 2 * margin) / (columns := int(rng.integers(1, 3)))
        for x in margin + width * np.arange(columns):
            left = sheet.print(pick(rng, LABELS), x + 4, y - 4, size)
            room = x + width - left
            sheet.frame((x, y - pitch, width, pitch)) if boxed else sheet.rule(left, y, room - 10)
            if filled and sheet.chance(0.35):
                fill_figure(sheet, left, y - 3, room, 0.6 * pitch)
            elif filled:
                fill(sheet, left, y - 3, room, rng.uniform(0.4, 0.7) * pitch, like_signatures=0.08)
    return y + size


def _signing_row(sheet: Sheet, margin: float, y: float, size: float, signed: bool) -> float:
    rng = sheet.rng
    columns, height = pick(rng, [1, 2, 2, 2, 2, 3]), rng.uniform(45, 125)
    pitch, first = (WIDTH - 2 * margin) / columns, rng.integers(columns)
    for column in range(columns):
        x, width = margin + column * pitch, min(pitch - 25, rng.uniform(200, 480))
        if column == first or sheet.chance(0.3):
            if sheet.chance(0.35):
                sheet.print(pick(rng, CLOSINGS), x, y + size / 2, size)
                sheet.print(name(rng), x, y + height + size / 2, size)
            else:
                signing_place(sheet, (x, y, width, height), size)
            if signed and (column == first or sheet.chance(0.7)):
                sheet.sign((x, y, width, height))
        elif sheet.chance(0.6):
            sheet.rule(x, y + height, 0.8 * width)
            sheet.print("Date", x, y + height + 1.2 * size, size)
            fill_figure(sheet, x, y + height, 0.8 * width, rng.uniform(22, 42))
    return y + height + 4 * size


def specimen_sheet(supplies: Supplies, rng: Generator, signed: bool = True) -> Document:
    """Several signatures in a grid, on lines or on bare paper."""
    sheet = _sheet(supplies, rng, WIDTH * pick(rng, [1.41, 1.41, 1.29, 0.65]))
    columns = int(rng.integers(1, 4))
    rows = int(rng.integers(2, 4 if sheet.height < WIDTH else 8))
    left, top, style = rng.uniform(30, 110), rng.uniform(90, 160), rng.integers(4)
    width, height = (WIDTH - 2 * left) / columns, (sheet.height - top - rng.uniform(30, 120)) / rows
    if sheet.chance(0.6):
        x = sheet.print("Name", rng.uniform(left, 500), top - 35, 18)
        sheet.rule(x, top - 35, 280)
        fill(sheet, x, top - 37, 280, 26, like_signatures=0)
    share = rng.uniform(0.45, 0.85)
    for row, column in np.ndindex(rows, columns):
        x, y = left + column * width, top + row * height
        if style < 2:
            sheet.frame((x, y, width, height))
        elif style == 2:
            sheet.rule(x + 10, y + 0.8 * height, width - 20)
        if signed and sheet.chance(0.93):
            inner = min(share * width, 420), min(share * height, 200)
            sheet.sign((x + (width - inner[0]) / 2, y + (height - inner[1]) / 2, *inner))
    return sheet.document()


def notepaper(supplies: Supplies, rng: Generator, signed: bool = True) -> Document:
    """One signature, once or again and again in loose rows, on bare, lined or squared paper."""
    sheet = _sheet(supplies, rng, WIDTH * pick(rng, [1.41, 1.41, 1, 0.7, 0.5]))
    if sheet.chance(0.6):
        ruling(sheet, rng.uniform(18, 70))
    signature, columns = pick(rng, supplies.signatures), int(rng.integers(1, 4))
    width = min(rng.uniform(150, 450), 0.8 * WIDTH / columns)
    height = min(width * signature.shape[0] / signature.shape[1], 0.3 * sheet.height, rng.uniform(120, 300))
    across, down = rng.uniform(1.1 * width, (WIDTH - 60) / columns), height * rng.uniform(1.2, 2.5)
    rows = int(rng.integers(1, min(6, sheet.height // down) + 1))
    left, top = np.subtract((WIDTH, sheet.height), (columns * across, rows * down)) * rng.uniform(0.1, 0.9, 2)
    for row, column in np.ndindex(rows * signed, columns):
        sheet.sign((left + column * across, top + row * down, width, height), signature, tilt=3)
    return sheet.document()


def slip(supplies: Supplies, rng: Generator, signed: bool = True) -> Document:
    """One place to sign and little else: a receipt, a card, or the foot of a page."""
    sheet = _sheet(supplies, rng, WIDTH * rng.uniform(0.3, 0.8))
    width = rng.uniform(250, 520)
    height = min(width * rng.uniform(0.3, 0.6), 0.6 * sheet.height)
    x, y = rng.uniform(20, WIDTH - width - 20), rng.uniform(0.25, 0.8) * (sheet.height - height)
    size = rng.uniform(16, 34)
    if sheet.chance(0.7):
        signing_place(sheet, (x, y, width, height), size)
        for baseline in np.arange(y - size, size, -1.5 * size)[: rng.integers(5)]:
            sheet.print(words(rng, 8), 30, baseline, size)
        if WIDTH - x - width > 230 and sheet.chance(0.6):
            fill_figure(sheet, x + width + 40, y + 0.85 * height, 200, 2 * size)
    if signed:
        sheet.sign((x, y, width, height))
    return sheet.document()


def countersigned(supplies: Supplies, rng: Generator, signed: bool = True) -> Document:
    """A real page, signed where it has most room."""
    page = pick(rng, supplies.backgrounds)
    sheet = Sheet(resized(page, WIDTH, WIDTH * page.shape[0] / page.shape[1]), supplies, rng, 0.75)
    width, height = int(rng.integers(150, 340)), int(rng.integers(45, 110))
    spots = rng.integers(40, (WIDTH - width - 40, sheet.height - height - 40), (5, 2))
    x, y = max(spots, key=lambda spot: cv2.mean(sheet.gray[spot[1] :, spot[0] :][:height, :width])[0])
    if sheet.chance(0.5):
        signing_place(sheet, (x, y, width, height), rng.uniform(12, 18))
    if signed:
        sheet.sign((x, y, width, height))
    return sheet.document()


def resigned(page: Document, signatures: Sequence[Pixels], supplies: Supplies, rng: Generator) -> Document:
    """A real page with each signature rubbed out, and mostly another in its place: one of these, or of the supplies."""
    sheet = Sheet(page.gray, supplies, rng)
    sheet.pen = 1
    for area in page.areas():
        sheet.gray[area] = 255
    for box in page.boxes:
        size = (box[2:] - box[:2]) * rng.uniform(0.8, 1.5)
        x, y = (box[:2] + box[2:] - size) / 2
        if sheet.chance(0.9):
            sheet.sign((x, y, *size), pick(rng, signatures) if sheet.chance(0.65) else None)
    return sheet.document()
