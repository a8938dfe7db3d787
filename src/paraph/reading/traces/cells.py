"""One named column of a table or of JSON points: what its name means, and its cells as numbers."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress, pairwise
from typing import Any, Self

import numpy as np

from paraph.errors import Unreadable
from paraph.reading.traces.values import at_once, number
from paraph.signature import Floats
from paraph.trace import MAX_VALUE, Flags

_PLACE = "(?:spline|sensor|pen|pos(?:ition)?|coord(?:inate)?|client|page|offset)?"
_LENGTH = "(?:mm|cm|px|m|in)?"
_ROLES = {
    role: re.compile(pattern)
    for role, pattern in {
        "x": f"{_PLACE}x{_PLACE}{_LENGTH}",
        "y": f"{_PLACE}y{_PLACE}{_LENGTH}",
        "t": "(?:sensor)?(?:t|time|timestamp)(?:[mun]?s|sec|seconds|millis)?|ms|seconds",
        "clock": "(?:event|date|elapsed|pk)time(?:ms)?|elapsed(?:ms)?|timecount|millis(?:econds)?|ticks",
        "pressure": "(?:sensor|pen|tip|(?:pk)?normal)?(?:p|f|pressure|force)|pressurefactor",
        "stroke": "stroke(?:id|index|idx|no|number)?",
        "idx": "idx",
        "event": "event(?:type)?|action(?:masked)?",
        "down": "(?:is)?(?:pen)?(?:down|(?:in)?contact|touch|pressed)|isdrawing|pen(?:state|status)?|sw|tip(?:switch)?",
        "up": "(?:is)?penup|hover",
        "buttons": "(?:pk)?buttons",
        "button": "button(?:status)?",
        "aside": ".*(?:tilt|twist|azimuth|altitude|predicted|coalesced|primary|trusted|segment|pointerid).*",
    }.items()
}
_GROUPED_OR_FRACTION = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(
    rf"(?m)^(?!{_GROUPED_OR_FRACTION.pattern}$)"
    r"-?[1-9]\d{0,2}([.,'’]|[^\S\n])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?$"
)
MAX_TITLE = 60
MAX_COLUMNS = 64
"""Missing cells are filled in only up to this width, which bounds the memory that a small file can ask for."""


def role_of(title: str) -> str | None:
    """What a column of this name holds, whatever its case, punctuation and unit."""
    return _role_of(title[:MAX_TITLE])


@lru_cache(1024)
def _role_of(title: str) -> str | None:
    word = re.sub(r"\(.*?\)|\[.*?\]|[^a-z0-9]", "", title.lower())
    return next((role for role, pattern in _ROLES.items() if pattern.fullmatch(word)), None)


@dataclass(frozen=True)
class Column:
    title: str
    """As the file has it."""
    cells: Sequence[Any]
    """Text from a table; anything from JSON."""
    place: Callable[[int], str]
    """Where the file has a row, such as "on line 7"."""

    @property
    def role(self) -> str | None:
        return role_of(self.title)

    def words(self) -> list[str]:
        """The cells as plain text, so that `True`, `true`, `1` and `1.0` need no more than two spellings."""
        return [str(cell).lower().removesuffix(".0") for cell in self.cells]

    def is_empty(self) -> bool:
        return all(cell in ("", None) for cell in self.cells)

    def only(self, kept: Flags) -> Self:
        rows = np.flatnonzero(kept).tolist()
        return replace(self, cells=list(compress(self.cells, kept)), place=lambda row: self.place(rows[row]))

    def name(self, row: int) -> str:
        return f"{self.title[:MAX_TITLE]} {self.place(row)}"

    def fault(self, row: int, cause: str) -> Unreadable:
        return Unreadable(f"{self.name(row)} is {self.cells[row]!r:.40}, {cause}")

    def runs(self) -> Floats:
        """A number that rises wherever the cell changes: any label will do for a stroke."""
        return np.cumsum([False, *(a != b for a, b in pairwise(self.cells))], dtype=float)

    def numbers(self, beside: Column | None = None) -> Floats:
        """`beside` is the other axis, which helps to tell thousands from fractions."""
        cells = self._decimals(beside) if _is_text(self.cells) else self.cells
        if (array := at_once(cells)) is not None and array.ndim == 1:
            return array
        return np.array([number(cell, self.name(row)) for row, cell in enumerate(cells)])

    def rough(self, rows: Iterable[int]) -> Floats:
        """The numbers in these rows, unchecked: NaN where there is none."""
        return np.array([_rough(self.cells[row]) for row in rows])

    def _decimals(self, beside: Column | None) -> Sequence[str]:
        """A comma is the decimal mark in a column that has no point."""
        text = "\n".join(self.cells)  # one search of it is much faster than one for each cell
        if _is_whole(text):
            return self.cells
        if grouped := _GROUPED.search(text):
            row = min(text.count("\n", 0, grouped.start()), len(self.cells) - 1)
            raise self.fault(row, "with its digits in groups. Save it without grouping.")
        mark = "." if "." in text else ","
        marked = [row for row, cell in enumerate(self.cells) if mark in cell]
        # Thousands show themselves: always three digits after the mark, among whole numbers that have none.
        if marked and all(_GROUPED_OR_FRACTION.fullmatch(self.cells[row]) for row in marked):
            beside_whole = beside and _is_whole("\n".join(map(str, beside.cells)))
            if beside_whole or len(marked) < len(self.cells):
                raise self.fault(marked[0], "which may be a fraction or not. Save it without grouping.")
        return self.cells if mark == "." else [cell.replace(",", ".") for cell in self.cells]


def _is_text(cells: Sequence[Any]) -> bool:
    return all(isinstance(cell, str) for cell in cells[:1]) and set(map(type, cells)) == {str}


def _is_whole(text: str) -> bool:
    return text.replace("\n", "").replace("-", "").isdigit()


def _rough(cell: object) -> float:
    try:
        value = float(str(cell).replace(",", "."))
    except ValueError:
        return math.nan
    return value if abs(value) < MAX_VALUE else math.nan
