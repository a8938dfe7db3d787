"""What the browser libraries signature_pad (v2 to v5) and jSignature write."""

import json
import re
import string
from itertools import count
from typing import Any

import numpy as np

from paraph.errors import Unreadable
from paraph.reading.traces.values import Channels, damaged, joined, numbers
from paraph.signature import Floats
from paraph.trace import Trace, limit_points, refuse_tap

_BASE30_PREFIX = r"(?:data:)?image/jsignature;base30"
JSON_OPENING = re.compile(rf'\s*\[\s*(?:[\[\]{{]|"{_BASE30_PREFIX}"|$)')
BASE30_OPENING = re.compile(rf"\s*(?:{_BASE30_PREFIX},|[0-9a-tZ][0-9a-zA-Z]*_[0-9a-tZ]\w*$)")

_OPENERS, _FOLLOWERS = (string.digits + string.ascii_letters)[:30], (string.digits + string.ascii_letters)[30:60]
_AS_DIGITS = str.maketrans(_FOLLOWERS, _OPENERS)
_TOKEN = re.compile(r"[YZ]|[0-9a-t][u-zA-X]{0,6}")
_POINT_KEYS = {"x": "x", "y": "y", "t": "time", "pressure": "pressure"}


def read_json(text: str) -> Trace:
    limit_points(text.count('"x"'))
    try:
        strokes = json.loads(text)
    except json.JSONDecodeError as error:
        raise damaged(f"its JSON breaks off at line {error.lineno}, column {error.colno}") from error
    except (RecursionError, ValueError) as error:
        raise damaged("its JSON is nested too deeply, or holds an endless number") from error
    if strokes and isinstance(strokes[0], str):  # jSignature's `getData("base30")`
        return read_base30(",".join(map(str, strokes)))
    return _in_pixels([_stroke(stroke, f"stroke {index}") for index, stroke in enumerate(strokes, 1)])


def read_base30(text: str) -> Trace:
    body = text.strip().split(",", 1)[-1]
    limit_points(len(body) // 8)
    series = [_series(piece, index) for index, piece in enumerate(body.split("_") if body else [], 1)]
    if len(series) % 2:
        raise damaged(f"stroke {len(series) // 2 + 1} has x and no y")
    pairs = enumerate(zip(series[::2], series[1::2], strict=True), 1)
    return _in_pixels([_parallel(x, y, f"stroke {index}") for index, (x, y) in pairs])


def _in_pixels(strokes: list[Channels]) -> Trace:
    trace = joined(strokes)
    refuse_tap(np.rint(trace.x), np.rint(trace.y))  # a finger at rest wanders by fractions of a pixel
    return trace


def _stroke(stroke: Any, place: str) -> Channels:
    match stroke:
        case {"compositeOperation": "destination-out"}:  # the eraser
            return _points([], place)
        case {"points": list(points)} | list(points):
            return _points(points, place)
        case {"x": list(x), "y": list(y)}:
            return _parallel(_numbers(x, "x", place), _numbers(y, "y", place), place)
    raise Unreadable(f"{place} is not a stroke of signature_pad or jSignature. Send what `toData()` returns, as JSON.")


def _points(points: list[Any], place: str) -> Channels:
    for index, point in enumerate(points, 1):
        if not isinstance(point, dict):
            raise damaged(f"point {index} of {place} has no x and y")
    keys = {"x", "y"}.union(*points)
    return {
        name: _numbers([point.get(key) for point in points], key, place)
        for name, key in _POINT_KEYS.items()
        if key in keys
    }


def _numbers(values: list[Any], name: str, place: str) -> Floats:
    return numbers(values, (f"{name} of point {index} of {place}" for index in count(1)))


def _parallel(x: Floats, y: Floats, place: str) -> Channels:
    if len(x) != len(y):
        raise damaged(f"{place} has {len(x)} values of x and {len(y)} of y")
    return {"x": x, "y": y}


def _series(piece: str, index: int) -> Floats:
    """Differences in base 30, whose sign holds from each `Z` (minus) or `Y` (plus) on."""
    if stray := _TOKEN.sub("", piece):
        raise damaged(f"stroke {(index + 1) // 2} holds {stray[0]!r} where base30 allows none")
    sign, steps = 1, []
    for token in _TOKEN.findall(piece):
        if token in "YZ":
            sign = 1 if token == "Y" else -1
        else:
            steps.append(sign * int(token.translate(_AS_DIGITS), 30))
    return np.cumsum(steps, dtype=float)
