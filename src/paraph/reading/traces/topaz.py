"""Topaz SigStrings: hex of text (compression mode 0) or of steps (mode 1). Neither has time or pressure."""

import re
import struct

import numpy as np

from paraph.errors import Unreadable
from paraph.reading.traces.values import damaged, joined
from paraph.trace import Channels, Trace, limit_points

OPENING = re.compile(r"\s*+(?:0000$|[0-9A-Fa-f]{12,}+(?:[\r\n]+[0-9A-Fa-f]++)*+\s*$)")
_COUNTS = re.compile(rb"(\d{1,9})\r\n(\d{1,9})\r\n")
_POINT, _INDEX = re.compile(rb"(-?\d{1,9}) (-?\d{1,9})\r\n"), re.compile(rb"(\d{1,9})\r\n")
_HINT = "If the SigString is encrypted, set the encryption mode to 0; otherwise send all of it."


def read(text: str) -> Trace:
    try:
        data = bytes.fromhex(text)
    except ValueError as error:
        raise damaged(f"the SigString is not whole hex ({error})") from error
    counts = _COUNTS.match(data)
    return _plain(data, counts) if counts else _compressed(data)


def _plain(data: bytes, counts: re.Match[bytes]) -> Trace:
    points, strokes = map(int, counts.groups())
    limit_points(max(points, strokes))
    position, rows = counts.end(), []
    for line, pattern in enumerate([_POINT] * points + [_INDEX] * strokes, 3):
        if not (found := pattern.match(data, position)):
            raise Unreadable(f"the SigString breaks off at line {line} of {points + strokes + 2}. {_HINT}")
        rows.append([int(value) for value in found.groups()])
        position = found.end()
    x, y = np.reshape(rows[:points], (-1, 2)).T
    return Trace(x, y, stroke=np.isin(np.arange(points), rows[points:]).cumsum())


def _compressed(data: bytes) -> Trace:
    strokes: list[Channels] = []
    position, total = 2, 0
    for index in range(1, int.from_bytes(data[:2], "little") + 1):
        try:
            count, *first = struct.unpack_from("<Hhh", data, position)
            steps = np.frombuffer(data, np.int8, 2 * max(count - 1, 0), position + 6)
        except (struct.error, ValueError) as error:
            raise Unreadable(f"the SigString breaks off in stroke {index}. {_HINT}") from error
        limit_points(total := total + count)
        x, y = np.vstack([first, steps.reshape(-1, 2)])[:count].cumsum(axis=0, dtype=float).T
        strokes.append({"x": x, "y": y})
        position += 6 + len(steps)
    return joined(strokes)
