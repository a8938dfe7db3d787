"""From named columns to a trace. A table's headings and the keys of JSON points mean the same."""

from statistics import median_low

import numpy as np

from paraph.reading.traces import clocks, contact
from paraph.reading.traces.cells import Column
from paraph.trace import Channels, Flags, Trace, parted

MARKERS = frozenset({0, -1, -999, -9999, 9999, 2**15 - 1, -(2**15), 2**16 - 1, 2**31 - 1, -(2**31), 2**32 - 1})
"""Programs write one of these as both x and y where the pen was lifted, or leave both blank."""
LEAP = 3
"""A marker lies this many of the pen's long steps from its neighbours. Nearer, it is a place like any other."""
_BLANKS = ("", "nan", "na", "null", "none")


def trace_of(columns: list[Column]) -> Trace:
    """A log of the pen, whose rows may also be hover, or markers of a lift."""
    placed = ~_markers(columns)
    if not placed.all():
        columns = [column.only(placed) for column in columns]
    channels = channels_of(columns)
    others = [column for column in columns if not column.role]
    kept, lifts = np.ones(len(channels["x"]), bool), np.cumsum(~placed)[placed]
    if pen := contact.pen_of(_known(columns), others, channels):
        kept, lifts = pen.kept, lifts + pen.lifts
    hover_is_told = np.count_nonzero(~kept) > 1
    if "stroke" not in channels and not hover_is_told and len(set(lifts[kept].tolist())) < 2:
        return Trace(**{name: values[kept] for name, values in channels.items()})  # pressure or time may show lifts
    channels = parted(channels, kept, lifts)
    if "pressure" in channels and not hover_is_told:
        channels = parted(channels, *contact.switched(contact.inked(channels["pressure"] > 0, channels)))
    return Trace(**channels)


def channels_of(columns: list[Column]) -> Channels:
    """A value from every row. Among the `columns` are x and y."""
    known, (x, y) = _known(columns), _axes(columns)
    channels = {"x": x.numbers(beside=y), "y": y.numbers(beside=x)}
    if "pressure" in known:
        channels["pressure"] = known["pressure"].numbers()
    if "stroke" in known:
        channels["stroke"] = known["stroke"].runs()
    elif "idx" in known and not np.diff(runs := known["idx"].runs()).all():  # Wacom's stroke, and no count of rows
        channels["stroke"] = runs
    if (times := clocks.stamps(columns, channels.get("stroke"))) is not None:
        channels["t"] = times
    return channels


def _known(columns: list[Column]) -> dict[str, Column]:
    """Of two with one role, the first counts."""
    return {column.role: column for column in reversed(columns) if column.role and not column.is_empty()}


def _axes(columns: list[Column]) -> list[Column]:
    return [next(column for column in columns if column.role == axis) for axis in "xy"]


def _markers(columns: list[Column]) -> Flags:
    """The rows that stand for a lift, and for no place."""
    x, y = _axes(columns)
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
            is_far = len(legs) and len(others) and median_low(legs) > LEAP * np.quantile(others, 0.9)
            if is_far and not (marker == 0 and _is_opening_dot(there, _known(columns))):
                found |= there
    return found


def _is_opening_dot(there: Flags, known: dict[str, Column]) -> bool:
    """Many programs count from the first point. If that is a dot, a lift follows, and no marker comes again."""
    end = int(there.argmin())
    if there[end:].any():
        return False
    if "stroke" in known:
        return bool(known["stroke"].cells[end - 1] != known["stroke"].cells[end])
    if "t" in known:
        steps = np.diff(known["t"].rough(range(len(there))))
        return bool(steps[end - 1] > contact.SEAM * np.median(steps))
    return True
