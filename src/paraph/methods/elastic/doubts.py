"""Traces that hold too little to tell one hand from another, or what no hand can have written."""

import numpy as np

from paraph.compiling import compiled
from paraph.methods.elastic.frames import LONGEST_REST
from paraph.results import Reason
from paraph.signature import Floats
from paraph.trace import Trace, median

FEWEST_POINTS = 20
FEWEST_REVERSALS = 5
"""A line, a tick, a cross or a ring turns back fewer times, counting both axes."""
WOBBLE = 0.02
"""A reversal is a way back of more than this share of the signature's extent."""
LEAP, LEAP_STEPS = 0.5, 10
"""No step of SVC2004 Task 1 or SigComp2009 covers this share of the extent. On a slow device, nor this many others."""
SLOWEST, FASTEST = 3.6, 36
"""Reversals a second. The genuine signatures of both make 4.7 to 28, so a clock that is ten times off lies outside."""
SPARSE = 0.025
"""Seconds between points. A slow forger on a sound clock has shorter steps, and is left to the score."""


def doubts_about(trace: Trace) -> list[Reason]:
    extent = max(trace.x.max() - trace.x.min(), trace.y.max() - trace.y.min())
    drawn = trace.stroke[1:] == trace.stroke[:-1]
    steps = np.hypot(trace.x[1:] - trace.x[:-1], trace.y[1:] - trace.y[:-1])[drawn]
    if (longest := steps.max()) > LEAP * extent and longest > LEAP_STEPS * median(steps):
        message = (
            "The pen leaps across the signature within a stroke, as if its lifts were unmarked or written as places. "
            "Give the number of each point's stroke, and only points that the pen touched."
        )
        return [Reason("stray_points", message)]
    reversals = _reversals(trace.x, WOBBLE * extent) + _reversals(trace.y, WOBBLE * extent)
    if reversals < FEWEST_REVERSALS:
        return [Reason("too_simple", "The mark is so simple that anyone could make it. Ask for a full signature.")]
    if len(trace.x) < FEWEST_POINTS:
        return [Reason("too_small", f"The trace has only {len(trace.x)} points. Capture every event of the pen.")]
    return [] if trace.t is None else _about_clock((trace.t[1:] - trace.t[:-1])[drawn], reversals)


def _about_clock(steps: Floats, reversals: int) -> list[Reason]:
    """No other unit is tried: the one that fits best would also make a slow forgery look fluent."""
    pace = reversals / np.minimum(steps, LONGEST_REST).sum()
    if pace > FASTEST or (pace < SLOWEST and median(steps) > SPARSE):
        message = (
            f"By its stamps the pen wrote for {steps.sum():.2g} s at {1 / median(steps):,.0f} points a second, which "
            f"is too {'fast' if pace > FASTEST else 'slow'} to believe. Give the time in seconds or milliseconds."
        )
        return [Reason("implausible_timing", message)]
    return []


@compiled
def _reversals(values: Floats, least: float) -> int:
    legs, way, low, high = 0, 0, values[0], values[0]
    for value in values:
        low, high = min(low, value), max(high, value)
        if (way <= 0 and value - low > least) or (way >= 0 and high - value > least):
            legs, way = legs + 1, 1 if way <= 0 and value - low > least else -1
            low = high = value
    return max(legs - 1, 0)
