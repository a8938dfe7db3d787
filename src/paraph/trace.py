"""A signature as the path of the pen."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from paraph.errors import NoSignature, TooLarge, Unreadable
from paraph.signature import Floats, Mode

type Flags = NDArray[np.bool_]
type Channels = dict[str, Floats]
"""Some of the arguments of `Trace`."""

MAX_POINTS = 100_000
MAX_VALUE = 1e30
TAP_COUNTS = 3
"""A pen at rest wanders by this many of the device's counts."""
LONGEST_STEP = 0.3
"""No device samples more slowly, in seconds. Longer steps are milli-, micro- or nanoseconds."""
SHORTEST_LIFT = 0.035
"""Where strokes are not marked, a silence of this many seconds and of several steps is taken for a lifted pen."""
LIFT_STEPS = 3
"""Without time either, a step this many times as long as those beside it, and as the usual one, is a lift."""
USUAL_LIFT = 0.09
"""Seconds in the air, where the clock starts anew with each stroke. It is the median of SVC2004 Task 1."""
COARSEST_TICK = 0.04
"""Where most points share a stamp, a clock that ticks more rarely than this, in seconds, shows no rhythm."""
FEWEST_MILLISECONDS = 1000
"""Stamps that rise by 1 are a clock of 1 kHz only if there are this many. Hardly a signature is written faster."""
UNFELT = 0.05
"""Pressure that is 0 on more than this share of the ink is absent. On SigComp2009, it then begins to do harm."""
DOT = 0.03
"""A stroke is a dot if it spans less than this share of the largest stroke."""
STRAY_PAUSE, STRAY_REACH = 1.0, 0.2
"""A dot at either end is stray if it is this many seconds from the rest, or this share of the extent outside it.
Three genuine signatures in all of SVC2004 Task 1 and SigComp2009 have such a dot."""
_TAP = "the pen only tapped the pad. Ask for the signature again."


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Trace:
    """The points at which the pen touched, in writing order. `y` grows down and `t` is in seconds from the first."""

    x: Floats
    y: Floats
    t: Floats | None
    pressure: Floats | None
    stroke: NDArray[np.int64]
    """The number of each point's stroke, from 0."""

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        t: ArrayLike | None = None,
        pressure: ArrayLike | None = None,
        stroke: ArrayLike | None = None,
    ) -> None:
        """Check and clean one value for each point in each channel. Any units will do.

        A channel that never changes is absent, as is pressure that is often 0. Repeated and backward time stamps are
        mended. With `stroke`, every point is ink. Without it, a new stroke begins after hover (points of no pressure,
        which are dropped), or else at gaps in time or, without time, in the path. Stray taps before and after the
        signature are dropped.
        """
        channels = _checked({"x": x, "y": y, "t": t, "pressure": pressure, "stroke": stroke})
        if stroke is None and "pressure" in channels and _varies(touching := channels["pressure"] > 0):
            channels = parted(channels, touching, np.cumsum(~touching))
        refuse_tap(channels["x"], channels["y"])
        numbers = np.zeros(len(channels["x"]), np.int64)
        marks = channels.get("stroke", numbers)
        lifts = marks[1:] != marks[:-1]
        times = _seconds(channels["t"], lifts) if _varies(channels.get("t")) else None
        if "stroke" not in channels:
            lifts = _leaps(channels["x"], channels["y"]) if times is None else _gaps(times)
        numbers[1:] = np.cumsum(lifts)
        if numbers[-1] == len(numbers) - 1:
            raise NoSignature(_TAP)
        kept = _without_taps(channels["x"], channels["y"], times, lifts)
        vars(self).update(
            x=channels["x"][kept],
            y=channels["y"][kept],
            t=None if times is None else times[kept] - times[kept.start],
            pressure=_felt(channels["pressure"][kept], numbers[kept]) if "pressure" in channels else None,
            stroke=numbers[kept] - numbers[kept.start],
        )

    def __repr__(self) -> str:
        return f"Trace(points={len(self.x)}, strokes={self.stroke[-1] + 1}, mode={self.mode})"

    @property
    def mode(self) -> Mode:
        return Mode.SHAPE if self.t is None else Mode.TIME if self.pressure is None else Mode.PRESSURE

    def reduced(self, mode: Mode) -> Self:
        """This trace without the channels that `mode` does not look at."""
        t = None if mode is Mode.SHAPE else self.t
        return type(self)(self.x, self.y, t, self.pressure if mode is Mode.PRESSURE else None, self.stroke)

    def strokes(self) -> list[Floats]:
        """Each stroke's points, shape (points, 2)."""
        return np.split(np.column_stack([self.x, self.y]), np.flatnonzero(np.diff(self.stroke)) + 1)

    def arrays(self) -> dict[str, NDArray[np.generic]]:
        """The channels that it has: `Trace(**trace.arrays())` is the same trace."""
        return {name: values for name, values in vars(self).items() if values is not None}


