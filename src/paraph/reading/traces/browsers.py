"""What the browser libraries signature_pad (v2 to v5) and jSignature write, and other JSON of named points."""

import json
import re
import string
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, chain
from typing import Any

import numpy as np

from paraph.errors import Unreadable
from paraph.reading.traces import tables
from paraph.reading.traces.cells import MAX_COLUMNS, Column, role_of
from paraph.reading.traces.columns import channels_of, trace_of
from paraph.reading.traces.values import damaged
from paraph.trace import Trace, limit_points, refuse_tap

type Cells = dict[str, list[Any]]
"""One stroke: for each key, a value for each point."""

MAX_WRAPPERS = 6

_BASE30_TYPE = "image/jsignature;base30"
_BASE30_PREFIX = rf"(?:data:)?{_BASE30_TYPE}"
JSON_OPENING = re.compile(rf'\s*(?:\[\s*(?:[\[\]{{]|"{_BASE30_PREFIX}"|$)|{{\s*"|"\[[\[{{])')
BASE30_OPENING = re.compile(rf"\s*(?:{_BASE30_PREFIX},|[0-9a-tZ][0-9a-zA-Z]*_[0-9a-tZ]\w*$)")

_OPENERS, _FOLLOWERS = (string.digits + string.ascii_letters)[:30], (string.digits + string.ascii_letters)[30:60]
_AS_DIGITS = str.maketrans(_FOLLOWERS, _OPENERS)
_TOKEN = re.compile(r"[YZ]|[0-9a-t][u-zA-X]{0,6}")
_OWN_KEYS = ("x", "y", "time", "pressure")
"""They count before any other key of the same meaning."""
_REMEDY = 'Send what `toData()` returns, or a list of points such as {"x": 1, "y": 2, "time": 0}.'


