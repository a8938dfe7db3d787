"""What the readers share: numbers whose faults are named by their place, and strokes from the pen's state."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from paraph.errors import Unreadable
from paraph.signature import Floats
from paraph.trace import MAX_POINTS, Trace, limit_points

OPENING_BYTES = 8192
"""A format must show itself this early."""

type Channels = dict[str, Floats]
"""Some of the arguments of `Trace`."""


def damaged(cause: str) -> Unreadable:
    return Unreadable(f"{cause}. Send the whole file again, or capture the signature anew.")


def number(value: object, place: str) -> float:
    """A finite number, from a number or its text."""
    try:
        if isinstance(value, str | int | float) and math.isfinite(result := float(value)):
            return result
    except ValueError, OverflowError:
        pass
    raise damaged(f"{place} is {'missing' if value in (None, '') else f'{value!r:.30}, not a finite number'}")


def numbers(values: Sequence[object], places: Iterable[str]) -> Floats:
    """Many at once. The `places` are read only to name a fault, so a generator costs nothing."""
    limit_points(len(values))
    with suppress(TypeError, ValueError, OverflowError):
        if (array := np.array(values, float)).ndim == 1 and np.isfinite(array).all():
            return array
    return np.array([number(value, place) for value, place in zip(values, places, strict=False)])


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


def in_contact(channels: Channels, touching: NDArray[np.bool_], *, landing: bool = False) -> Trace:
    """The trace without its hover. With `landing`, the last point before each touch opens the stroke."""
    kept = touching | np.append(touching[1:], False) if landing else touching
    stroke = np.cumsum(~touching) + (
        np.cumsum(np.diff(channels["stroke"], prepend=0) != 0) if "stroke" in channels else 0
    )
    return Trace(**{name: values[kept] for name, values in (channels | {"stroke": stroke}).items()})
