"""How fast invented signatures are made, and how hard they are beside real ones (with PARAPH_CORPORA set)."""

import os
import time
from pathlib import Path

import cv2
import numpy as np

from paraph.crops import signature_of
from paraph.enrolment import scale_for
from paraph.evaluation.corpora import Corpus, Kind, Sample
from paraph.evaluation.metrics import equal_error_rate
from paraph.evaluation.trials import Described, Loaded, run_trials
from paraph.methods.default import Default
from paraph.synthesis import Writer, scan

WRITERS = 50
REFERENCES = 5
REAL = ("sigcomp2011-dutch", "bhsig260-hindi", "svc2004-task1")


def print_speed() -> None:
    started = time.process_time()
    traces = [Writer(seed).sign(0) for seed in range(300)]
    signed = time.process_time()
    for seed, trace in enumerate(traces):
        scan(trace, seed)
    print(f"A new writer and a signature: {1000 * (signed - started) / len(traces):.1f} ms")
    print(f"Its scan at 300 dpi: {1000 * (time.process_time() - signed) / len(traces):.1f} ms\n")


def invented(form: str) -> Loaded:
    loaded = Loaded(f"invented {form}", [], [], [])
    for writer in map(Writer, range(WRITERS)):
        for kind, make, count in (Kind.GENUINE, writer.sign, 10), (Kind.SKILLED, writer.forge, 5):
            for trace in map(make, range(count)):
                loaded.samples.append(Sample(Path(), str(writer.seed), kind))
                loaded.signatures.append(trace if form == "traces" else signature_of(scan(trace, len(loaded.samples))))
    return loaded


def print_difficulty(loaded: Loaded) -> None:
    described = Described.of(loaded, Default())
    trials = run_trials(described, REFERENCES, draws=2)
    scores = scale_for(described.matcher, described.mode, REFERENCES).score(trials.measures)
    genuine, skilled, strangers = (scores[trials.kind == kind] for kind in (Kind.GENUINE, Kind.SKILLED, Kind.RANDOM))
    errors = (f"{equal_error_rate(genuine, other):.1%}" for other in (skilled, strangers))
    spreads = (f"{np.mean(each):+.1f} ± {np.std(each):.1f}" for each in (genuine, skilled))
    print("|", " | ".join([loaded.name, str(len(set(trials.writer))), *errors, *spreads]), "|")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    print_speed()
    print(
        "| Corpus | Writers | Skilled EER | Stranger EER | Genuine score | Forgery score |\n|---|---|---|---|---|---|"
    )
    for form in "scans", "traces":
        print_difficulty(invented(form))
    if corpora := os.environ.get("PARAPH_CORPORA"):
        for name in REAL:
            print_difficulty(Loaded.of(Corpus.open(Path(corpora, name)).split("validation")))
