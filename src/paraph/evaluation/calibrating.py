"""Calibrate on corpora: a scale for each mode and number of references, and a trial of it on held-out writers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from paraph.decision.calibration import Calibration, Scale
from paraph.decision.policy import POLICIES, Decision
from paraph.enrolment import scale_for
from paraph.errors import Unsuitable
from paraph.evaluation.census import RISING, Census
from paraph.evaluation.corpora import Corpus, Kind
from paraph.evaluation.familiarity import fingerprints
from paraph.evaluation.pooling import Pool
from paraph.evaluation.scales import KINDS, adapted, carried_over, from_scratch
from paraph.evaluation.trials import Described, Progress, Trials, run_trials, silently
from paraph.files import PathLike
from paraph.methods.catalogue import choose
from paraph.methods.modes import shared_mode
from paraph.methods.protocol import Method
from paraph.signature import TRACE_MODES, Mode

REFERENCE_COUNTS = (1, 2, 3, 5, 8, 12)
USUAL_REFERENCES = 5
DRAWS = 6
MIN_WRITERS = 4

type Corpora = PathLike | Corpus | Sequence[PathLike | Corpus]
type Outcomes = dict[Kind, dict[Decision, float]]
"""For each kind of signature, the share that got each decision."""


def calibrate(
    corpora: Corpora,
    method: Method | str = "default",
    options: Mapping[str, Any] | None = None,
    *,
    split: str = "train",
    draws: int = DRAWS,
    progress: Progress = silently,
) -> Calibration:
    """Fit `method`'s calibration to your own signatures. Writers marked `test` are left out unless `split` says so.

    It starts from the calibration that ships, if there is one, and leaves it further the more writers there are.
    """
    return Material.of(corpora, choose(method, options), split, progress).calibration(draws, progress)


@dataclass(frozen=True)
class Material:
    """A user's corpora, in the richest mode that they share."""

    method: Method
    censuses: list[Census]
    described: list[Described]

    @classmethod
    def of(cls, corpora: Corpora, method: Method, split: str, progress: Progress = silently) -> Self:
        given = corpora if isinstance(corpora, Sequence) and not isinstance(corpora, str) else [corpora]
        censuses = [Census.of(Corpus.open(corpus).split(split), progress=progress) for corpus in given]
        mode = shared_mode(method, [each.mode for census in censuses for each in census.loaded.signatures])
        return cls(method, censuses, [Described.of(census.loaded, method, mode, progress) for census in censuses])

    def calibration(self, draws: int = DRAWS, progress: Progress = silently) -> Calibration:
        """With scales for traces that lack pressure or time too, since those of a richer mode cannot serve them."""
        poorer = [
            Described.of(census.loaded, self.method, mode)
            for mode in reversed(RISING[: RISING.index(self.described[0].mode)])
            if mode in TRACE_MODES & self.method.modes
            for census in self.censuses
        ]
        seen = fingerprints(sample for corpus in self.described for sample in corpus.samples)
        return replace(fit_calibration([*self.described, *poorer], draws, progress=progress), seen=seen)

    def check(self, draws: int = DRAWS) -> Check:
        """Calibrate without some writers and decide their trials under `balanced`, until each has had a turn."""
        counts = [n for n in REFERENCE_COUNTS if n <= USUAL_REFERENCES and _all_able(self.described, n)]
        references = max(counts, default=1)
        pool, known = _material(self.described, references, draws)
        usable, decisions = _usable(pool, known), np.empty(len(pool.kind), object)
        for fold in usable.folds():
            held = np.isin(pool.writer, np.unique(usable.writer[fold]))
            decisions[held] = _decisions(_fit(usable.only(~fold), references, known), pool.only(held))
        shipped = _outcomes(_decisions(known, pool), pool) if known else None
        return Check(references, pool.writers(Kind.SKILLED), _outcomes(decisions, pool), shipped)


