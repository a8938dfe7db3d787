"""Fit a calibration: weights that make measures a likelihood ratio, and the spread of that ratio on unseen data."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from paraph.decision.calibration import DEVIATES, Calibration, Scale
from paraph.enrolment import scale_for
from paraph.errors import Unsuitable
from paraph.evaluation.corpora import Corpus, Kind
from paraph.evaluation.trials import Described, Loaded, Progress, Trials, run_trials, silently
from paraph.files import PathLike
from paraph.methods.catalogue import choose
from paraph.methods.protocol import Method
from paraph.signature import Floats, Mode

REFERENCE_COUNTS = (1, 2, 3, 5, 8, 12)
MIN_WRITERS = 4
FOLDS = 4
PENALTY = {Kind.SKILLED: 1e-3, Kind.RANDOM: 1e-5}
"""On large weights. Strangers hardly overlap with genuine signatures, so more would flatten their ratio."""
SEEN_ENOUGH = 5
"""A tail is read from the data as far as this many signatures lie beyond, and from a normal curve after that."""


def calibrate(
    corpora: PathLike | Corpus | Sequence[PathLike | Corpus],
    method: Method | str = "default",
    options: Mapping[str, Any] | None = None,
    *,
    split: str = "train",
    draws: int = 6,
    progress: Progress = silently,
) -> Calibration:
    """Fit `method`'s calibration to your own signatures. Writers marked `test` are left out unless `split` says so.

    With genuine signatures only, what is known of skilled forgeries is kept from the calibration that ships.
    """
    method = choose(method, options)
    given = corpora if isinstance(corpora, Sequence) and not isinstance(corpora, str) else [corpora]
    loaded = [Loaded.of(Corpus.open(corpus).split(split), progress) for corpus in given]
    richest = [Described.of(corpus, method, progress=progress) for corpus in loaded]
    mode = min((corpus.mode for corpus in richest), key=list(Mode).index)
    described = [d if d.mode is mode else Described.of(c, method, mode) for c, d in zip(loaded, richest, strict=True)]
    return fit_calibration(described, draws, progress=progress)


def fit_calibration(
    corpora: Sequence[Described],
    draws: int = 6,
    counts: Sequence[int] = REFERENCE_COUNTS,
    progress: Progress = silently,
) -> Calibration:
    """One calibration from corpora that one matcher described, with a set of scales for each mode among them."""
    scales: dict[Mode, list[Scale]] = {}
    for mode in dict.fromkeys(corpus.mode for corpus in corpora):
        alike = [corpus for corpus in corpora if corpus.mode is mode]
        for count in progress(counts, f"Calibrating for {mode}"):
            able = [corpus for corpus in alike if _writers_with(corpus, count + 1) >= MIN_WRITERS]
            if len(able) < len(alike) and mode in scales:
                break  # a scale fitted without the harder corpora would be too sure of itself
            if not able:
                raise Unsuitable(f"Calibration needs {MIN_WRITERS} writers with two or more genuine signatures each.")
            trials = [run_trials(corpus, count, draws, sittings=draws // 3) for corpus in able]
            scales.setdefault(mode, []).append(fit_scale(trials, count, scale_for(able[0].matcher, mode, count)))
    matcher = corpora[0].matcher
    return Calibration(matcher.key, matcher.version, "; ".join(dict.fromkeys(map(_summary, corpora))), scales)


def fit_scale(trials: Sequence[Trials], references: int, known: Scale | None = None) -> Scale:
    """The scale for one number of references, from the trials of each corpus.

    Error rates are read from scores that were given without their own corpus, or with fewer than three corpora
    without their own writers, so that they hold on a new scanner. `known` stands in if there are no forgeries.
    """
    measures, kind = np.concatenate([t.measures for t in trials]), np.concatenate([t.kind for t in trials])
    corpus = np.concatenate([np.full(len(t.kind), number) for number, t in enumerate(trials)])
    sample = np.concatenate([t.sample for t in trials]) * len(trials) + corpus
    _, cell, sizes = np.unique(np.char.add(kind, corpus.astype(str)), return_inverse=True, return_counts=True)
    writer = np.concatenate([np.char.add(t.writer, f"/{number}") for number, t in enumerate(trials)])
    # No large corpus drowns the others, and no single writer of a small one sets a threshold.
    weight = (np.sqrt([len(set(writer[cell == each])) for each in range(len(sizes))]) / sizes)[cell]

    def regression(against: Kind, rows: NDArray[np.bool_] | bool = True) -> Floats:
        rows = rows & np.isin(kind, [Kind.GENUINE, against])
        return _log_ratio_weights(measures[rows], kind[rows] == Kind.GENUINE, weight[rows], PENALTY[against])

    def distribution(scores: Floats, of: Kind) -> list[float]:
        return _quantiles(scores[kind == of], weight[kind == of], distinct(of))

    def distinct(of: Kind) -> int:
        return len(np.unique(sample[kind == of]))

    identity = _digits(regression(Kind.RANDOM))
    forged_writers = np.unique(writer[kind == Kind.SKILLED])
    if len(forged_writers) < MIN_WRITERS:
        if known is None:
            raise Unsuitable(
                f"This method ships no calibration, so it needs forgeries of {MIN_WRITERS} or more writers."
            )
        scores = known.score(measures)
        # Where these signers score higher than those behind the known scale, their forgers may too.
        genuine = distribution(scores, Kind.GENUINE)
        lift = max(0, genuine[len(genuine) // 2] - known.genuine[len(genuine) // 2])
        skilled = _digits(np.add(known.skilled, lift))
        random, support = distribution(scores, Kind.RANDOM), min(known.support, distinct(Kind.GENUINE))
        return replace(known, references=references, genuine=genuine, skilled=skilled, random=random, support=support)
    by_corpus = len(np.unique(corpus[kind == Kind.SKILLED])) >= 3
    fold = corpus if by_corpus else np.searchsorted(forged_writers, writer) % FOLDS
    scores = np.empty(len(kind))
    for held in np.unique(fold):
        weights = regression(Kind.SKILLED, fold != held)
        scores[fold == held] = measures[fold == held] @ weights[:-1] + weights[-1]
    genuine, skilled, random = (distribution(scores, of) for of in (Kind.GENUINE, Kind.SKILLED, Kind.RANDOM))
    support = min(distinct(Kind.GENUINE), distinct(Kind.SKILLED))
    return Scale(references, _digits(regression(Kind.SKILLED)), identity, genuine, skilled, random, support)


def _log_ratio_weights(measures: Floats, genuine: NDArray[np.bool_], weight: Floats, penalty: float = 1e-3) -> Floats:
    """Logistic regression at even odds, whose output is then a likelihood ratio (Brümmer and du Preez 2006)."""
    weight = weight / np.where(genuine, weight[genuine].sum(), weight[~genuine].sum())
    centre, spread = measures.mean(axis=0), measures.std(axis=0)
    spread[spread <= 1e-9 * np.abs(centre)] = np.inf  # a constant measure says nothing
    model = LogisticRegression(alpha=penalty, max_iter=500).fit((measures - centre) / spread, genuine, weight)
    slopes = model.coef_[0] / spread
    return np.append(slopes, model.intercept_[0] - slopes @ centre) / np.log(10)


def _quantiles(scores: Floats, weight: Floats, distinct: int) -> list[float]:
    normal = NormalDist()
    reach = max(1.0, -normal.inv_cdf(min(0.5, SEEN_ENOUGH / distinct)))
    seen = np.clip(DEVIATES, -reach, reach)
    values = np.quantile(scores, [normal.cdf(z) for z in seen], weights=weight, method="inverted_cdf")
    median = values[len(values) // 2]
    slope = np.where(DEVIATES < 0, median - values[0], values[-1] - median) / reach
    return np.round(values + (DEVIATES - seen) * slope, 3).tolist()


def _digits(values: Floats) -> list[float]:
    return [float(f"{value:.6g}") for value in values]


def _writers_with(corpus: Described, genuine: int) -> int:
    counts = Counter(s.writer for s in corpus.samples if s.kind is Kind.GENUINE)
    return sum(count >= genuine for count in counts.values())


def _summary(corpus: Described) -> str:
    kinds = [sample.kind for sample in corpus.samples]
    return (
        f"{corpus.name}: {len({sample.writer for sample in corpus.samples})} writers, "
        f"{kinds.count(Kind.GENUINE)} genuine, {kinds.count(Kind.SKILLED)} skilled"
    )


def support_in_words(calibration: Calibration) -> str:
    """What the data behind a calibration can show, and what is only extrapolated."""
    lines = [f"It rests on {calibration.data}."]
    for mode, scales in calibration.scales.items():
        support = scales[0].support
        # The rule of three: no error in n trials leaves a rate of up to 3/n likely.
        lines.append(
            f"Mode {mode}: with {support} signatures in the smaller class, error rates under {min(1, 3 / support):.1%} "
            f"are extrapolated. More than {scales[-1].references} references count as {scales[-1].references}."
        )
    if all(part.endswith(" 0 skilled") for part in calibration.data.split("; ")):
        lines.append("Without forgeries it sets only the rate of wrong rejects; that of wrong accepts stays borrowed.")
    return "\n".join(lines)
