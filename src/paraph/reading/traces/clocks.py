"""The ways in which programs write time. `Trace` then finds the unit of plain numbers, and mends them."""

import re
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np

from paraph.errors import Unreadable
from paraph.reading.traces.cells import Column
from paraph.signature import Floats

DAY = 86_400
CALENDARS = (
    (6.3e17, 6.7e17, 1e-7),  # .NET's ticks since the year 1
    (1.26e17, 1.58e17, 1e-7),  # Windows' ticks since 1601
    (36_526, 73_051, DAY),  # a spreadsheet's days since 1900
)
"""Clocks that are known by their reading between the years 2000 and 2100, and their unit in seconds."""
LONGEST = 600
"""Seconds. If a calendar would make the signature last longer, it is another clock that happens to read the same."""
_TIME_OF_DAY = re.compile(r"(?:(\d{1,2}):)?(\d{1,2}):(\d{1,2}(?:\.\d+)?)")


def stamps(columns: list[Column], stroke: Floats | None) -> Floats | None:
    """A column called time must hold one. Under other names, such as `datetime`, may stand a mere note of the day."""
    running = [column for column in columns if column.role in ("t", "clock") and column.runs().any()]
    if time := next((column for column in running if column.role == "t"), None):
        return _read(time, stroke)
    for column in sorted(running, key=lambda each: -each.runs()[-1]):
        with suppress(Unreadable):
            return _read(column, stroke)
    return None


def _read(column: Column, stroke: Floats | None) -> Floats:
    if isinstance(first := column.cells[0], str) and ":" in first:
        return np.array([_seconds(column, row) for row in range(len(column.cells))])
    times = column.numbers()
    for earliest, latest, unit in CALENDARS:
        if earliest <= times[0] <= latest and times.max() <= latest and (times.max() - times[0]) * unit < LONGEST:
            return (times - times[0]) * unit
    return times if stroke is None else _in_one_unit(times, stroke)


def _seconds(column: Column, row: int) -> float:
    text = str(column.cells[row]).replace(",", ".")
    if clock := _TIME_OF_DAY.fullmatch(text):
        hours, minutes, seconds = map(float, clock.groups("0"))
        return 3600 * hours + 60 * minutes + seconds
    try:
        moment = datetime.fromisoformat(text)
    except ValueError as error:
        raise column.fault(row, "which is no time. Write milliseconds, or 2026-01-31T09:30:00.125.") from error
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _in_one_unit(times: Floats, stroke: Floats) -> Floats:
    """Wacom's exporter adds the seconds within a stroke to a start in milliseconds."""
    steps, lifts = np.diff(times), np.diff(stroke) != 0
    if lifts.any() and not lifts.all() and 0 < np.median(steps[~lifts]) < np.median(steps[lifts]) / 10_000:
        starts = times[np.append(True, lifts)][np.append(0, lifts.cumsum())]
        return (starts - times[0]) / 1000 + (times - starts)
    return times