@dataclass(frozen=True)
class Check:
    """What a calibration does on writers whom it never saw, beside what the one that ships does."""

    references: int
    forged_writers: int
    own: Outcomes
    shipped: Outcomes | None


def fit_calibration(
    corpora: Sequence[Described],
    draws: int = DRAWS,
    counts: Sequence[int] = REFERENCE_COUNTS,
    progress: Progress = silently,
    before_tuning: Sequence[Described] = (),
) -> Calibration:
    """One calibration from corpora that one matcher described, with a set of scales for each mode among them.

    `before_tuning` are the same corpora by the network that this one was tuned from, whose scales it then starts from.
    """
    scales: dict[Mode, list[Scale]] = {}
    forged = False
    for mode in dict.fromkeys(corpus.mode for corpus in corpora):
        alike = [corpus for corpus in corpora if corpus.mode is mode]
        for count in progress(counts, f"Calibrating for {mode}"):
            if mode in scales and not _all_able(alike, count):
                break  # a scale fitted without the harder corpora would be too sure of itself
            pool, known = _material(alike, count, draws)
            if before_tuning:
                before, known = _material(before_tuning, count, draws)
                known = known and carried_over(known, before, pool)
            pool = _usable(pool, known)
            forged |= Kind.SKILLED in pool.kind
            scales.setdefault(mode, []).append(_fit(pool, count, known))
    matcher, data = corpora[0].matcher, dict.fromkeys(_summary(corpus, forged) for corpus in corpora)
    return Calibration(matcher.key, matcher.version, "; ".join(data), scales)


def fit_scale(trials: Sequence[Trials], references: int) -> Scale:
    """The scale for one number of references, from the trials of each corpus and nothing else."""
    return from_scratch(_usable(Pool.of(trials), None), references)


def _material(corpora: Sequence[Described], references: int, draws: int) -> tuple[Pool, Scale | None]:
    """The trials with so many references, and the scale that ships for them."""
    if not (able := [corpus for corpus in corpora if _all_able([corpus], references)]):
        raise Unsuitable(f"Calibration needs {MIN_WRITERS} writers with two or more genuine signatures each.")
    trials = [run_trials(corpus, references, draws, sittings=draws // 3) for corpus in able]
    return Pool.of(trials), scale_for(able[0].matcher, able[0].mode, references)


def _usable(pool: Pool, known: Scale | None) -> Pool:
    """The pool, less its forgeries if they are of too few writers."""
    if pool.writers(Kind.SKILLED) >= MIN_WRITERS:
        return pool
    if known is None:
        raise Unsuitable(f"This method ships no calibration, so it needs forgeries of {MIN_WRITERS} or more writers.")
    return pool.only(pool.kind != Kind.SKILLED)


def _fit(pool: Pool, references: int, known: Scale | None) -> Scale:
    return adapted(pool, references, known) if known else from_scratch(pool, references)


def _decisions(scale: Scale, pool: Pool) -> np.ndarray:
    return np.array(list(map(scale.thresholds(POLICIES["balanced"]).decide, scale.score(pool.measures))))


def _outcomes(decisions: np.ndarray, pool: Pool) -> Outcomes:
    kinds = [kind for kind in KINDS if kind in pool.kind]
    return {kind: {one: float(np.mean(decisions[pool.kind == kind] == one)) for one in Decision} for kind in kinds}


def _all_able(corpora: Sequence[Described], references: int) -> bool:
    """Whether each corpus has enough writers with a genuine signature left to question."""
    counts = (Counter(s.writer for s in corpus.samples if s.kind is Kind.GENUINE) for corpus in corpora)
    return all(sum(count > references for count in each.values()) >= MIN_WRITERS for each in counts)


def _summary(corpus: Described, forged: bool) -> str:
    kinds = [sample.kind for sample in corpus.samples]
    return (
        f"{corpus.name}: {len({sample.writer for sample in corpus.samples})} writers, "
        f"{kinds.count(Kind.GENUINE)} genuine, {kinds.count(Kind.SKILLED) if forged else 0} skilled"
    )
