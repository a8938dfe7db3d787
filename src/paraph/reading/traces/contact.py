"""The columns that say when the pen touched: switches, buttons and events."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paraph.errors import Unreadable
from paraph.reading.traces.cells import Column
from paraph.signature import Floats
from paraph.trace import Flags

_EVENT = re.compile(
    r"(?:on|pointer|mouse|touch(?:es)?|pen|stylus|action|left|[\W_]){0,4}"
    r"(?:(?P<hover>hover.*|over|enter|out|leave)|(?P<down>down|start|began|begin|press(?:ed)?|contact|true)"
    r"|(?P<up>up|end(?:ed)?|release(?:d)?|cancel(?:l?ed)?|false)|(?P<move>moved?|drag(?:ged)?|stationary|rawupdate))"
)
_ANDROID = {"0": "down", "1": "up", "2": "move", "3": "up", "7": "hover", "9": "hover", "10": "hover"}
_WACOM = {"1": "down", "3": "up"}
_SWITCH = {"0", "1", "false", "true"}


class Pen(NamedTuple):
    kept: Flags
    """The rows that belong to a stroke."""
    lifts: NDArray[np.int64]
    """For each row, a count that rises from one stroke to the next."""


def switched(touching: Flags, *, landing: bool = False) -> Pen:
    """With `landing`, the last point before each touch opens the stroke."""
    return Pen(touching | np.append(touching[1:], False) if landing else touching, np.cumsum(~touching))


def pen_of(known: dict[str, Column], others: list[Column]) -> Pen | None:
    """By the first of the `known` columns that tells. One of the `others` may, if its cells leave no doubt."""
    if "event" in known and len(set(words := known["event"].words())) > 1:
        return _played(_events(known["event"], _from_codes(words)))
    if "down" in known:
        return _states(known["down"])
    if "up" in known:
        return switched(~_states(known["up"]).kept)
    for role in ("buttons", "button"):
        if role in known and (touching := _levels(known[role]) % 2 == 1).any():
            return switched(touching, landing=role == "button")
    for column in others:
        values = set(words := column.words())
        if values <= _SWITCH or (
            column.title.lower() == "z" and not column.rough(range(len(words))).all()
        ):  # pressure or height
            if len(values) > 1 and "pressure" not in known:
                raise Unreadable(
                    f"the column {column.title:.60} may say when the pen touched, and its name does not say how. "
                    "Call it pressure, pen_down or pen_up, or remove it."
                )
        elif len(values) > 1 and all(map(_EVENT.fullmatch, values)):
            return _played(_events(column, words))
    return None


def _levels(column: Column) -> Floats:
    words = column.words()
    return np.isin(words, ("1", "true")).astype(float) if set(words) <= _SWITCH else column.numbers()


def _states(column: Column) -> Pen:
    words = column.words()
    if words[0][:1].isalpha() and not set(words) <= _SWITCH:
        return _played(_events(column, words))
    return switched(_levels(column) != 0)


def _from_codes(words: list[str]) -> list[str]:
    """Android's are known by their many moves: other systems give 2 to the lift."""
    counts = Counter(words)
    if counts.keys() <= _WACOM.keys():
        return [_WACOM[word] for word in words]
    if counts.keys() <= _ANDROID.keys() and counts["2"] > max(counts["0"], counts["1"]) and counts["0"]:
        return [_ANDROID[word] for word in words]
    return words


def _events(column: Column, words: list[str]) -> list[str]:
    """Each row as down, move, up or hover."""
    kinds = {}
    for word in dict.fromkeys(words):
        if not (found := _EVENT.fullmatch(word)):
            cause = "which is no known state of the pen. Write down, move or up, or remove the column."
            raise column.fault(words.index(word), cause)
        kinds[word] = str(found.lastgroup)
    return [kinds[word] for word in words]


def _played(events: list[str]) -> Pen:
    """Without moves, down and up are states. With them they are the ends of a stroke, and moves outside it hover."""
    if "move" not in events:
        return switched(np.array(events) == "down")
    always = "down" not in events
    touching, count, kept, lifts = always, 0, [], []
    for event in events:
        if event == "down":
            touching, count = True, count + 1
        kept.append(touching and event != "hover")
        lifts.append(count)
        if event == "up":
            touching, count = always, count + 1
    return Pen(np.array(kept), np.array(lifts))
