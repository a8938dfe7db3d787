"""Cheques in the layouts of several countries, filled in by hand."""

import numpy as np
from numpy.random import Generator

from paraph.synthesis.documents.fields import fill, fill_figure, signing_place
from paraph.synthesis.documents.ornaments import barcode, border, logo, padlock, pen_stroke, security_paper, stamp
from paraph.synthesis.documents.sheet import Area, Document, Sheet
from paraph.synthesis.documents.supplies import NAMES, Supplies, digits, name, pick, typeset, words

WIDTH = 1200
LIKE_SIGNATURES = 0.5
"""On a real cheque the payee's name looks just like a signature, so half of the handwriting is made of signatures."""


def cheque(supplies: Supplies, rng: Generator, signed: bool = True) -> Document:
    sheet, places = blank_cheque(supplies, rng, filled=rng.random() < 0.88)
    for x, y, width, height in places if signed else []:
        above = pick(rng, [0, 0, 0.2, 0.5]) * height  # a large signature runs up into the amount
        spare = pick(rng, [0, 0, 0.3, 0.5, 0.65]) * width  # and a small one is no larger than the print
        sheet.sign((x + spare * rng.random(), y - above, width - spare, height + above))
    return sheet.document()


def blank_cheque(supplies: Supplies, rng: Generator, filled: bool) -> tuple[Sheet, list[Area]]:
    """An unsigned cheque, and the place to sign it; a company's has two."""
    height = round(WIDTH / rng.uniform(1.9, 2.7))
    motto = typeset(f"{words(rng, 1, NAMES)} Bank".upper(), pick(rng, supplies.typefaces))
    sheet = Sheet(security_paper(rng, WIDTH, height, motto), supplies, rng)
    size, margin = rng.uniform(13, 24), rng.uniform(25, 90)
    if sheet.chance(0.4):
        for inset in range(8, int(rng.integers(9, 24)), 5):
            sheet.frame((inset, inset, WIDTH - 2 * inset, height - 2 * inset))
    elif sheet.chance(0.3):
        border(sheet, int(rng.integers(8, 28)))
    _heading(sheet, margin, size, filled)
    bottom = _payment(sheet, margin, size, filled)
    width, top = rng.uniform(210, 480), bottom + rng.uniform(0, 0.12) * height
    floor = max(top + 75, rng.uniform(0.76, 0.9) * height)
    count = 2 if width < 330 and sheet.chance(0.15) else 1
    lefts = WIDTH - rng.uniform(0, 110) - (width + 20) * np.arange(1, count + 1)
    places = [(left, max(top, floor - 170), width, min(floor - top, 170)) for left in lefts]
    for place in places:
        signing_place(sheet, place, size * rng.uniform(0.6, 1))
    if sheet.chance(0.5):  # the padlock that marks security features, just above the signature
        x, y, side = rng.uniform(850, 1080), bottom + rng.uniform(-25, 50), rng.uniform(22, 55)
        pick(rng, [logo, padlock])(sheet, x, y, side)
        for line in range(1, rng.integers(3, 5)):
            sheet.print(words(rng, 2).upper(), x + side, y + line * side / 2.6, side / 2.8)
    _footing(sheet, margin, size, bottom, lefts[-1], filled)
    return sheet, places


def _heading(sheet: Sheet, x: float, size: float, filled: bool) -> None:
    rng, top = sheet.rng, sheet.height * sheet.rng.uniform(0.08, 0.14)
    if sheet.chance(0.6):
        logo(sheet, x, top - 35, side := rng.uniform(50, 100))
        x += side
    if sheet.chance(0.15):  # a name in script
        sheet.write(pick(rng, sheet.supplies.phrases), x, top + 10, rng.uniform(30, 55), 350)
    else:
        sheet.print(
            f"{words(rng, 1, NAMES)} Bank", x, top, size * rng.uniform(1, 2.2), 0, pick(rng, sheet.supplies.typefaces)
        )
    for line in range(rng.integers(4)):
        sheet.print(words(rng, int(rng.integers(2, 6))), x, top + (line + 1.2) * size, 0.75 * size)
    sheet.print(digits(rng, "####"), WIDTH - 50, 0.09 * sheet.height, size, 1)
    left, baseline, room = rng.uniform(680, 900), sheet.height * rng.uniform(0.12, 0.24), rng.uniform(180, 270)
    sheet.print("Date", left, baseline, size, 1)
    sheet.frame((left, baseline - 32, room, 36), 8) if sheet.chance(0.35) else sheet.rule(left, baseline, room)
    if filled:
        fill_figure(sheet, left, baseline, room, 40)
        if sheet.chance(0.15):
            for offset in (0, 25):
                pen_stroke(sheet, 10 + offset, 15 + offset, rng.uniform(120, 200), 35)