def limit_points(count: int) -> None:
    """Readers call this as soon as they know a count, before they spend time on the points."""
    if count > MAX_POINTS:
        raise TooLarge(f"the trace has more than the limit of {MAX_POINTS:,} points. Send one signature alone.")


def parted(channels: Channels, kept: Flags, lifts: NDArray[np.int64]) -> Channels:
    """The `kept` points, with a new stroke also wherever the count of `lifts` rises."""
    marked = np.cumsum(np.diff(channels["stroke"], prepend=0) != 0) if "stroke" in channels else 0
    return {name: values[kept] for name, values in (channels | {"stroke": (lifts + marked).astype(float)}).items()}


def _checked(given: dict[str, ArrayLike | None]) -> Channels:
    channels: Channels = {}
    for name, values in given.items():
        if values is None and name not in ("x", "y"):
            continue
        try:
            channels[name] = array = np.array(values, float)
        except (TypeError, ValueError, OverflowError) as error:
            raise Unreadable(f"{name} is not a list of numbers. Give one number for each point.") from error
        if array.ndim != 1:
            raise Unreadable(f"{name} has shape {array.shape}. Give one number for each point, in one flat list.")
        limit_points(len(array))
        if len(array) != len(channels["x"]):
            raise Unreadable(f"x has {len(channels['x'])} values and {name} has {len(array)}. Give one for each point.")
        if not (sound := np.abs(array) < MAX_VALUE).all():
            point = sound.argmin()
            raise Unreadable(f"{name} is {array[point]} at point {point + 1}. Every value must be a finite number.")
    return channels


def _varies(values: Floats | Flags | None) -> bool:
    return values is not None and bool((values != values[:1]).any())


def _felt(pressure: Floats, stroke: NDArray[np.int64]) -> Floats | None:
    """At a stroke's ends, 0 is only the pen landing or letting go. A mouse presses 0.5 between them."""
    unfelt = np.count_nonzero(pressure[1:-1][stroke[:-2] == stroke[2:]] <= 0)
    return pressure if _varies(pressure[pressure > 0]) and unfelt <= UNFELT * len(pressure) else None


def refuse_tap(x: Floats, y: Floats) -> None:
    """Whole numbers are taken for the device's counts. In other units, only a pen that stood still is known."""
    if not len(x):
        raise NoSignature("the pad is empty. Ask for the signature again.")
    extent = max(x.max() - x.min(), y.max() - y.min())
    if extent < 1 / MAX_VALUE or (extent <= TAP_COUNTS and not (x % 1).any() and not (y % 1).any()):
        raise NoSignature(_TAP)


