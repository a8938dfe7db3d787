"""The parts that cheques and forms share: a field filled in by hand, a place to sign, and ruling."""

import numpy as np

from paraph.synthesis.documents.ornaments import pen_stroke, stamp
from paraph.synthesis.documents.sheet import Area, Sheet
from paraph.synthesis.documents.supplies import name, pick

CAPTIONS = [
    "Signature", "Authorised signatory", "AUTHORIZED SIGNATURE", "Please sign above", "Sign here", "Signed", "By:",
    "Signature of applicant", "Unterschrift", "Firma", "Account holder", "Authorised Signatories", "X", "MP",
]  # fmt: skip


def fill(sheet: Sheet, x: float, baseline: float, room: float, height: float, like_signatures: float) -> None:
    """Write words along a line. A share of them are signatures by origin: only their place says that they are not."""
    rng, supplies = sheet.rng, sheet.supplies
    end, share = x + room, rng.uniform(0, 0.9)
    x += rng.uniform(0, 0.15) * room
    source = supplies.signatures if sheet.chance(like_signatures) else supplies.phrases
    while True:
        ink = max((pick(rng, source) for _ in range(2)), key=lambda each: each.shape[1] / each.shape[0])
        x = sheet.write(ink, x, baseline, height * rng.uniform(0.8, 1.3), end - x) + height * rng.uniform(0.3, 0.8)
        if end - x < max(3 * height, (1 - share) * room):
            break
    if end - x > height and sheet.chance(0.3):
        pen_stroke(sheet, x, baseline - height / 3, end - x)


def fill_figure(sheet: Sheet, x: float, baseline: float, room: float, height: float) -> None:
    ink = pick(sheet.rng, sheet.supplies.figures)
    sheet.write(ink, x + sheet.rng.uniform(0, 0.15) * room, baseline, height * sheet.rng.uniform(0.6, 1.1), 0.9 * room)


def signing_place(sheet: Sheet, area: Area, size: float) -> None:
    """Print a line, a box or neither, with captions in type of this `size` in and around it."""
    rng = sheet.rng
    x, y, width, height = area
    floor = y + height * rng.uniform(0.75, 1)
    match rng.integers(5):
        case 0 | 1 | 2:
            sheet.rule(x, floor, width)
        case 3:
            sheet.frame((x, y, width, floor - y))
    align = pick(rng, [0, 0.5, 1])
    if sheet.chance(0.8):
        sheet.print(pick(rng, CAPTIONS), x + align * width, floor + size * pick(rng, [1.2, 1.2, -0.4]), size, align)
    if sheet.chance(0.3):
        sheet.print(pick(rng, [name(rng), name(rng).upper()]), x + align * width, floor + 2.4 * size, size, align)
    if sheet.chance(0.25):
        sheet.print(f"For {name(rng)} Ltd", x + align * width, y + rng.uniform(0, 1) * size, size, align)
    if sheet.chance(0.08):
        stamp(sheet, x + width * rng.random(), y + height * rng.random(), height * rng.uniform(0.9, 1.8))


def ruling(sheet: Sheet, pitch: float) -> None:
    """Lined or squared paper."""
    sheet.rule_width, sheet.toner = max(1, sheet.rule_width // 2), sheet.rng.uniform(0.15, 0.7)
    for y in np.arange(sheet.rng.uniform(0, pitch), sheet.height, pitch):
        sheet.rule(0, y, sheet.width)
    for x in np.arange(0, sheet.width, pitch) if sheet.chance(0.4) else []:
        sheet.rule(x, 0, sheet.height, upright=True)
