"""CSV and TSV with named columns, in any order and case, as Wacom's tools and people's own scripts write them."""

import csv
import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from paraph.errors import Unreadable
from paraph.reading.traces.values import OPENING_BYTES, Channels, damaged, in_contact, lines_of, numbers
from paraph.signature import Floats
from paraph.trace import Trace, limit_points

TITLE_LINES = 30
"""The header may stand under this many lines."""
SEPARATORS = "\t;,| "

_PLACE = "(?:spline|sensor|pen|pos(?:ition)?|coord(?:inate)?|client|page|offset)?"
_LENGTH = "(?:mm|cm|px|m|in)?"
_COLUMNS = {
    name: re.compile(pattern)
    for name, pattern in {
        "x": f"{_PLACE}x{_PLACE}{_LENGTH}",
        "y": f"{_PLACE}y{_PLACE}{_LENGTH}",
        "t": "(?:sensor)?(?:t|time|timestamp)(?:[mun]?s|sec|seconds|millis)?|ms|seconds",
        "pressure": "(?:sensor|pen|tip)?(?:p|f|pressure|force)",
        "stroke": "stroke(?:id|index|idx|no|number)?",
        "idx": "idx",
        "down": "(?:is)?(?:pen)?(?:down|contact|touch)|pen(?:state|status)?",
        "up": "(?:is)?penup|hover",
        "button": "button(?:status)?",
        "event": "eventtype",
    }.items()
}
_STATES = {"true": "1", "false": "0"}
_GROUPED_OR_FRACTION = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(
    rf"(?m)^(?!{_GROUPED_OR_FRACTION.pattern}$)"
    r"-?[1-9]\d{0,2}([.,'’]|[^\S\n])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?$"
)


class Header(NamedTuple):
    line: int
    separator: str
    width: int
    columns: list[tuple[str, int]]
    """What each known column holds, and its position."""


def find_header(text: str) -> Header | None:
    for index, line in enumerate(text[:OPENING_BYTES].splitlines()[:TITLE_LINES]):
        for separator in SEPARATORS:
            cells = _cells(line.lstrip("# "), separator)
            words = [re.sub(r"\(.*?\)|\[.*?\]|[^a-z0-9]", "", cell[:60].lower()) for cell in cells]
            columns = [(name, i) for i, word in enumerate(words) for name, p in _COLUMNS.items() if p.fullmatch(word)]
            if dict(columns).keys() >= {"x", "y"}:
                while not cells[-1]:
                    cells.pop()
                return Header(index, separator, len(cells), columns)
    return None


def read(text: str) -> Trace:
    header = find_header(text)
    assert header
    rows = _rows(lines_of(text), header)
    limit_points(len(rows))
    columns: Channels = {}
    for name, position in header.columns:
        if name in columns:
            raise Unreadable(f"line {header.line + 1} names two columns for {name}. Remove or rename one.")
        cells = {line: row[position] for line, row in rows.items()}
        if name == "stroke" and any(cells.values()):  # any label will do
            columns[name] = np.cumsum([a != b for a, b in pairwise(["", *cells.values()])], dtype=float)
        elif name in ("x", "y"):
            other = dict(header.columns)["y" if name == "x" else "x"]
            whole = all(row[other].removeprefix("-").isdigit() for row in rows.values())
            columns[name] = _numbers(cells, name, beside_whole=whole)
        elif any(cells.values()):
            columns[name] = _numbers(cells, name)
    if "idx" in columns and not np.diff(columns["idx"]).all():  # Wacom's stroke number, and not a count of rows
        columns.setdefault("stroke", columns["idx"])
    if {"t", "stroke"} <= columns.keys() and rows:
        columns["t"] = _in_one_unit(columns["t"], columns["stroke"])
    channels = {name: values for name, values in columns.items() if name in ("x", "y", "t", "pressure", "stroke")}
    if "event" in columns:
        return in_contact(channels, columns["event"] != 3)
    if "down" in columns or "up" in columns:
        return in_contact(channels, columns["down"] != 0 if "down" in columns else columns["up"] == 0)
    if "button" in columns and (touching := columns["button"] % 2 == 1).any():
        return in_contact(channels, touching, landing=True)
    return Trace(**channels)


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)]
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:
        return [line]


def _rows(lines: list[str], header: Header) -> dict[int, list[str]]:
    """The cells of each line that has any, by its number."""
    rows = {}
    for index, line in enumerate(lines[header.line + 1 :], header.line + 2):
        cells = _cells(line, header.separator)
        units = index == header.line + 2 and not any(map(str.isdigit, line))
        if not any(cells) or line.startswith("# ") or units:
            continue
        if len(cells) < header.width or any(cells[header.width :]):
            raise damaged(f"line {index} has {len(cells)} values for {header.width} columns")
        rows[index] = cells
    return rows


def _numbers(cells: dict[int, str], name: str, *, beside_whole: bool = False) -> Floats:
    """A comma is the decimal mark in a column that has no point. `beside_whole`: the other axis has no fractions."""
    column = "\n".join(cells.values())  # one search of it is much faster than one for each cell
    if grouped := _GROUPED.search(column):
        line = list(cells)[column.count("\n", 0, grouped.start())]
        raise Unreadable(
            f"{name} on line {line} is {grouped[0]:.30}, with its digits in groups. Save it without grouping."
        )
    mark = "." if "." in column else ","
    marked = [line for line, cell in cells.items() if mark in cell]
    # Thousands show themselves: always three digits after the mark, among whole numbers that have none.
    among_whole = beside_whole or len(marked) < len(cells)
    if marked and among_whole and all(_GROUPED_OR_FRACTION.fullmatch(cells[line]) for line in marked):
        line, cell = marked[0], cells[marked[0]]
        raise Unreadable(f"{name} on line {line} is {cell}, which may be a fraction or not. Save it without grouping.")
    texts = [_STATES.get(cell.lower(), cell.replace(mark, ".")) for cell in cells.values()]
    return numbers(texts, (f"{name} on line {line}" for line in cells))


def _in_one_unit(times: Floats, stroke: Floats) -> Floats:
    """Wacom's exporter adds the seconds within a stroke to a start in milliseconds."""
    steps, lifts = np.diff(times), np.diff(stroke) != 0
    if lifts.any() and not lifts.all() and 0 < np.median(steps[~lifts]) < np.median(steps[lifts]) / 10_000:
        starts = times[np.append(True, lifts)][np.append(0, lifts.cumsum())]
        return (starts - times[0]) / 1000 + (times - starts)
    return times
