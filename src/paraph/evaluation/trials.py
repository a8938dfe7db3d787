"""The protocol: draw references for each writer, and question everything else."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from paraph.crops import signature_of
from paraph.errors import ParaphError, Unsuitable
from paraph.evaluation.corpora import Corpus, Kind, Sample
from paraph.ink.tilt import askew, tilt
from paraph.ink.views import turned
from paraph.methods.default import Default
from paraph.methods.modes import in_mode, shared_mode
from paraph.methods.protocol import Method
from paraph.signature import Floats, Mode, Scan
from paraph.trace import Trace
from paraph.wording import counted

type Progress = Callable[[Sequence[Any], str], Iterable[Any]]
"""Wraps a sequence and a title, as `rich.progress.track` does."""

NAMES = np.dtypes.StringDType()
"""NumPy's usual strings each take the room of the longest."""
STRANGERS = 12
"""Other writers' signatures that are questioned in each draw."""


def silently[T](items: Sequence[T], title: str) -> Iterable[T]:
    return items


@dataclass(frozen=True)
class Loaded:
    """A corpus in memory, in the order of `Corpus.writers`."""

    name: str
    samples: list[Sample]
    signatures: list[Scan | Trace]
    failures: list[str]
    """The message for each file that could not be used."""

    @classmethod
    def of(cls, corpus: Corpus, progress: Progress = silently) -> Self:
        loaded = cls(corpus.name, [], [], [])
        for sample in progress([s for samples in corpus.writers().values() for s in samples], f"Reading {corpus.name}"):
            try:
                loaded.signatures.append(signature_of(sample.path))
                loaded.samples.append(sample)
            except ParaphError as error:
                loaded.failures.append(error.message)
        if not loaded.samples:
            raise Unsuitable(f"{corpus.name}: no signature could be read. {' '.join(loaded.failures[:1])}")
        return loaded


@dataclass(frozen=True)
class Described:
    """A corpus as one matcher sees it."""

    name: str
    matcher: Method
    mode: Mode
    samples: list[Sample]
    descriptions: list[Any]
    doubtful: NDArray[np.bool_]
    """Which signatures are too simple or too small, and so go to review whatever their score."""
    scans: list[Scan] = field(default_factory=list)
    """If they are given, each trial turns back one that lies askew, as `verify` does."""

    @classmethod
    def of(cls, loaded: Loaded, method: Method, mode: Mode = Mode.PRESSURE, progress: Progress = silently) -> Self:
        """Describe in the richest mode, up to `mode`, that the method and all the signatures allow."""
        mode = shared_mode(method, [mode, *(signature.mode for signature in loaded.signatures)])
        matcher, guard = method.for_mode(mode), Default().for_mode(mode)
        descriptions, doubtful = [], []
        for original in progress(loaded.signatures, f"Describing {loaded.name}"):
            signature = in_mode(original, mode)
            descriptions.append(matcher.describe(signature))
            doubtful.append(bool(guard.doubts(signature)))
        scans = [signature for signature in loaded.signatures if isinstance(signature, Scan)]
        scans = scans if len(scans) == len(descriptions) else []
        return cls(loaded.name, matcher, mode, loaded.samples, descriptions, np.array(doubtful), scans)

    def description(self, index: int, degrees: int) -> Any:
        if not degrees:
            return self.descriptions[index]
        return self.matcher.describe(Scan(turned(self.scans[index].ink, degrees)))


@dataclass(frozen=True)
class Trials:
    """One row for each comparison."""

    measures: Floats
    kind: NDArray[np.str_]
    writer: np.ndarray
    """Whose references it was compared with."""
    sample: NDArray[np.int64]
    """The questioned signature's index in the described corpus."""
    draw: NDArray[np.int64]


def run_trials(
    corpus: Described,
    references: int = 5,
    draws: int = 10,
    *,
    sittings: int = 0,
    seed: int = 0,
    progress: Progress = silently,
) -> Trials:
    """Compare, for every writer who has more genuine signatures than `references`.

    The first `sittings` draws take consecutive signatures, as people enroll, starting from the writer's first.
    """
    writers, kinds = np.array([s.writer for s in corpus.samples], NAMES), np.array([s.kind for s in corpus.samples])
    genuine = kinds == Kind.GENUINE
    tilts, rows = np.array([tilt(scan.ink) for scan in corpus.scans]), []
    for number, writer in enumerate(progress(list(dict.fromkeys(writers)), f"Comparing {corpus.name}")):
        own = np.flatnonzero((writers == writer) & genuine)
        others = np.flatnonzero((writers != writer) & genuine)
        description = cache(corpus.description)
        for draw in range(draws if len(own) > references else 0):
            random = np.random.default_rng([seed, number, draw])
            chosen = (np.roll(own, -draw * references) if draw < sittings else random.permutation(own))[:references]
            enrolled = corpus.matcher.enroll([corpus.descriptions[index] for index in chosen])
            strangers = random.choice(others, min(STRANGERS, len(others)), replace=False)
            for index in [*np.setdiff1d(np.flatnonzero(writers == writer), chosen), *strangers]:
                degrees = askew(tilts[index], tilts[chosen].tolist()) if corpus.scans else 0
                measures = np.atleast_1d(corpus.matcher.compare(enrolled, description(index, degrees)))
                rows.append((measures, kinds[index] if writers[index] == writer else Kind.RANDOM, writer, index, draw))
    if not rows:
        raise Unsuitable(
            f"{corpus.name}: no writer has more than {counted(references, 'genuine signature')}. Use fewer references."
        )
    measured, kind, claimed, sample, drawn = zip(*rows, strict=True)
    return Trials(np.array(measured), np.array(kind), np.array(claimed, NAMES), np.array(sample), np.array(drawn))
