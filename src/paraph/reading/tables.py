"""Tables of named columns, as CSV or xlsx, the way spreadsheets save them."""

import csv
import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from paraph.errors import Unreadable, WrongCall, naming
from paraph.files import PathLike

TITLE_ROWS = 30
"""The header may stand under this many rows."""
SEPARATORS = ",;\t|"
MAX_LINE = 2**20
END = "\0end\0"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

type Rows = Iterator[tuple[int, Sequence[str]]]


class Cells(dict[str, str]):
    """A row's cells, by their columns' names."""

    after_comma: dict[str, tuple[str, str]]
    """Where commas separate: the next column and its cell, which may be the rest of one that lacks its quotes."""


def read_table(
    path: PathLike,
    required: Collection[str],
    optional: Collection[str] = (),
    encoding: str | None = None,
    note: Callable[[str], None] = lambda _: None,
) -> Iterator[tuple[int, Cells]]:
    """Each row's number, as a spreadsheet shows it, and its cells in the columns that were named (in lower case).

    Other columns, empty rows and titles above the header are passed over, and `note` is told of any column or sheet
    that may have been meant. An optional column that the table lacks is in no row. A CSV file is Unicode, unless
    `encoding` says otherwise.
    """
    with naming(str(path)):
        try:
            with Path(path).open("rb") as file:
                opening = file.read(4)
            if workbook := opening in WORKBOOKS:
                from paraph.reading.workbooks import sheets

                readings = sheets(Path(path))
            else:
                encoding = encoding or json.detect_encoding(opening)
                readings = ((separator, _lines(Path(path), encoding, separator)) for separator in SEPARATORS)
            headed = ((way, header, rows) for way, rows in readings if (header := _header(rows, required)))
            for way, header, rows in headed:
                for name in sorted({*optional} - {*map(_name, header)}):
                    if alike := [cell for cell in header if name in re.split(r"[\W_]", cell.lower())]:
                        note(f"The column {alike[0]!r} was passed over. If it is meant, call it {name}.")
                yield from _named(rows, header, {*required, *optional}, commas=way == "," and not workbook)
                for sheet, _, _ in headed if workbook else ():
                    note(f"The sheet {sheet!r} was passed over: only {way!r} was read. Save it as a table of its own.")
                return
        except OSError as error:
            raise Unreadable(f"cannot be opened ({error.strerror}). Check the path.") from error
        raise Unreadable(
            f"no row names the columns. Save it as CSV or xlsx, under a header with {', '.join(required)}."
        )


def _header(rows: Rows, required: Collection[str]) -> Sequence[str] | None:
    return next((cells for _, cells in islice(rows, TITLE_ROWS) if {*required} <= {*map(_name, cells)}), None)


def _name(cell: str) -> str:
    return cell.strip("\ufeff\u200b#* \t\r\n\xa0").lower()


def _named(rows: Rows, header: Sequence[str], wanted: set[str], commas: bool) -> Iterator[tuple[int, Cells]]:
    names = list(map(_name, header))
    if twice := [name for name in wanted if names.count(name) > 1]:
        raise Unreadable(f"two columns are called {min(twice)}. Remove or rename one.")
    places = {name: place for place, name in enumerate(names) if name in wanted}
    for number, cells in rows:
        if cells == header or not any(cell.strip(" \t\xa0\x1a") for cell in cells):
            continue
        if any(map(str.strip, cells[len(header) :])):
            raise Unreadable(f"row {number} has more cells than the header. Put quotes around a cell with a comma.")
        row = Cells({name: cells[place].strip() if place < len(cells) else "" for name, place in places.items()})
        if any("\ufffd" in cell for cell in row.values()):
            raise Unreadable(f"row {number} is not UTF-8. Save it as CSV UTF-8, or give its encoding, such as cp1252.")
        row.after_comma = dict(zip(names, zip(names[1:], cells[1:], strict=False), strict=False)) if commas else {}
        yield number, row


def _lines(path: Path, encoding: str, separator: str) -> Rows:
    try:
        file = path.open(encoding=encoding, errors="replace", newline="")
    except LookupError:
        raise WrongCall(f"there is no encoding {encoding!r}. Excel on Windows often writes cp1252.") from None
    with file:
        # The line that is added shows a quote that is never closed, which would swallow every row after it.
        lines, number = chain(iter(lambda: file.readline(MAX_LINE), ""), [END]), 0
        try:
            for number, cells in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
                if cells == [END]:
                    return
                if cells and cells[-1].endswith(END):
                    raise Unreadable(f"row {number} opens a quote that is never closed. Close it or remove it.")
                yield number, cells
        except (csv.Error, UnicodeError) as error:
            raise Unreadable(f"row {number + 1} is damaged ({error}). Save the table again as CSV.") from error
