"""The columns without names that the SVC2004 and SigComp competitions published."""

import re
from functools import partial

import numpy as np

from paraph.errors import Unreadable
from paraph.reading.traces.values import at_once, damaged, lines_of, number
from paraph.signature import Floats
from paraph.trace import Trace, limit_points

HWR_RATE = 200
_HEADER = r"(?:\S+[ \t]+)?(?P<count>[0-9]{1,12})[ \t]*[\r\n]\s*+"
_ROW = r"-?[0-9][0-9.]*+(?:[ \t]+[^\s,;]++){2,6}[ \t]*(?:[\r\n]|$)"
OPENING = re.compile(rf"\s*+(?:0$|(?:{_HEADER})?(?={_ROW}))")


def read(text: str) -> Trace:
    opening = OPENING.match(text)
    assert opening
    promised = int(opening["count"] or 0)
    limit_points(promised)
    if opening.end() == len(text):
        return Trace([], [])
    rows = _rows(lines_of(text[opening.end() :]), first=text.count("\n", 0, opening.end()) + 1)
    if len(rows) < promised:
        raise damaged(f"it ends after {len(rows)} of the {promised} points that its first line promises")
    if rows.shape[1] in (4, 7) and rows[:, 3].max() < 8:
        return _svc(rows)
    if rows.shape[1] in (3, 5) and not _rises(rows[:, 2]):
        return _hwr(rows)
    raise Unreadable("its columns have no names, and are not SVC2004's or .hwr's. Add a first line such as: x y time")


def _rows(lines: list[str], first: int) -> Floats:
    if (rows := at_once(lines, partial(np.loadtxt, ndmin=2, comments=None))) is not None:
        return rows
    cells = {index: line.split() for index, line in enumerate(lines, first) if line.strip()}
    for index, row in cells.items():
        if len(row) != len(cells[first]):
            raise damaged(f"line {index} has {len(row)} values, and line {first} has {len(cells[first])}")
    return np.array([[number(cell, f"a value on line {index}") for cell in row] for index, row in cells.items()])


def _rises(values: Floats) -> bool:
    """As time does, and pressure does not."""
    return len(values) > 20 and bool(np.mean(values[1:] > values[:-1]) > 0.9)


def _svc(rows: Floats) -> Trace:
    """x, y (up), time, button, and in Task 2 azimuth, altitude, pressure. An even button opens a stroke."""
    pressure = rows[:, 6] if rows.shape[1] == 7 else None
    return Trace(rows[:, 0], -rows[:, 1], rows[:, 2], pressure, np.cumsum(rows[:, 3] % 2 == 0))


def _hwr(rows: Floats) -> Trace:
    """x, y (up), pressure, and in 2009 azimuth, altitude. Rows without pressure are hover."""
    rows = rows[rows[:, :2].any(axis=1) | (rows[:, 2] >= 0)]  # `0 0 -4 0 0` is a marker, not a position
    return Trace(rows[:, 0], -rows[:, 1], np.arange(len(rows)) / HWR_RATE, rows[:, 2])
