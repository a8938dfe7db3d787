"""Image cash letters (ANSI X9.37 and X9.100-187), in ASCII or EBCDIC, read one record at a time."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Literal, NamedTuple

from paraph.batch.items import Item
from paraph.errors import NoSignature, Unreadable, WrongCall, naming

CODECS = {"01".encode(codec): codec for codec in ("latin-1", "cp037")}
"""By how the first record begins."""
OPENING_BYTES = 24
"""Enough to tell a cash letter from a table."""
TEXT_BYTES = 128
"""The fields that are read lie within this much of a record."""

CHEQUE, IMAGE_VIEW, IMAGE, FILE_END = "25", "50", "52", "99"
OTHER_ITEMS = {"31", "61", "62"}
"""Returns and credits. The images that follow one are its own."""
ENDS_AN_ITEM = {CHEQUE, *OTHER_ITEMS, "10", "20", "70", "90", FILE_END}
FRONT = "0"
BEFORE_LAST_SLASH = r"([^/]+)/[^/]*$|^([^/]+)$"
SERIAL_DIGITS = 6
"""The most that follow an account in the usual On-Us field."""


@dataclass(frozen=True)
class Accounts:
    """How a cheque's magnetic line names its account in the registry. Banks differ."""

    on_us: str | None = None
    """A pattern whose group finds the account in the On-Us field: by default, what stands before the last `/`."""
    names: Sequence[str] = ("{routing}/{account}", "{account}", "{digits}")
    """Its possible ids, in order. `digits` is the account without dashes."""

    def __post_init__(self) -> None:
        try:
            re.compile(self.on_us or "")
        except re.PatternError as error:
            raise WrongCall(f"The On-Us pattern is no regular expression ({error}).") from None
        for name in self.names:
            if not re.fullmatch(r"([^{}]|\{(routing|account|digits)\})+", name):
                raise WrongCall(
                    f"An account's name is made of text, {{routing}}, {{account}} and {{digits}}: {name!r}."
                )

    def of(self, routing: str, on_us: str) -> tuple[str, ...]:
        """Nothing, if the account is missing or the sorter could not read all that names it.

        Raises `Unreadable` if no pattern was given and another number in the field may be the account.
        """
        line, pattern = on_us.replace(" ", ""), self.on_us or BEFORE_LAST_SLASH
        if not self.on_us and _is_ambiguous(line):
            raise Unreadable(
                f"several numbers in the On-Us field {on_us!r} may be the account. Say which with --on-us."
            )
        found = re.search(pattern, line.replace("*", "0"))  # or else a pattern might take half of an account
        account = line[slice(*found.span(found.lastindex or 0))] if found else ""
        # Without its routing number, the account's mandate would be missed and a lone signer found in its place.
        unrouted = not routing.isdecimal() and any("{routing}" in name for name in self.names)
        if not account or "*" in account or unrouted:
            return ()
        parts = {"routing": routing, "account": account, "digits": account.replace("-", "")}
        return tuple(dict.fromkeys(name.format_map(parts) for name in self.names))


def _is_ambiguous(line: str) -> bool:
    """A serial or branch number may stand on either side of the account, and only its length tells it apart."""
    *closed, after = map(len, line.replace("-", "").split("/"))
    account = closed.pop() if closed else 0
    return account > 0 and (account <= max(closed, default=0) or after > max(account, SERIAL_DIGITS))


class Record(NamedTuple):
    number: int
    start: int
    length: int
    text: str

    def field(self, first: int, last: int) -> str:
        """Positions count from 1, as in the standard."""
        return self.text[first - 1 : last].strip()


def is_cash_letter(opening: bytes) -> bool:
    """Whether a file's first bytes are a file header, with or without its length before it."""
    return (b"\0\0" in (opening[:2], opening[2:4]) and opening[4:6] in CODECS) or _lacks_lengths(opening)


def _lacks_lengths(opening: bytes) -> bool:
    """Whether it begins with the header's own fields: type, level, test or production, and two routing numbers."""
    return any(re.match("01[0-9]{2}[TP][0-9]{18}", opening.decode(codec)) for codec in CODECS.values())


