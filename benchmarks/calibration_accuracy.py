"""The table in docs/decisions.md: calibrations on a few writers of the corpora in PARAPH_CORPORA, tried on the rest."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from paraph import Policy
from paraph.decision.calibration import Scale
from paraph.enrolment import scale_for
from paraph.evaluation.calibrating import DRAWS
from paraph.evaluation.kinds import Kind
from paraph.evaluation.pooling import Pool
from paraph.evaluation.scales import adapted
from paraph.evaluation.trials import Described, Loaded, run_trials
from paraph.experiments.samples import HINDI, NFI, NFI_TRACES, PERSIAN, TASK_1, Corpora
from paraph.methods.default import Default

REFERENCES, SETS, RAISED = 5, 20, 1.5


def material(corpus: Loaded) -> tuple[Pool, Scale]:
    """Its trials as `calibrate` draws them, and the scale that ships for them."""
    described = Described.of(corpus, Default())
    trials = run_trials(described, REFERENCES, DRAWS, sittings=DRAWS // 3)
    return Pool.of([trials]), scale_for(described.matcher, described.mode, REFERENCES)


def accepted(scale: Scale, pool: Pool) -> list[float]:
    passed = scale.score(pool.measures) > scale.thresholds(Policy.of("balanced")).accept
    return [100 * passed[pool.kind == kind].mean() for kind in (Kind.GENUINE, Kind.SKILLED)]


def after_calibrating(pool: Pool, shipped: Scale, writers: int) -> np.ndarray:
    """Shape (2, SETS): the genuine and the skilled accepted, among the writers left over."""
    rates = []
    for seed in range(SETS):
        few = np.isin(pool.writer, np.random.default_rng(seed).permutation(np.unique(pool.writer))[:writers])
        rates.append(accepted(adapted(pool.only(few), REFERENCES, shipped), pool.only(~few)))
    return np.transpose(rates)


def print_row(title: str, pool: Pool, shipped: Scale) -> None:
    genuine, skilled = zip(*(after_calibrating(pool, shipped, writers) for writers in (4, 10)), strict=True)
    before = accepted(shipped, pool)
    cells = [f"{before[0]:.0f}", *(f"{rates.mean():.0f} ({rates.min():.0f})" for rates in genuine)]
    cells += [f"{before[1]:.1f}", *(f"{rates.mean():.1f} ({rates.max():.1f})" for rates in skilled)]
    print(f"| {title} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    corpora = Corpora(Path(os.environ["PARAPH_CORPORA"]))
    columns = (f"{kind} accepted: shipped | 4 writers | 10 writers |" for kind in ("Genuine", "Skilled"))
    print("| Corpus |", *columns)
    print("|---" * 7 + "|")
    pool, shipped = material(corpora.load(TASK_1, "train"))
    print_row("SVC2004 Task 1", pool, shipped)
    raised = replace(shipped, weights=[*shipped.weights[:-1], shipped.weights[-1] + RAISED])
    print_row(f"The same, scores raised by {RAISED}", pool, raised)
    print_row("SigComp2009 traces", *material(corpora.load(NFI_TRACES, "train")))
    print_row("SigComp2009 scans", *material(corpora.load(NFI, "train", writers=24, genuine=12, forged=12)))
    print_row("BHSig260 Hindi", *material(corpora.load(HINDI, "validation", writers=30, genuine=16, forged=12)))
    print_row("UTSig", *material(corpora.load(PERSIAN, "validation", writers=20, genuine=16, forged=6)))
