"""CSV and TSV with named columns, in any order and case, as Wacom's tools and people's own scripts write them."""

import csv
from typing import NamedTuple

from paraph.errors import Unreadable
from paraph.reading.traces.cells import MAX_COLUMNS, Column, role_of
from paraph.reading.traces.columns import trace_of
from paraph.reading.traces.values import OPENING_BYTES, damaged, lines_of
from paraph.trace import Trace, limit_points

TITLE_LINES = 30
"""The header may stand under this many lines."""
SEPARATORS = "\t;,| "


class Header(NamedTuple):
    line: int
    separator: str
    titles: list[str]


def find_header(text: str) -> Header | None:
    for index, line in enumerate(text[:OPENING_BYTES].splitlines()[:TITLE_LINES]):
        for separator in SEPARATORS:
            titles = _cells(line.lstrip("# "), separator)
            if set(map(role_of, titles)) >= {"x", "y"}:
                while not titles[-1]:
                    titles.pop()
                return Header(index, separator, titles)
    return None


def read(text: str) -> Trace:
    header = find_header(text)
    assert header
    for role in ("x", "y", "t", "pressure", "stroke"):
        if len(twins := [title for title in header.titles if role_of(title) == role]) > 1:
            raise Unreadable(
                f"line {header.line + 1} names two columns for {role}: {twins[0]:.60} and {twins[1]:.60}. "
                "Remove or rename one."
            )
    rows = _rows(lines_of(text), header)
    limit_points(len(rows))
    if not rows:
        return Trace([], [])
    lines = list(rows)
    columns = zip(header.titles, zip(*rows.values(), strict=False), strict=False)
    return trace_of([Column(title, cells, lambda row: f"on line {lines[row]}") for title, cells in columns])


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
    rows, width = {}, len(header.titles)
    for index, line in enumerate(lines[header.line + 1 :], header.line + 2):
        cells = _cells(line, header.separator)
        units = index == header.line + 2 and not any(map(str.isdigit, line))
        if not any(cells) or line.startswith("# ") or units:
            continue
        if len(cells) == 2 < width <= MAX_COLUMNS and cells[0] == cells[1]:  # a lift's marker, such as -1,-1
            cells += [""] * (width - 2)
        if len(cells) < width or any(cells[width:]):
            raise damaged(f"line {index} has {len(cells)} values for {width} columns")
        rows[index] = cells
    return rows
