"""What the readers share: numbers whose faults are named by their place, and strokes joined into a trace."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from paraph.errors import Unreadable
from paraph.signature import Floats
from paraph.trace import MAX_POINTS, MAX_VALUE, Channels, Trace, limit_points

OPENING_BYTES = 8192
"""A format must show itself this early."""


def damaged(cause: str) -> Unreadable:
    return Unreadable(f"{cause}. Send the whole file again, or capture the signature anew.")


def number(value: object, place: str) -> float:
    """A finite number, from a number or its text."""
    try:
        if isinstance(value, str | int | float) and abs(result := float(value)) < MAX_VALUE:
            return result
    except ValueError, OverflowError:
        pass
    raise damaged(f"{place} is {'missing' if value in (None, '') else f'{value!r:.30}, not a finite number'}")


def at_once(values: Any, convert: Callable[..., Floats] = np.array) -> Floats | None:
    """Many finite numbers, quickly. After None, the caller goes through them with `number` to name the fault."""
    with suppress(TypeError, ValueError, OverflowError):
        if (np.abs(array := convert(values, dtype=float)) < MAX_VALUE).all():
            return array
    return None


def lines_of(text: str) -> list[str]:
    """Refuses far too many, with room for titles and for empty lines between the rows."""
    if len(text) > MAX_POINTS:
        limit_points(max(text.count("\n"), text.count("\r")) // 3)
    return text.splitlines()


def joined(strokes: list[Channels]) -> Trace:
    """One trace of these strokes, with the channels that all of them have."""
    strokes = [stroke for stroke in strokes if len(stroke["x"])]
    if not strokes:
        return Trace([], [])
    names = set.intersection(*map(set, strokes))
    indices = np.repeat(np.arange(len(strokes)), [len(stroke["x"]) for stroke in strokes])
    return Trace(**{name: np.concatenate([stroke[name] for stroke in strokes]) for name in names}, stroke=indices)