def read_json(text: str) -> Trace:
    limit_points(max(text.count('"x"'), text.count("{") // 2))
    try:
        strokes = json.loads(text)
    except json.JSONDecodeError as error:
        if (header := tables.find_header(text)) and ":" not in "".join(header.titles):
            return tables.read(text)  # only its title is JSON
        raise damaged(f"its JSON breaks off at line {error.lineno}, column {error.colno}") from error
    except (RecursionError, ValueError) as error:
        raise damaged("its JSON is nested too deeply, or holds an endless number") from error
    if not isinstance(strokes, list):
        strokes = _unwrapped(strokes)
    if _is_parallel(strokes):
        return _joined([_stroke(strokes, "the JSON")], marked=False)
    if strokes and _is_point(strokes[0]):
        return _joined([_points(strokes, "the list")], marked=False)
    if strokes and isinstance(strokes[0], str):  # jSignature's `getData("base30")`
        return read_base30(",".join(map(str, strokes)))
    return _joined([_stroke(stroke, f"stroke {index}") for index, stroke in enumerate(strokes, 1)])


def read_base30(text: str) -> Trace:
    body = text.strip().split(",", 1)[-1]
    limit_points(len(body) // 8)
    series = [_series(piece, index) for index, piece in enumerate(body.split("_") if body else [], 1)]
    if len(series) % 2:
        raise damaged(f"stroke {len(series) // 2 + 1} has x and no y")
    pairs = enumerate(zip(series[::2], series[1::2], strict=True), 1)
    return _joined([_parallel({"x": x, "y": y}, f"stroke {index}") for index, (x, y) in pairs])


def _unwrapped(value: Any) -> Any:
    """The signature in what an application keeps around it, which may be an object or a string of JSON."""
    found = list(_signatures(value, "the JSON", MAX_WRAPPERS))
    if len(found) > 1:
        raise Unreadable(f"both {found[0][0]} and {found[1][0]} hold strokes. Send one signature alone.")
    if not found:
        raise Unreadable(f"the JSON holds no points with x and y. {_REMEDY}")
    return found[0][1]


def _signatures(value: Any, key: str, depth: int) -> Iterator[tuple[str, Any]]:
    if isinstance(value, str) and depth:
        if value.startswith(("data:image/jsignature", "image/jsignature")):
            yield key, [value]
        elif JSON_OPENING.match(value):
            with suppress(RecursionError, ValueError):
                yield from _signatures(json.loads(value), key, depth - 1)
    elif isinstance(value, list):
        if any(_is_stroke(each) or _is_point(each) or each == _BASE30_TYPE for each in value):
            yield key, value
    elif isinstance(value, dict) and depth:
        if _is_parallel(value):
            yield key, value
        else:
            for name, inner in value.items():
                yield from _signatures(inner, f"{name!r:.40}", depth - 1)


def _has_place(value: Any) -> bool:
    return isinstance(value, dict) and set(map(role_of, value)) >= {"x", "y"}


def _is_parallel(value: Any) -> bool:
    """A list for each channel, as jSignature has."""
    return isinstance(value, dict) and _has_place({key: v for key, v in value.items() if isinstance(v, list)})


def _is_point(value: Any) -> bool:
    return _has_place(value) and not _is_stroke(value)


def _is_stroke(value: Any) -> bool:
    match value:
        case {"points": list(points)} | list(points):
            return any(map(_has_place, points))
    return _is_parallel(value)


def _stroke(stroke: Any, place: str) -> Cells:
    match stroke:
        case {"compositeOperation": "destination-out"}:  # the eraser
            return {}
        case {"points": list(points)} | list(points):
            return _points(points, place)
        case dict() if _is_parallel(stroke):
            return _parallel({key: values for key, values in stroke.items() if isinstance(values, list)}, place)
    raise Unreadable(f"{place} is not a stroke of signature_pad or jSignature. {_REMEDY}")


def _points(points: list[Any], place: str) -> Cells:
    for index, point in enumerate(points, 1):
        if not isinstance(point, dict):
            raise Unreadable(f"point {index} of {place} does not name its x and y. {_REMEDY}")
    keys = list(dict.fromkeys(chain.from_iterable(points)))
    if len(keys) > MAX_COLUMNS:
        raise Unreadable(f"the points of {place} have more than {MAX_COLUMNS} keys. {_REMEDY}")
    return {key: [point.get(key) for point in points] for key in keys}


def _parallel(lists: Cells, place: str) -> Cells:
    """The lists with a value for each point. Those of a known name must have one."""
    first = next(key for key in lists if role_of(key) == "x")
    size = len(lists[first])
    for key, values in lists.items():
        if len(values) != size and role_of(key):
            raise damaged(f"{place} has {size} values of {first} and {len(values)} of {key:.40}")
    return {key: values for key, values in lists.items() if len(values) == size > 0}


def _joined(strokes: list[Cells], *, marked: bool = True) -> Trace:
    """The trace of the keys that all strokes have. `marked` ones hold only ink; else the one stroke is a whole log."""
    drawn = {index: stroke for index, stroke in enumerate(strokes, 1) if stroke}
    if not drawn:
        return Trace([], [])
    sizes = [len(next(iter(stroke.values()))) for stroke in drawn.values()]
    limit_points(sum(sizes))
    numbers = np.repeat(list(drawn), sizes).tolist()

    def place(row: int) -> str:
        return f"of point {row - bisect_left(numbers, numbers[row]) + 1}" + f" of stroke {numbers[row]}" * marked

    shared = [key for key in drawn[numbers[0]] if all(key in stroke for stroke in drawn.values())]
    if not _has_place(dict.fromkeys(shared)):
        raise Unreadable(f"not every stroke has x and y. {_REMEDY}")
    shared.sort(key=lambda key: key not in _OWN_KEYS)
    columns = [Column(key, list(chain(*(each[key] for each in drawn.values()))), place) for key in shared]
    if not marked:
        return trace_of(columns)
    trace = Trace(**channels_of([Column("stroke", numbers, place), *columns]))
    # These libraries count in pixels, and a finger at rest wanders by fractions of one.
    refuse_tap(np.rint(trace.x), np.rint(trace.y))
    return trace


def _series(piece: str, index: int) -> list[int]:
    """Differences in base 30, whose sign holds from each `Z` (minus) or `Y` (plus) on."""
    if stray := _TOKEN.sub("", piece):
        raise damaged(f"stroke {(index + 1) // 2} holds {stray[0]!r} where base30 allows none")
    sign, steps = 1, []
    for token in _TOKEN.findall(piece):
        if token in "YZ":
            sign = 1 if token == "Y" else -1
        else:
            steps.append(sign * int(token.translate(_AS_DIGITS), 30))
    return list(accumulate(steps))
