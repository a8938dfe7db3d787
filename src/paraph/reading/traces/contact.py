"""The columns that say when the pen touched: switches, buttons, events and pressure."""

import re
from collections import Counter
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paraph.errors import Unreadable
from paraph.reading.traces.cells import Column
from paraph.signature import Floats
from paraph.trace import Channels, Flags, median

_EVENT = re.compile(
    r"(?:on|pointer|mouse|touch(?:es)?|pen|stylus|action|left|[\W_]){0,4}"
    r"(?:(?P<hover>hover.*|over|enter|out|leave)|(?P<down>down|start|began|begin|press(?:ed)?|contact|true)"
    r"|(?P<up>up|end(?:ed)?|release(?:d)?|cancel(?:l?ed)?|false)|(?P<move>moved?|drag(?:ged)?|stationary|rawupdate))"
)
_ANDROID = {"0": "down", "1": "up", "2": "move", "3": "up", "7": "hover", "9": "hover", "10": "hover"}
_WACOM = {"1": "down", "3": "up"}
_SWITCH = {"0", "1", "false", "true"}
SEAM, BRIDGED = 2, 0.4
"""Hover is recorded if it bridges this share of the lifts, with no more than so many usual steps."""


class Pen(NamedTuple):
    kept: Flags
    """The rows that belong to a stroke."""
    lifts: NDArray[np.int64]
    """For each row, a count that rises from one stroke to the next."""


def switched(touching: Flags, *, landing: bool = False) -> Pen:
    """With `landing`, the last point before each touch opens the stroke."""
    return Pen(touching | np.append(touching[1:], False) if landing else touching, np.cumsum(~touching))


def pen_of(known: dict[str, Column], others: list[Column], channels: Channels) -> Pen | None:
    """Where strokes are marked, a column can only add to that: one that makes no sense is ignored."""
    if "stroke" in channels:
        with suppress(Unreadable):
            if (pen := _told(known, others, channels)) and pen.kept.any():
                return pen
        return None
    if (pen := _told(known, others, channels)) or "pressure" in known:
        return pen
    for column in others:
        values = set(column.words())
        is_height = column.title.lower() == "z" and not column.rough(range(len(column.cells))).all()
        if len(values) > 1 and (values <= _SWITCH or is_height):
            raise Unreadable(
                f"the column {column.title:.60} may say when the pen touched, and its name does not say how. "
                "Call it pressure, pen_down or pen_up, or remove it."
            )
    return None


def inked(touching: Flags, channels: Channels) -> Flags:
    """The rows of marked strokes that are no hover, where `touching` may also miss a light hand.

    Hover lies around a stroke, never within it, and a device that records it is not silent between strokes.
    """
    stroke = channels["stroke"]
    lifts = np.diff(stroke) != 0
    if touching.all() or not touching.any():
        return np.ones_like(touching)
    after = np.cumsum(touching)
    around = np.concatenate([[np.nan], stroke[touching], [np.nan]])
    ink = touching | (around[after] == around[after + 1])
    if lifts.any():
        steps = np.abs(np.diff(channels.get("t", channels["x"] + 1j * channels["y"])))
        seamless = steps <= SEAM * median(steps[steps > 0] if steps.any() else steps)
        hovers = (seamless & ~(ink[1:] & ink[:-1]))[lifts].mean() >= BRIDGED
    else:
        hovers = (ink == touching).all() and ink.mean() > 0.5
    lasting = (~(ink[1:] | ink[:-1] | lifts)).any()  # a lone point is only the pen landing or letting go
    return ink if hovers and lasting else np.ones_like(touching)


def _told(known: dict[str, Column], others: list[Column], channels: Channels) -> Pen | None:
    """By the first of the `known` columns that tells. One of the `others` may, if its words leave no doubt."""
    if "event" in known and len(set(words := known["event"].words())) > 1 and not _counts(known["event"]):
        return _played(known["event"], _from_codes(words))
    if "down" in known:
        return _states(known["down"])
    if "up" in known:
        return switched(~_states(known["up"]).kept)
    for role in ("buttons", "button"):
        # The DOM's `button` names the one that changed, and is -1 on a move.
        if role in known and (levels := _levels(known[role])).min() >= 0 and (touching := levels % 2 == 1).any():
            if "stroke" in channels and touching.mean() < 0.5:  # it may be the button on the barrel
                touching = inked(touching, channels)
            return switched(touching, landing=role == "button")
    for column in others:
        if len(values := set(words := column.words())) > 1 and values - _SWITCH and all(map(_EVENT.fullmatch, values)):
            return _played(column, words)
    return None


def _counts(column: Column) -> bool:
    return bool((np.diff(column.rough(range(len(column.cells)))) > 0).all())


def _levels(column: Column) -> Floats:
    words = column.words()
    return np.isin(words, ("1", "true")).astype(float) if set(words) <= _SWITCH else column.numbers()


def _states(column: Column) -> Pen:
    words = column.words()
    if words[0][:1].isalpha() and not set(words) <= _SWITCH:
        return _played(column, words)
    return switched(_levels(column) != 0)


def _from_codes(words: list[str]) -> list[str]:
    """Android's are known by their many moves, and any three by their order: down, moves, up."""
    counts = Counter(words)
    if counts.keys() <= _WACOM.keys():
        return [_WACOM[word] for word in words]
    if counts.keys() <= _ANDROID.keys() and counts["2"] > max(counts["0"], counts["1"]) and counts["0"]:
        return [_ANDROID[word] for word in words]
    down, up = words[0], words[-1]
    in_order = all((before == up) == (word == down) for before, word in pairwise(words))
    if len(counts) == 3 and down != up and in_order and all(map(str.isdigit, counts)):
        return [{down: "down", up: "up"}.get(word, "move") for word in words]
    return words


def _played(column: Column, words: list[str]) -> Pen:
    """Without moves, down and up are states. With them they are the ends of a stroke, and moves outside it hover."""
    kinds = {}
    for word in dict.fromkeys(words):
        if not (found := _EVENT.fullmatch(word)):
            cause = "which is no known state of the pen. Write down, move or up, or remove the column."
            raise column.fault(words.index(word), cause)
        kinds[word] = str(found.lastgroup)
    events = [kinds[word] for word in words]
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