def _without_taps(x: Floats, y: Floats, times: Floats | None, lifts: Flags) -> slice:
    """The points that are the signature's, without a try of the pen before it or a tap on a button after it."""
    starts = np.append(0, np.flatnonzero(lifts) + 1)
    places, edges = np.array([x, y]), [*starts, len(x)]
    low, high = np.minimum.reduceat(places, starts, axis=1), np.maximum.reduceat(places, starts, axis=1)
    sizes = (high - low).max(axis=0)
    first, last = np.flatnonzero(sizes >= DOT * sizes.max())[[0, -1]]
    left, right = low[:, first : last + 1].min(axis=1), high[:, first : last + 1].max(axis=1)

    def belongs(dot: int, lift: int) -> bool:
        outside = max(*(left - high[:, dot]), *(low[:, dot] - right))
        pause = 0 if times is None else times[lift] - times[lift - 1]
        return pause < STRAY_PAUSE and outside < STRAY_REACH * max(right - left)

    while first > 0 and belongs(first - 1, edges[first]):
        first -= 1
    while last + 1 < len(starts) and belongs(last + 1, edges[last + 1]):
        last += 1
    return slice(edges[first], edges[last + 1])


def _seconds(stamps: Floats, lifts: Flags) -> Floats | None:
    """Time from 0 that always rises, or None if the stamps say nothing about it."""
    times = stamps - stamps[0]
    given = times[1:] - times[:-1]
    if (given == 1).all() and stamps[0] <= MAX_POINTS and (lifts.any() or len(stamps) < FEWEST_MILLISECONDS):
        return None  # a count of the samples: a clock would run on during a lift
    rises = np.count_nonzero(given > 0)
    if 20 * rises < len(given) or rises < 2 * np.count_nonzero(given < 0):
        return None  # one stamp for each stroke or second; or no clock at all, such as the time since the last point
    if rises < len(given):
        times = _mended(times, lifts)
    step = median(times[1:] - times[:-1])
    unit = 1.0
    while step >= LONGEST_STEP * unit:
        unit *= 1000
    if 2 * rises < len(given) and median(given[given > 0]) > COARSEST_TICK * unit:
        return None
    if stamps[0] == 0 and lifts.any() and not stamps[1:][lifts].any():
        times += np.append(0, lifts.cumsum()) * max(USUAL_LIFT * unit - step, 0)
    return times / unit


def _mended(times: Floats, lifts: Flags) -> Floats:
    steps = np.diff(times)
    usual = median(steps[steps > 0])
    if (steps < 0).any():
        steps[(steps < 0) & (np.diff(_without_strays(times)) < 0)] = usual  # the clock was set back
        times = np.append(0, steps.cumsum())
        steady = _without_strays(times)
        steps = np.diff(np.maximum.accumulate(np.where(times - steady > 2.5 * usual, steady, times)))
        steps[steps < usual / 1000] = 0
    # A stroke that opens with the stamp before it has the time of the lift in its first step.
    stuck = np.flatnonzero((lifts & (steps == 0))[:-1] & (steps[1:] > 1.5 * usual))
    steps[stuck], steps[stuck + 1] = steps[stuck + 1] - usual, usual
    # Points that came with one stamp share the time until the next, though not a pause that follows them.
    last = np.flatnonzero(np.append(steps, 1))
    sizes = np.diff(last, prepend=-1)
    spans = np.append(steps[last[:-1]], usual)
    shares = np.minimum(spans / sizes, usual)
    steps = np.repeat(shares, sizes)
    steps[last] = spans - shares * (sizes - 1)
    return np.append(0, np.cumsum(steps[:-1]))


def _without_strays(times: Floats) -> Floats:
    """A running median, which leaves rising stamps as they are."""
    return np.sort(np.lib.stride_tricks.sliding_window_view(np.pad(times, 2, mode="edge"), 5))[:, 2]


def _gaps(times: Floats) -> Flags:
    steps = times[1:] - times[:-1]
    return steps > max(SHORTEST_LIFT, 3.5 * median(steps))


def _leaps(x: Floats, y: Floats) -> Flags:
    steps = np.hypot(np.diff(x), np.diff(y))
    lifts = steps > 0  # repeated points say nothing of the pen's speed
    moves = np.pad(steps[lifts], 1)
    lifts[steps > 0] = moves[1:-1] > LIFT_STEPS * np.maximum(moves[:-2], moves[2:]).clip(median(moves[1:-1]))
    return lifts


def median(values: Floats) -> float:
    return float(np.sort(values)[len(values) // 2])  # a tenth of the time of `np.median` on so few values