def _payment(sheet: Sheet, margin: float, size: float, filled: bool) -> float:
    """The payee's and the amount's lines. Returns where they end."""
    rng = sheet.rng
    count = int(rng.integers(2, 4))
    first, pitch = sheet.height * rng.uniform(0.26, 0.46 - 0.06 * (count - 2)), sheet.height * rng.uniform(0.085, 0.125)
    boxed, box_left, hand = rng.integers(count), rng.uniform(820, 960), rng.uniform(0.55, 1.05) * pitch
    for row in range(count):
        baseline = first + row * pitch
        label = pick(rng, [["Pay", "PAY TO THE ORDER OF", "Pay to"], ["", "Rupees", "The sum of"], [""]][row])
        left = sheet.print(label, margin, baseline, size)
        right = box_left - 40 if row == boxed or sheet.chance(0.4) else WIDTH - rng.uniform(60, 220)
        sheet.rule(left, baseline, right - left)
        sheet.print("$" if row == boxed else pick(rng, ["", "Dollars", "or bearer"]), right + 5, baseline, size)
        if filled and (row < 2 or sheet.chance(0.5)):
            fill(sheet, left, baseline, right - left, hand, LIKE_SIGNATURES)
    baseline, room = first + boxed * pitch, WIDTH - box_left - rng.uniform(30, 70)
    sheet.frame((box_left, baseline - 0.8 * pitch, room, 0.9 * pitch))
    if filled and sheet.chance(0.25):
        fill(sheet, box_left, baseline, room, 0.8 * hand, like_signatures=1)
    elif filled:
        fill_figure(sheet, box_left, baseline, room, hand)
    return first + (count - 1) * pitch


def _footing(sheet: Sheet, margin: float, size: float, top: float, right: float, filled: bool) -> None:
    rng, height = sheet.rng, sheet.height
    x, y = margin, top + 0.09 * height
    match rng.integers(4):
        case 0:
            sheet.frame((x, y - 25, 380, 36), 2)
            sheet.print(digits(rng, "A/c No. #### #### ####"), x + 8, y, size)
        case 1 | 2:
            logo(sheet, x, y - 30, side := rng.uniform(30, 90))
            for line in range(rng.integers(1, 4)):
                sheet.print(name(rng), x + side, y + line * size, 0.9 * size)
    if right > 450 and sheet.chance(0.6):
        baseline = height * rng.uniform(0.76, 0.87)
        left = sheet.print(pick(rng, ["Memo", "FOR", "Re"]), margin, baseline, size)
        room = min(rng.uniform(300, 480), right - left - 30)
        sheet.rule(left, baseline, room)
        if filled and sheet.chance(0.75):
            fill(sheet, left, baseline, room, rng.uniform(28, 60), LIKE_SIGNATURES)
    if sheet.chance(0.25):
        barcode(sheet, pick(rng, [10, rng.uniform(450, 600), WIDTH - 50]), rng.uniform(0.5, 0.7) * height, 50)
    if sheet.chance(0.25):
        stamp(sheet, rng.uniform(100, 800), rng.uniform(0.1, 0.8) * height, rng.uniform(120, 260))
    code = " ".join(["|:", *digits(rng, "###### ######### ####"), ":|"])
    sheet.print(
        code,
        rng.uniform(40, 330),
        height * rng.uniform(0.91, 0.96),
        rng.uniform(20, 30),
        0,
        pick(rng, sheet.supplies.typefaces),
    )
