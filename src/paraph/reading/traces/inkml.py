"""W3C InkML (2011). Entities are refused, so nothing is expanded or fetched."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from paraph.errors import TooLarge, Unreadable
from paraph.reading.traces.values import at_once, damaged, joined, number
from paraph.signature import Floats
from paraph.trace import MAX_POINTS, Channels, Trace, limit_points

OPENING = re.compile(r"\s*(?=<).*?<(?:!DOCTYPE\s+)?(?:[\w.-]+:)?ink(?:[\s>/\[]|$)", re.DOTALL)
MAX_CHANNELS = 32
MAX_INHERITANCE = 8

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_DECIMAL = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_HEX = re.compile(r"#[0-9A-Fa-f]{1,16}")
_VALUE = re.compile(rf"""\s*+([!'"]?)\s*+({_DECIMAL}|{_HEX.pattern}|[TF*?]|\S++)""")
_ONLY_DECIMALS = re.compile(r"[-+\d\s.,eE]*+")
_ORDERS = {"!": 0, "'": 1, '"': 2}
_SYMBOLS = {"T": 1.0, "F": 0.0, "?": math.nan}
_NAMES = {"X": "x", "Y": "y", "T": "t", "F": "pressure"}
_UNITS = {"m": 1000, "cm": 10, "mm": 1, "in": 25.4, "pt": 25.4 / 72, "himetric": 0.01, "s": 1000, "ms": 1}
"""In millimetres and milliseconds."""


@dataclass(frozen=True)
class _Format:
    """How to read a trace's points."""

    names: tuple[str, ...] = ("X", "Y")
    required: int = 2
    """The channels after these are intermittent, and a point may leave them out."""
    factors: tuple[float, ...] = (1, 1)
    rate: float = 0


def read(text: str) -> Trace:
    if text.count("<") > 2 * MAX_POINTS:
        raise TooLarge(f"the InkML has more than the limit of {2 * MAX_POINTS:,} tags. Send one signature alone.")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except DefusedXmlException as error:
        raise Unreadable("the InkML declares XML entities, which Paraph never expands. Save it without.") from error
    except (ParseError, ValueError) as error:
        raise damaged(f"the InkML is not well-formed ({error})") from error
    strokes, total, clock = [], 0, 0.0
    for index, (element, form) in enumerate(_Document(root).traces(), 1):
        body = (element.text or "").strip().rstrip(",")
        limit_points(total := total + body.count(",") + 1)
        if body:
            stroke = _stroke(element, body, form, clock, f"trace {index}")
            clock = stroke["t"][-1] if "t" in stroke else clock
            if element.get("type") != "penUp":
                strokes.append(stroke)
    return joined(strokes)


class _Document:
    def __init__(self, root: Element) -> None:
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        self._root = root
        self._named = {name: e for e in root.iter() if (name := e.get(_XML_ID, e.get("id")))}
        self._formats: dict[tuple[Element, _Format], _Format] = {}

    def traces(self) -> Iterator[tuple[Element, _Format]]:
        """The traces that are drawn, in order. Those under `definitions` are drawn only where a view names them."""
        current = _Format()
        defined = {trace for part in self._root.iterfind("definitions") for trace in part.iter("trace")}
        for child in self._root:
            if child.tag in ("context", "traceFormat", "inkSource"):
                current = self._format(child, current)
            pending = [(child, current)]
            while pending:
                element, form = pending.pop()
                if element.tag == "traceView" and (target := self._target(element, "traceData")) in defined:
                    defined.remove(element := target)
                if element.tag in ("trace", "traceGroup", "traceView"):
                    if (context := self._target(element, "context")) is not None:
                        form = self._format(context, _Format())
                    if element.tag == "trace":
                        yield element, form
                    pending.extend((inner, form) for inner in reversed(element))

    def _target(self, element: Element, kind: str) -> Element | None:
        return self._named.get(element.get(f"{kind}Ref", "").removeprefix("#"))

    def _part(self, element: Element | None, tag: str) -> Element | None:
        if element is None or element.tag == tag:
            return element
        return next(element.iterfind(tag), self._target(element, tag))

    def _format(self, context: Element, inherited: _Format, depth: int = 0) -> _Format:
        if (context, inherited) not in self._formats:
            form = inherited
            if depth < MAX_INHERITANCE and (parent := self._target(context, "context")) is not None:
                form = self._format(parent, inherited, depth + 1)
            source = self._part(context, "inkSource")
            layouts = [self._part(context, "traceFormat"), self._part(source, "traceFormat")]
            if (layout := next((each for each in layouts if each is not None), None)) is not None:
                form = _described(layout, source)
            if (rate := self._part(source, "sampleRate")) is not None and rate.get("uniform") != "false":
                form = replace(form, rate=number(rate.get("value"), "sampleRate"))
            self._formats[context, inherited] = form
        return self._formats[context, inherited]


def _described(layout: Element, source: Element | None) -> _Format:
    regular = layout.findall("channel")
    channels = regular + layout.findall("intermittentChannels/channel")
    names = tuple(channel.get("name", "") for channel in channels)
    if not {"X", "Y"} <= set(names[: len(regular)]) or len(names) > MAX_CHANNELS:
        raise damaged(f"a traceFormat lacks the channel X or Y, or has more than {MAX_CHANNELS}")
    properties = [] if source is None else source.findall("channelProperties/channelProperty[@name='resolution']")
    resolutions = {each.get("channel"): each for each in properties}
    sizes = []
    for name, channel in zip(names, channels, strict=True):
        units, counts = channel.get("units", ""), 0.0
        if name in ("X", "Y", "T") and name in resolutions:
            counts = number(resolutions[name].get("value"), f"the resolution of {name}")
        if counts > 0:
            units = resolutions[name].get("units", units).removeprefix("1/")
        sizes.append(_UNITS.get(units, 1) / (counts if counts > 0 else 1))
    # Places stay in the counts of X, by which a tap is known.
    factors = [
        size / sizes[names.index("X")] if name in ("X", "Y") else size for name, size in zip(names, sizes, strict=True)
    ]
    signs = [-1 if channel.get("orientation") == "-ve" else 1 for channel in channels]
    return _Format(names, len(regular), tuple(np.multiply(factors, signs)))


def _stroke(element: Element, body: str, form: _Format, clock: float, place: str) -> Channels:
    """`clock` is when the trace before it ended, in milliseconds."""
    columns = dict(zip(form.names, (_points(body, form, place) * form.factors).T, strict=True))
    for axis in "XY":
        if np.isnan(columns[axis]).any():
            raise damaged(f"{axis} of point {np.isnan(columns[axis]).argmax() + 1} of {place} is missing")
    stroke = {_NAMES[name]: values for name, values in columns.items() if name in _NAMES and not np.isnan(values).any()}
    start, duration = (number(element.get(name, 0), f"{name} of {place}") for name in ("timeOffset", "duration"))
    if "t" in stroke:
        stroke["t"] += start if stroke["t"][0] == 0 else 0  # some writers count from each stroke's start
    elif form.rate > 0:
        start = start if "timeOffset" in element.attrib else clock + 1000 / form.rate
        stroke["t"] = start + np.arange(len(stroke["x"])) * 1000 / form.rate
    elif "duration" in element.attrib and "timeOffset" in element.attrib:
        stroke["t"] = np.linspace(start, start + duration, len(stroke["x"]))
    return stroke


def _points(body: str, form: _Format, place: str) -> Floats:
    """Shape (points, channels). A value is absolute, a change (') or a change of that ("), until the next prefix."""
    width = len(form.names)
    if _ONLY_DECIMALS.fullmatch(body):  # as most writers give them, which can be read all at once
        plain = at_once([point.split(maxsplit=width) for point in body.split(",")])
        if plain is not None and plain.shape[1] == width:
            return plain
    orders, values, changes, seconds = [0] * width, [0.0] * width, [0.0] * width, [0.0] * width
    rows = []
    for index, point in enumerate(body.split(","), 1):
        tokens = [found.groups() for found in islice(_VALUE.finditer(point.strip()), MAX_CHANNELS + 1)]
        if not form.required <= len(tokens) <= width:
            raise damaged(f"point {index} of {place} has {len(tokens)} values for {width} channels")
        for column, (prefix, token) in enumerate(tokens):
            order = orders[column] = _ORDERS.get(prefix, orders[column])
            if token == "*":
                given = (values, changes, seconds)[order][column]
            elif _HEX.fullmatch(token):
                given = int(token[1:], 16)
            else:
                given = _SYMBOLS[token] if token in _SYMBOLS else number(token, f"a value of point {index} of {place}")
            change = (given - values[column] if index > 1 else 0.0, given, changes[column] + given)[order]
            values[column] = values[column] + change if order else given
            changes[column], seconds[column] = change, change - changes[column]
        rows.append(values.copy())
    return np.array(rows)
