"""ISO/IEC 19794-7:2007, full format, alone or inside a wrapper."""

import re
import struct
from contextlib import suppress
from itertools import product
from typing import NamedTuple

import numpy as np

from paraph.errors import Unreadable
from paraph.reading.traces.contact import switched
from paraph.reading.traces.values import damaged
from paraph.trace import Channels, Trace, limit_points, parted

MAGIC = re.compile(rb"S(?:DI|CD)\0[ 0-9]{3}\0")
HEADER = b"SDI\0 10\0"
CHANNELS = ("X", "Y", "Z", "VX", "VY", "AX", "AY", "T", "DT", "F", "S", "TX", "TY", "AZ", "EL", "R")
"""In the order of the mask, from its top bit."""
HAS_SCALE, IS_CONSTANT = 0x80, 0x04
OFFSET = 32768
"""Signed values are stored plus this."""


class _Layout(NamedTuple):
    scales: dict[str, float]
    """For each channel, the stored value of one unit; 1 if the record does not say."""
    point: np.dtype[np.void]
    points: int
    start: int

    @property
    def end(self) -> int:
        return self.start + self.points * self.point.itemsize


def read(data: bytes) -> Trace:
    if not data.startswith(HEADER):
        raise Unreadable("an ISO/IEC 19794-7 record of a later edition, or compressed. Export the 2007 full format.")
    layout = _fitting_layout(data)
    limit_points(layout.points)
    if not {"X", "Y"} <= set(layout.point.names or ()):
        raise damaged("the ISO/IEC 19794-7 record has no X and Y channels")
    rows, scales = np.frombuffer(data, layout.point, layout.points, layout.start), layout.scales
    stored = {name: rows[name].astype(float) for name in layout.point.names or ()}
    channels: Channels = {"x": stored["X"] - OFFSET, "y": (stored["Y"] - OFFSET) * scales["X"] / scales["Y"]}
    if "T" in stored:
        channels["t"] = stored["T"] / scales["T"]
    elif "DT" in scales:
        channels["t"] = stored.get("DT", np.ones(layout.points)).cumsum() / scales["DT"]
    if "F" in stored:
        channels["pressure"] = stored["F"]
    contact = next((stored[name] > 0 for name in ("S", "F") if name in stored and stored[name].any()), None)
    if contact is not None and not contact.all():
        channels = parted(channels, *switched(contact, landing=True))
    return Trace(**channels)


def _fitting_layout(data: bytes) -> _Layout:
    """Some writers give S two bytes, and a constant channel a value. The layout that fills the record is the one."""
    layouts = []
    for constant_bytes, switch_bytes in product((0, 2), (1, 2)):
        with suppress(struct.error):
            layouts.append(_layout(data, constant_bytes, switch_bytes))
    if not layouts:
        raise damaged(f"the ISO/IEC 19794-7 record ends inside its header, at byte {len(data)}")
    if fitting := [layout for layout in layouts if layout.end <= len(data) and _switch_is_binary(data, layout)]:
        return max(fitting, key=lambda layout: layout.end)
    standard = layouts[0]
    whole = min(standard.points, (len(data) - standard.start) // max(standard.point.itemsize, 1))
    raise damaged(
        f"the ISO/IEC 19794-7 record is cut short or garbled: it has room for {whole} of {standard.points} points"
    )


def _layout(data: bytes, constant_bytes: int, switch_bytes: int) -> _Layout:
    (mask,) = struct.unpack_from(">H", data, len(HEADER))
    position, scales, columns = len(HEADER) + 2, {}, []
    for name in (name for bit, name in enumerate(CHANNELS) if mask & 0x8000 >> bit):
        flags, word = struct.unpack_from(">BH", data, position)
        scales[name] = (1 + (word & 0x7FF) / 2048) * 2.0 ** ((word >> 11) - 16) if flags & HAS_SCALE else 1.0
        position += 1 + 2 * (flags >> 3).bit_count()  # scale, minimum, maximum, mean, deviation
        if flags & IS_CONSTANT:
            position += constant_bytes
        else:
            columns.append((name, f">u{switch_bytes if name == 'S' else 2}"))
    (count,) = struct.unpack_from(">I", data, position + 1)
    return _Layout(scales, np.dtype(columns), count & 0xFFFFFF if columns else 0, position + 5)


def _switch_is_binary(data: bytes, layout: _Layout) -> bool:
    if "S" not in (layout.point.names or ()):
        return True
    return len(np.unique(np.frombuffer(data, layout.point, layout.points, layout.start)["S"])) <= 2