class CashLetter:
    """Iterating gives an item for each cheque. A file that is cut short or out of step raises `Unreadable`."""

    def __init__(self, path: Path, accounts: Accounts) -> None:
        self._path, self._accounts = path, accounts
        self.notes: list[str] = []
        """Once it has been read: what it holds besides cheques, and where its totals disagree with it."""

    def __iter__(self) -> Iterator[Item]:
        with naming(str(self._path)), self._path.open("rb") as self._file:
            self._read_layout()
            cheque: Item | None = None
            side, count, others, total = FRONT, 0, 0, Decimal(0)
            for record in self._records():
                kind = record.field(1, 2)
                if cheque and kind in ENDS_AN_ITEM:
                    yield cheque if cheque.span or cheque.error else replace(cheque, error=_no_image(cheque))
                    cheque = None
                if kind == CHEQUE:
                    count, side = count + 1, FRONT
                    cheque = self._cheque(record, count)
                    total += cheque.amount if isinstance(cheque.amount, Decimal) else 0
                elif kind in OTHER_ITEMS:
                    others += 1
                elif kind == IMAGE_VIEW:
                    side = record.field(32, 32)
                elif kind == IMAGE and cheque and side == FRONT and not cheque.span:
                    cheque = self._with_image(cheque, record)
                elif kind == FILE_END:
                    self.notes = _notes(record, count, others, total)

    def _read_layout(self) -> None:
        opening = self._file.read(OPENING_BYTES)
        if _lacks_lengths(opening):
            raise Unreadable("the cash letter has no 4-byte length before each record. Ask for it with these lengths.")
        self._order: Literal["big", "little"] = "big" if opening[:2] == b"\0\0" else "little"
        self._codec = CODECS[opening[4:6]]

    def _records(self) -> Iterator[Record]:
        size, position, number = os.fstat(self._file.fileno()).st_size, 0, 0
        while True:
            self._file.seek(position)
            head, number = self._file.read(4 + TEXT_BYTES), number + 1
            length = int.from_bytes(head[:4], self._order)
            text, position = head[4 : 4 + length].decode(self._codec), position + 4 + length
            if position > size or not re.match("[0-9]{2}", text):
                raise Unreadable(f"the cash letter is cut short or damaged at record {number}. Ask for it again.")
            yield Record(number, position - length, length, text)
            if text.startswith(FILE_END):
                break
        self._file.seek(position)
        if is_cash_letter(self._file.read(OPENING_BYTES)):  # anything else is padding to a block's size
            raise Unreadable(f"a second file begins after record {number}. Give each one by itself.")

    def _cheque(self, record: Record, count: int) -> Item:
        routing, on_us = record.field(19, 27), record.field(28, 47)
        cents, sequence = record.field(48, 57), record.field(58, 72)
        cheque = Item(
            id=sequence or str(count),
            file=f"{self._path.name}#{count}",
            path=self._path,
            amount=Decimal(cents).scaleb(-2) if cents.isdecimal() else cents,
            sequence=sequence,
        )
        try:
            with naming(cheque.file):
                if names := self._accounts.of(routing, on_us):
                    return replace(cheque, account=names)
                raise Unreadable(f"no account can be read in {routing!r} and {on_us!r}. Check it by hand.")
        except Unreadable as error:
            return replace(cheque, error=error)

    def _with_image(self, cheque: Item, record: Record) -> Item:
        """From position 102 come a key, a digital signature and the image, each behind its length."""
        position = record.start + 101
        for digits in (4, 5, 7):
            self._file.seek(position)
            length = self._file.read(digits).decode(self._codec).strip() or "0"
            if not length.isdecimal() or position + digits + int(length) > record.start + record.length:
                damaged = Unreadable(
                    f"{cheque.file}: its image, in record {record.number}, is damaged. Ask for it again."
                )
                return replace(cheque, error=cheque.error or damaged)
            position += digits + int(length)
        if not int(length):
            return cheque
        # A sound view makes up for a damaged one before it, but not for an account that cannot be read.
        error = None if cheque.account else cheque.error
        return replace(cheque, span=(position - int(length), int(length)), error=error)


def _no_image(cheque: Item) -> NoSignature:
    return NoSignature(f"{cheque.file}: the cash letter holds no image of its front. Ask for one.")


def _notes(end: Record, cheques: int, others: int, total: Decimal) -> list[str]:
    found = {"records": (end.field(9, 16), end.number)}
    if others:  # banks differ in whether their totals include these
        notes = [f"Returns and credits are not cleared. Passed over: {others:,}."]
    else:
        notes, found = (
            [],
            found | {"items": (end.field(17, 24), cheques), "cents": (end.field(25, 40), int(100 * total))},
        )
    return notes + [
        f"The cash letter's last record counts {int(stated):,} {what}, but it holds {held:,}."
        for what, (stated, held) in found.items()
        if stated.isdecimal() and int(stated) != held
    ]
