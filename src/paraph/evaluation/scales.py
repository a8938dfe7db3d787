"""Fit one scale: weights that make measures a likelihood ratio, and the spread of that ratio on unseen writers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from paraph.decision.calibration import DEVIATES, Scale
from paraph.evaluation.kinds import Kind
from paraph.evaluation.pooling import Pool, Rows
from paraph.signature import Floats

KINDS = Kind.GENUINE, Kind.SKILLED, Kind.RANDOM
PENALTY = {Kind.SKILLED: 1e-3, Kind.RANDOM: 1e-5}
"""On large weights. Strangers hardly overlap with genuine signatures, so more would flatten their ratio."""
PULL = 2
"""Divided by the number of writers, the penalty on leaving known weights."""
KNOWN_WRITERS = 30
"""Known quantiles count as so many writers."""
KNOWN_WRITERS_IF_BOLD = 2
"""And as so many where they would err more than they promise: a few writers are enough to show that."""


def from_scratch(pool: Pool, references: int) -> Scale:
    """From these trials alone. The quantiles are of held-out scores, so that they hold on a new scanner."""

    def weights(rows: Rows | bool = True, against: Kind = Kind.SKILLED) -> Floats:
        return pool.regression(against, PENALTY[against], rows)

    scores = pool.held_out_scores(weights)
    genuine, skilled, random = (pool.quantiles(scores, kind) for kind in KINDS)
    support = min(pool.distinct(Kind.GENUINE), pool.distinct(Kind.SKILLED))
    return Scale(
        references, _digits(weights()), _digits(weights(against=Kind.RANDOM)), genuine, skilled, random, support
    )


def adapted(pool: Pool, references: int, known: Scale) -> Scale:
    """The `known` scale, moved toward these trials by as much as their number of writers warrants.

    On their own, a few writers would give weights that suit only them, and tails that are mostly noise.
    """
    before, middle = known.score(pool.measures), len(DEVIATES) // 2

    def weights(rows: Rows | bool = True) -> Floats:
        return pool.regression(Kind.SKILLED, PULL / forged, rows, known.weights)

    def quantiles(kind: Kind) -> list[float]:
        own = pool.quantiles(scores, kind)
        reweighed = own[middle] - pool.quantiles(before, kind)[middle]
        return _blend(np.add(getattr(known, kind), reweighed), own, kind, pool.writers(kind))

    if not (forged := pool.writers(Kind.SKILLED)):
        scores = before
        # Where these signers score higher than those behind the known scale, their forgers may too.
        lift = max(0, pool.quantiles(scores, Kind.GENUINE)[middle] - known.genuine[middle])
        skilled = _digits(np.add(known.skilled, lift * _share(pool.writers(Kind.GENUINE), KNOWN_WRITERS_IF_BOLD)))
        genuine, random = quantiles(Kind.GENUINE), quantiles(Kind.RANDOM)
        support = min(known.support, pool.distinct(Kind.GENUINE))
        return replace(known, references=references, genuine=genuine, skilled=skilled, random=random, support=support)
    scores = pool.held_out_scores(weights)
    genuine, skilled, random = map(quantiles, KINDS)
    identity = pool.regression(Kind.RANDOM, PULL / pool.writers(Kind.RANDOM), prior=known.identity_weights)
    support = min(pool.distinct(Kind.GENUINE), pool.distinct(Kind.SKILLED))
    return Scale(references, _digits(weights()), _digits(identity), genuine, skilled, random, support)


def carried_over(known: Scale, before: Pool, after: Pool) -> Scale:
    """The `known` scale, for a network whose measures of the same trials drifted from `before` to `after`.

    Its scores keep their mean and spread. That takes no labels, so a few writers are enough.
    """

    def matched(weights: Sequence[float]) -> list[float]:
        old, new = (pool.measures @ weights[:-1] for pool in (before, after))
        stretch = old.std() / new.std()
        return [*(stretch * np.array(weights[:-1])), weights[-1] + old.mean() - stretch * new.mean()]

    return replace(known, weights=matched(known.weights), identity_weights=matched(known.identity_weights))


def _blend(known: Floats, own: list[float], kind: Kind, writers: int) -> list[float]:
    gap, share = own - known, _share(writers, KNOWN_WRITERS)
    # One deviation toward the errors is as far out as a few writers show reliably.
    outward = -1 if kind is Kind.GENUINE else 1
    worse = outward * max(0, outward * np.interp(outward, DEVIATES, gap))
    return np.round(known + share * gap + (_share(writers, KNOWN_WRITERS_IF_BOLD) - share) * worse, 3).tolist()


def _share(own: int, known: int) -> float:
    return own / (own + known)


def _digits(values: Floats) -> list[float]:
    return [float(f"{value:.6g}") for value in values]
