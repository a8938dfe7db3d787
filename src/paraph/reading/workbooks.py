"""A workbook's cells as text. A number keeps the leading zeros that it shows, and a merged cell is in each row."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from defusedxml import ElementTree
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from paraph.errors import ParaphError, TooLarge, Unreadable

MAX_UNPACKED = 2**30
MAX_CELLS = 30_000_000
"""Calamine lays out the whole rectangle that a sheet's cells span, however few of them are filled."""

_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]+)(\d+)"([^>/]*)>')
_STYLE = re.compile(rb'\bs="(\d+)"')
_PADDED = re.compile(r"0[0 -]*0")

type Formats = dict[tuple[int, int], str]
"""By row and column, from 1."""


def sheets(path: Path) -> Iterator[tuple[str, Iterator[tuple[int, Sequence[str]]]]]:
    """The name and the numbered rows of each visible sheet."""
    try:
        formats = _formats(path) if zipfile.is_zipfile(path) else {}
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            for sheet in book.sheets_metadata:
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                    xlsx = sheet.name in formats
                    cells = book.get_sheet_by_name(sheet.name, load_merged_cells=xlsx)
                    rows = cells.to_python(skip_empty_area=False, preserve_errors=True)
                    merged = {start: bottom for start, (bottom, _) in cells.merged_cell_ranges} if xlsx else {}
                    yield sheet.name, _shown(rows, merged, formats.get(sheet.name, {}))
    except ParaphError, GeneratorExit, KeyboardInterrupt:
        raise
    except BaseException as error:  # a damaged file fails in zipfile, zlib, the XML parser or, by a panic, in Rust
        raise Unreadable("not a workbook, or a damaged or locked one. Save it again as xlsx or CSV.") from error


def _shown(
    rows: list[list[Any]], merged: dict[tuple[int, int], int], formats: Formats
) -> Iterator[tuple[int, Sequence[str]]]:
    """`merged` has the last row of each merged cell, by its first row and column. These count from 0."""
    above: dict[int, tuple[int, str]] = {}
    for index, row in enumerate(rows):
        cells = [_text(cell, formats.get((index + 1, column))) for column, cell in enumerate(row, 1)]
        if any(cells):  # a row with nothing of its own only makes the one above taller
            for column, cell in enumerate(cells if merged else ()):
                if (index, column) in merged:
                    above[column] = merged[index, column], cell
                elif column in above and above[column][0] >= index:
                    cells[column] = above[column][1]
        yield index + 1, cells


def _text(cell: object, padding: str | None) -> str:
    if isinstance(cell, CellError):  # a lookup that failed is no empty cell
        return cell.value
    if not isinstance(cell, float):
        return str(cell)
    if not cell.is_integer():
        text = f"{Decimal(f'{cell:.15g}'):f}"  # a spreadsheet's own precision: no 0.30000000000000004
        return f"{text}0" if text[-4:-3] == "." else text  # 1.234 could be taken for thousands
    digits = str(int(cell))
    if padding and cell >= 0 and len(digits) <= padding.count("0"):
        return padding.replace("0", "{}").format(*digits.zfill(padding.count("0")))
    return digits


def _formats(path: Path) -> dict[str, Formats]:
    """Each sheet's cells whose number format is a row of zeros, such as 000000. Calamine does not tell of formats."""
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise TooLarge(f"it unpacks to more than {MAX_UNPACKED // 2**20} MB. Save it as CSV.")

        def elements(name: str, where: str) -> list[Any]:
            return ElementTree.fromstring(archive.read(name)).findall(where) if name in archive.namelist() else []

        codes = {
            each.get("numFmtId"): re.sub(r'[\\"]', "", each.get("formatCode"))
            for each in elements("xl/styles.xml", "{*}numFmts/*")
        }
        styles = [codes.get(each.get("numFmtId"), "") for each in elements("xl/styles.xml", "{*}cellXfs/*")]
        padded = {index: code for index, code in enumerate(styles) if _PADDED.fullmatch(code)}
        parts = {each.get("Id"): each.get("Target") for each in elements("xl/_rels/workbook.xml.rels", "*")}
        found = {}
        for sheet in elements("xl/workbook.xml", "{*}sheets/*"):
            part = parts[next(value for name, value in sheet.items() if name.endswith("}id"))]
            found[sheet.get("name")] = _styled(archive.read(part[1:] if part[0] == "/" else f"xl/{part}"), padded)
        return found


def _styled(sheet: bytes, padded: dict[int, str]) -> Formats:
    formats, height, width = {}, 0, 0
    for cell in _CELL.finditer(sheet):
        row = int(cell[2])
        column = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(cell[1])))
        height, width = max(height, row), max(width, column)
        if padded and (style := _STYLE.search(cell[0])) and int(style[1]) in padded:
            formats[row, column] = padded[int(style[1])]
    if height * width > MAX_CELLS:
        raise TooLarge(f"a sheet spans more than {MAX_CELLS:,} cells. Remove the stray ones, or save it as CSV.")
    return formats
