"""What a batch is asked to judge, and the tables that list it."""

import io
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import BinaryIO

from paraph.amounts import amount_of, as_one
from paraph.errors import ParaphError, Unreadable, WrongCall, naming
from paraph.reading import read_bytes
from paraph.reading.tables import Cells, read_table

WHOSE = ("signer", "account", "references")
OPTIONAL = (*WHOSE, "id", "policy", "amount")


@dataclass(frozen=True, slots=True)
class Item:
    """One thing to judge. It holds no picture, so that many can wait at little cost."""

    id: str
    file: str
    """As the results and messages call it."""
    path: Path
    span: tuple[int, int] | None = None
    """The start and length of its picture, where that is only a part of the file."""
    signer: str = ""
    account: tuple[str, ...] = ()
    """What its account may be called in the registry. The first that is on file counts."""
    references: Path | None = None
    policy: str = ""
    amount: Decimal | str = ""
    """Text, if there is none or it cannot be read. Only a mandate minds that."""
    uncut_amount: Decimal | None = None
    """The amount with the next cell, if the two may be one sum that lacks its quotes."""
    sequence: str = ""
    repeat: int = 0
    """How many earlier items of its table or cash letter have the same file and id."""
    error: ParaphError | None = None
    """Why it cannot be judged, if that is plain from its entry."""

    def read(self) -> BinaryIO:
        if self.span is None:
            return named(self.file, contents(self.path, self.file))
        with self.path.open("rb") as file:
            file.seek(self.span[0])
            return named(self.file, file.read(self.span[1]))


def contents(path: Path, name: str) -> bytes:
    with naming(name):
        if not path.is_file():  # a pipe would hold up the whole run
            raise Unreadable("there is no such file. Check the path, which starts from the table's folder.")
        return read_bytes(path)


def named(name: str, data: bytes) -> BinaryIO:
    """A file that can be sent to a worker, and that messages call `name`."""
    file = io.BytesIO(data)
    file.name = name
    return file


class Table:
    """Iterating gives an item for each row."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self._path, self._encoding = path, encoding
        self.notes: list[str] = []
        """Once it has been read: the columns and sheets that were passed over, and may have been meant."""

    def __iter__(self) -> Iterator[Item]:
        folder, notes = self._path.parent, list[str]()
        rows = read_table(self._path, ["file"], OPTIONAL, self._encoding, notes.append)
        for count, (number, row) in enumerate(rows, 1):
            if not row.keys() & WHOSE:
                remedy = "Add signer, account or references."
                raise Unreadable(f"{self._path}: no column says whose the signatures are. {remedy}")
            account, references, fault = row.get("account"), row.get("references"), _fault(row)
            amount: Decimal | str = row.get("amount", "")
            with suppress(WrongCall):
                amount = amount_of(amount)
            yield Item(
                id=row.get("id", str(count)),
                file=row["file"],
                path=_located(folder, row["file"]),
                signer=row.get("signer", ""),
                account=(account,) if account else (),
                references=_located(folder, references) if references else None,
                policy=row.get("policy", ""),
                amount=amount,
                uncut_amount=_uncut_amount(row),
                error=WrongCall(f"Row {number} {fault}") if fault else None,
            )
        self.notes = notes


def _fault(row: Cells) -> str | None:
    if not row["file"]:
        return "names no file. Fill it in."
    if not any(map(row.get, WHOSE)) or (row.get("signer") and row.get("references")):
        return "must say whose signature it is: by a signer or by references, not both."
    return None


def _uncut_amount(row: Cells) -> Decimal | None:
    column, rest = row.after_comma.get("amount", ("", ""))
    return as_one(row["amount"], rest) if rest and column not in WHOSE else None


def with_repeats(items: Iterable[Item]) -> Iterator[Item]:
    """Counts the rows that list a file again under its id: in a temporary database, so that memory stays flat."""
    count = "INSERT INTO rows VALUES (?, 0) ON CONFLICT DO UPDATE SET earlier = earlier + 1 RETURNING earlier"
    with closing(sqlite3.connect("")) as db:
        db.execute("CREATE TABLE rows (name PRIMARY KEY, earlier) WITHOUT ROWID")
        for item in items:
            earlier = 0
            if not (item.references or item.error):
                with suppress(ValueError):  # no path at all, as reading it will say
                    (earlier,) = db.execute(count, [ascii((item.id, os.path.realpath(item.path)))]).fetchone()
            yield replace(item, repeat=earlier) if earlier else item


def _located(folder: Path, written: str) -> Path:
    """A table from Windows separates folders with backslashes."""
    path = folder / written
    return folder / written.replace("\\", "/") if "\\" in written and not path.exists() else path
