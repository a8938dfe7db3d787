"""Write a trace as InkML, ISO/IEC 19794-7:2007, SVG or CSV."""

import math
import os
import struct
from pathlib import Path

import numpy as np

from paraph.errors import Unsuitable, WrongCall, naming
from paraph.files import PathLike, guard_output, write_atomically
from paraph.reading import Source, name_of, read
from paraph.reading.traces import iso
from paraph.signature import Floats
from paraph.trace import Trace

SVG_SIDE = 600
SVG_PEN = 2
ANYTHING = ""


def read_as_trace(source: Source) -> Trace:
    """The cleaned trace in a file of any trace format."""
    with naming(name_of(source, "the trace")):
        if not isinstance(trace := next(read(source)), Trace):
            raise Unsuitable("a picture does not hold the pen's path. Give a file from a pad, a tablet or a browser.")
        return trace


def convert(source: Source, output: PathLike, to: str | None = None, *, overwrite: bool = False) -> None:
    """Write the trace in `source` to `output`, in the format `to`: by default the one that its suffix names."""
    name = (to or Path(output).suffix).lower().removeprefix(".")
    if not (encode := FORMATS.get(SUFFIXES.get(name, name))):
        raise WrongCall(f"{output}: there is no format {name!r} to write. Choose one of {', '.join(FORMATS)}.")
    # An earlier conversion may be all that is left of a signature, so only the user can say that it may go.
    inputs = [source] if isinstance(source, str | os.PathLike) else []
    guard_output(output, ANYTHING if overwrite else None, inputs, remedy="add --overwrite")
    write_atomically(output, encode(read_as_trace(source)))


def as_inkml(trace: Trace) -> bytes:
    columns = {"X": trace.x, "Y": trace.y, "T": None if trace.t is None else trace.t * 1000, "F": trace.pressure}
    present = {name: values for name, values in columns.items() if values is not None}
    strokes = np.split(np.column_stack(list(present.values())), np.flatnonzero(np.diff(trace.stroke)) + 1)
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<ink xmlns="http://www.w3.org/2003/InkML">',
        "  <traceFormat>",
        *(f'    <channel name="{name}" type="decimal"{' units="ms"' * (name == "T")}/>' for name in present),
        "  </traceFormat>",
        *(f"  <trace>{', '.join(_decimals(point, ' ') for point in stroke)}</trace>" for stroke in strokes),
        "</ink>\n",
    ]
    return "\n".join(lines).encode()


def as_iso(trace: Trace) -> bytes:
    """Places are stretched to fill the 16 bits, and have no scale: a trace does not know its size in metres."""
    # S is 0 where a stroke opens and 1 after that, so a dot needs two points.
    index = np.repeat(np.arange(len(trace.x)), np.where(np.bincount(trace.stroke)[trace.stroke] == 1, 2, 1))
    zoom = (iso.OFFSET - 1) / max(np.ptp(trace.x), np.ptp(trace.y))
    columns = {name: (axis - axis.min()) * zoom + iso.OFFSET for name, axis in (("X", trace.x), ("Y", trace.y))}
    descriptions = b"\0\0"
    if trace.t is not None:
        exponent = int(np.clip(math.log2(0xFFFF / trace.t[-1]) // 1, -16, 15))
        columns["T"] = trace.t * 2.0**exponent
        descriptions += struct.pack(">BH", iso.HAS_SCALE, exponent + 16 << 11)
    if trace.pressure is not None:
        columns["F"] = trace.pressure.clip(0) * (0xFFFF / trace.pressure.max())
        descriptions += b"\0"
    points = np.zeros(len(index), [*((name, ">u2") for name in columns), ("S", "u1")])
    for name, values in columns.items():
        points[name] = np.rint(values[index].clip(0, 0xFFFF))
    points["S"][1:] = np.diff(trace.stroke[index]) == 0
    mask = sum(0x8000 >> iso.CHANNELS.index(name) for name in [*columns, "S"])
    # S's description, the reserved byte and the body's flags are all 0.
    return iso.HEADER + mask.to_bytes(2) + descriptions + bytes(3) + len(points).to_bytes(3) + points.tobytes()


def as_svg(trace: Trace) -> bytes:
    """A picture to show. It has no time or pressure, and is not read back."""
    low, extent = np.array([trace.x.min(), trace.y.min()]), np.array([np.ptp(trace.x), np.ptp(trace.y)])
    zoom = SVG_SIDE / extent.max()
    width, height = np.ceil(extent * zoom).astype(int) + 4 * SVG_PEN
    strokes = [((stroke - low) * zoom + 2 * SVG_PEN).round(2) for stroke in trace.strokes()]
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"',
        f'  fill="none" stroke="black" stroke-width="{SVG_PEN}" stroke-linecap="round" stroke-linejoin="round">',
        # `h0` makes a stroke of one point show as a dot.
        *(f'  <path d="M{" ".join(_decimals(point, ",") for point in stroke)}h0"/>' for stroke in strokes),
        "</svg>\n",
    ]
    return "\n".join(lines).encode()


def as_csv(trace: Trace) -> bytes:
    columns = trace.arrays()
    rows = (_decimals(point, ",") for point in np.column_stack(list(columns.values())))
    return "\n".join([",".join(columns), *rows, ""]).encode()


def _decimals(values: Floats, separator: str) -> str:
    return separator.join(np.format_float_positional(v + 0.0, 12, fractional=False, trim="-") for v in values)


FORMATS = {"inkml": as_inkml, "iso": as_iso, "svg": as_svg, "csv": as_csv}
SUFFIXES = {"xml": "inkml", "ink": "inkml", "sdi": "iso", "sign": "iso", "iso19794-7": "iso"}
