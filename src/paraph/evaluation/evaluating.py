"""How well a method does on a corpus."""

import csv
import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from paraph.decision.calibration import Calibration
from paraph.decision.policy import POLICIES, Decision
from paraph.enrolment import calibrated_mode, scale_for
from paraph.errors import WrongCall
from paraph.evaluation.census import Census
from paraph.evaluation.corpora import Corpus, Kind
from paraph.evaluation.familiarity import seen_writers
from paraph.evaluation.metrics import cllr, equal_error_rate
from paraph.evaluation.trials import Described, Progress, Trials, run_trials, silently
from paraph.files import PathLike, guard_output, write_atomically
from paraph.methods.catalogue import choose
from paraph.methods.protocol import Method
from paraph.signature import Floats, Mode
from paraph.spreadsheets import as_text
from paraph.template_file import MAX_REFERENCES
from paraph.wording import counted

RESAMPLES = 200
SCORES_MARK = r"\Awriter,draw,file,kind,score"


class Estimate(NamedTuple):
    """A figure, and the interval that holds 95% of its values when the writers are resampled."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Errors:
    """Genuine signatures against one kind of forgery. Rates are shares from 0 to 1."""

    trials: int
    eer: Estimate
    """With one threshold for all writers, as in use."""
    eer_per_writer: Estimate
    """With each writer's best threshold, as many papers report. It takes the test's own labels to set."""
    far: Estimate
    frr: Estimate
    """Both at a score of 0, where the evidence is even."""
    cllr: Estimate


@dataclass(frozen=True)
class Summary:
    corpus: str
    method: str
    mode: Mode
    references: int
    draws: int
    writers: int
    calibrated: bool
    """If not, scores are the method's raw measure: only the equal error rates mean anything."""
    errors: dict[Kind, Errors]
    policies: dict[str, dict[Kind, dict[Decision, Estimate]]]
    """For each policy and kind of signature, the share that got each decision."""
    failures: Sequence[str] = ()
    """The message for each writer and file that was left out."""
    found: dict[str, int] = field(default_factory=dict)
    """The number of `writers`, and of usable files of each kind."""
    seen_writers: int = 0
    """How many of the `writers` trained or calibrated the model. On them, the figures are better than in use."""


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The figures, and the trials behind them."""

    summary: Summary
    corpus: Described
    trials: Trials
    scores: Floats
    decisions: dict[str, NDArray[np.str_]]

    def to_dict(self) -> dict[str, Any]:
        return _named(asdict(self.summary))

    def scores_of(self, kind: Kind) -> Floats:
        return self.scores[self.trials.kind == kind]

    def save_scores(self, path: PathLike) -> None:
        """Write a CSV file with a row for each trial. It replaces only such a file."""
        guard_output(path, SCORES_MARK)
        trials, text = self.trials, io.StringIO()
        files = [self.corpus.samples[index].path for index in trials.sample]
        columns = [map(as_text, trials.writer), trials.draw, map(as_text, map(str, files)), trials.kind]
        table = csv.writer(text)
        table.writerow(["writer", "draw", "file", "kind", "score", *self.decisions])
        table.writerows(zip(*columns, self.scores.round(4), *self.decisions.values(), strict=True))
        write_atomically(path, text.getvalue().encode(errors="replace"))

    def save_det(self, path: PathLike) -> None:
        """Draw the detection error trade-off, as `.png`, `.svg` or `.pdf`. It replaces only such a curve."""
        from paraph.evaluation.det import save_det

        summary = self.summary
        title = f"{summary.corpus}: {summary.method}, {counted(summary.references, 'reference')}"
        if summary.seen_writers:
            title += f". The model has seen {summary.seen_writers} of these {counted(summary.writers, 'writer')}"
        save_det(path, title, self.scores_of(Kind.GENUINE), {kind: self.scores_of(kind) for kind in summary.errors})


def evaluate(
    corpus: PathLike | Corpus,
    method: Method | str = "default",
    options: Mapping[str, Any] | None = None,
    *,
    references: int = 5,
    draws: int = 10,
    split: str | None = None,
    one_sitting: bool = False,
    mode: Mode | str = Mode.PRESSURE,
    calibration: Calibration | PathLike | None = None,
    seed: int = 0,
    progress: Progress = silently,
) -> Evaluation:
    """Draw `references` genuine signatures of each writer, `draws` times, and question all the others.

    `split` defaults to the `test` writers, if the corpus marks any. With `one_sitting` the references are each
    writer's first, in one draw. A poorer `mode` leaves channels of traces out, or draws them as scans.
    """
    if not 1 <= references <= MAX_REFERENCES or draws < 1:
        raise WrongCall(f"An evaluation takes 1 to {MAX_REFERENCES} references, and at least one draw.")
    method = choose(method, options)
    corpus = Corpus.open(corpus)
    split = split or ("test" if corpus.split("test").samples else "all")
    calibration = None if calibration is None else Calibration.of(calibration)
    mode = calibrated_mode(calibration, method, Mode(mode))
    census = Census.of(corpus.split(split), mode, progress)
    described = Described.of(census.loaded, method, mode, progress)
    if calibration:
        calibration.must_fit(described.matcher.key, described.matcher.version)
        if described.mode not in calibration.scales:
            raise WrongCall(
                f"The calibration serves mode {', '.join(calibration.scales)}, not {described.mode}. "
                "Evaluate in its mode, or calibrate on such signatures."
            )
    draws = 1 if one_sitting else draws
    trials = run_trials(described, references, draws, sittings=one_sitting, seed=seed, progress=progress)
    evaluation = assess(described, trials, references, calibration)
    summary = replace(
        evaluation.summary,
        method=method.key,
        failures=census.left_out(references),
        found=census.found(),
        seen_writers=len(seen_writers(described, calibration).intersection(trials.writer)),
    )
    return replace(evaluation, summary=summary)


def assess(described: Described, trials: Trials, references: int, calibration: Calibration | None = None) -> Evaluation:
    """Score and decide trials that have been run, and sum them up."""
    scale = scale_for(described.matcher, described.mode, references, calibration)
    scores = scale.score(trials.measures) if scale else trials.measures[:, 0]
    decisions = {}
    if scale:
        for name, policy in POLICIES.items():
            decided = list(map(scale.thresholds(policy).decide, scores))
            decisions[name] = np.where(described.doubtful[trials.sample], Decision.REVIEW, decided)

    kinds = [kind for kind in Kind if kind in trials.kind]
    writers = Writers(trials)
    summary = Summary(
        corpus=described.name,
        method=described.matcher.key,
        mode=described.mode,
        references=references,
        draws=int(trials.draw.max()) + 1,
        writers=len(writers.names),
        calibrated=scale is not None,
        errors={kind: _errors(writers, scores, kind) for kind in kinds if kind is not Kind.GENUINE},
        policies={
            name: {kind: {one: writers.mean(decided == one, kind) for one in Decision} for kind in kinds}
            for name, decided in decisions.items()
        },
    )
    return Evaluation(summary, described, trials, scores, decisions)


class Writers:
    """Resamples writers and not trials: one writer's trials are far from independent."""

    def __init__(self, trials: Trials) -> None:
        self.trials = trials
        self.names, self.of_trial = np.unique(trials.writer, return_inverse=True)
        count = len(self.names)
        self.resamples = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))

    def split(self, values: np.ndarray, kind: Kind) -> list[np.ndarray]:
        """Each writer's values for one kind of trial."""
        chosen = self.trials.kind == kind
        writer = self.of_trial[chosen]
        ends = np.cumsum(np.bincount(writer, minlength=len(self.names)))
        return np.split(values[chosen][np.argsort(writer, kind="stable")], ends[:-1])

    def estimate(self, figure: Callable[..., float], *groups: list[np.ndarray]) -> Estimate:
        def of(writers: np.ndarray) -> float:
            pooled = [np.concatenate([group[writer] for writer in writers]) for group in groups]
            return figure(*pooled) if all(map(len, pooled)) else np.nan

        low, high = np.nanquantile([of(writers) for writers in self.resamples], [0.025, 0.975])
        return Estimate(float(of(np.arange(len(self.names)))), float(low), float(high))

    def mean(self, values: np.ndarray, kind: Kind) -> Estimate:
        return self.estimate(np.mean, self.split(values, kind))


def _errors(writers: Writers, scores: Floats, kind: Kind) -> Errors:
    genuine, forged = writers.split(scores, Kind.GENUINE), writers.split(scores, kind)
    # A writer's own threshold is set anew for each draw of references.
    draws = writers.split(writers.trials.draw, Kind.GENUINE), writers.split(writers.trials.draw, kind)
    own = [
        np.array([equal_error_rate(good[in_good == draw], bad[in_bad == draw]) for draw in np.unique(in_bad)])
        for good, bad, in_good, in_bad in zip(genuine, forged, *draws, strict=True)
    ]
    return Errors(
        trials=sum(map(len, forged)),
        eer=writers.estimate(equal_error_rate, genuine, forged),
        eer_per_writer=writers.estimate(np.mean, own),
        far=writers.mean(scores > 0, kind),
        frr=writers.mean(scores <= 0, Kind.GENUINE),
        cllr=writers.estimate(cllr, genuine, forged),
    )


def _named(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _named(item) for key, item in value.items()}
    return value._asdict() if isinstance(value, Estimate) else value
