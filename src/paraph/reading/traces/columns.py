"""From named columns to a trace. A table's headings and the keys of JSON points mean the same."""

from statistics import median_low

import numpy as np

from paraph.reading.traces import clocks, contact
from paraph.reading.traces.cells import Column
from paraph.trace import Flags, Trace, parted

MARKERS = frozenset({0, -1, -999, -9999, 9999, 2**15 - 1, -(2**15), 2**16 - 1, 2**31 - 1, -(2**31), 2**32 - 1})
"""Programs write one of these as both x and y where the pen was lifted, or leave both blank."""
LEAP = 3
"""A marker lies this many of the pen's long steps from its neighbours. Nearer, it is a place like any other."""
_BLANKS = ("", "nan", "na", "null", "none")


def trace_of(columns: list[Column]) -> Trace:
    """Among the `columns` are x and y. Of two with one role, the first counts."""
    x, y = (next(column for column in columns if column.role == axis) for axis in "xy")
    placed = ~_markers(x, y)
    if not placed.all():
        x, y, *columns = (column.only(placed) for column in (x, y, *columns))
    filled = [column for column in columns if not column.is_empty()]
    known = {column.role: column for column in reversed(filled) if column.role}
    channels = {"x": x.numbers(beside=y), "y": y.numbers(beside=x)}
    if "pressure" in known:
        channels["pressure"] = known["pressure"].numbers()
    if "stroke" in known:
        channels["stroke"] = known["stroke"].runs()
    elif "idx" in known and not np.diff(known["idx"].numbers()).all():  # Wacom's stroke number, and no count of rows
        channels["stroke"] = known["idx"].runs()
    if clock := known.get("t", known.get("clock")):
        channels["t"] = clocks.stamps(clock, channels.get("stroke"))
    kept, lifts = np.ones(len(x.cells), bool), np.cumsum(~placed)[placed]
    if pen := contact.pen_of(known, [column for column in filled if not column.role]):
        kept, lifts = pen.kept, lifts + pen.lifts
    if len(set(lifts[kept].tolist())) > 1:
        return Trace(**parted(channels, kept, lifts))
    return Trace(**{name: values[kept] for name, values in channels.items()})  # gaps in time may yet show lifts


def _markers(x: Column, y: Column) -> Flags:
    """The rows that stand for a lift, and for no place."""
    found = np.zeros(len(x.cells), bool)
    if not (twins := [row for row, (a, b) in enumerate(zip(x.cells, y.cells, strict=True)) if a == b]):
        return found
    found[twins] = [str(x.cells[row]).lower() in _BLANKS for row in twins]
    if suspects := MARKERS.intersection(x.rough(twins).tolist()):
        rows = range(len(found))
        path = x.rough(rows) + 1j * y.rough(rows)
        steps = np.abs(np.diff(path))
        for marker in suspects:
            there = path == complex(marker, marker)
            legs = steps[(there[1:] != there[:-1]) & (steps > 0)]
            others = steps[~(there[1:] | there[:-1]) & (steps > 0)]
            if len(legs) and len(others) and median_low(legs) > LEAP * np.quantile(others, 0.9):
                found |= there
    return found
