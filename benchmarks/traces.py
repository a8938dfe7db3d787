"""How fast traces are aligned and verified on one thread, against dtaidistance's C code.

With PARAPH_CORPORA set it uses SVC2004 Task 2, and otherwise invented signatures in the same format.
"""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from dtaidistance import dtw, dtw_ndim
from timing import in_turns

import paraph
from paraph.evaluation.corpora import Corpus, Kind
from paraph.methods.elastic.warping import Bundle
from paraph.synthesis import Writer

REFERENCES, ROUNDS = 5, 7


def signers(folder: Path) -> list[tuple[list[Path], list[Path]]]:
    """Each signer's references, and questioned files: two genuine and two forged."""
    if corpora := os.environ.get("PARAPH_CORPORA"):
        found = []
        for samples in Corpus.open(Path(corpora, "svc2004-task2")).writers().values():
            genuine, forged = ([s.path for s in samples if s.kind is kind] for kind in (Kind.GENUINE, Kind.SKILLED))
            found.append((genuine[:REFERENCES], genuine[-2:] + forged[:2]))
        return found
    found = []
    for writer in map(Writer, range(20)):
        traces = [*map(writer.sign, range(REFERENCES + 2)), *map(writer.forge, range(2))]
        paths = [save_as_svc(trace, folder / f"{writer.seed}-{n}.txt") for n, trace in enumerate(traces)]
        found.append((paths[:REFERENCES], paths[REFERENCES:]))
    return found


def save_as_svc(trace: paraph.Trace, path: Path) -> Path:
    x, y, t, pressure, stroke = (values[::2] for values in trace.arrays().values())
    button = np.diff(stroke, prepend=-1) == 0
    rows = np.column_stack([100 * x, -100 * y, 1000 * t, button, 0 * x, 0 * x, 1023 * pressure])
    np.savetxt(path, rows, "%d", header=str(len(rows)), comments="")
    return path


def functions(path: Path, channels: int) -> np.ndarray:
    """Standardised place and velocity, one row for each point of the file."""
    places = np.loadtxt(path, skiprows=1)[:, :2]
    columns = np.hstack([np.gradient(places, axis=0), places])[:, :channels]
    return np.ascontiguousarray((columns - columns.mean(axis=0)) / columns.std(axis=0))


def peer(query: np.ndarray, reference: np.ndarray) -> float:
    """With no window, as Paraph's has none."""
    if query.shape[1] == 1:
        return dtw.distance_fast(query[:, 0], reference[:, 0], use_pruning=False)
    return dtw_ndim.distance_fast(query, reference, use_pruning=False)


def race(title: str, cases: list[tuple], ours: Callable, theirs: Callable) -> None:
    def seconds(work: Callable) -> float:
        started = time.process_time()
        for case in cases:
            work(*case)
        return (time.process_time() - started) / len(cases)

    own, other = in_turns(lambda: seconds(ours), lambda: seconds(theirs), ROUNDS)
    print(f"| {title} | {1000 * own:.3f} | {1000 * other:.3f} | {other / own:.1f}x |")


def race_dtw(files: list[tuple[list[Path], list[Path]]], channels: int) -> None:
    cases = []
    for references, questioned in files:
        sequences = [functions(path, channels) for path in references]
        cases += [(functions(path, channels), sequences, Bundle(sequences)) for path in questioned]
    for query, sequences, bundle in cases:
        assert np.allclose(np.sqrt(bundle.distances(query)), [peer(query, each) for each in sequences], rtol=1e-4)
    race(
        f"DTW against {REFERENCES} references, {channels} channel{'s' * (channels > 1)}",
        cases,
        lambda query, _, bundle: bundle.distances(query),
        lambda query, sequences, _: [peer(query, each) for each in sequences],
    )


def race_verdict(files: list[tuple[list[Path], list[Path]]]) -> None:
    def read_and_compare(path: Path, _: paraph.Template, sequences: list[np.ndarray]) -> list[float]:
        query = np.ascontiguousarray(np.loadtxt(path, skiprows=1)[:, :2])
        return [peer(query, each) for each in sequences]

    cases = []
    for references, questioned in files:
        known = paraph.enroll(references), [np.loadtxt(path, skiprows=1)[:, :2].copy() for path in references]
        cases += [(path, *known) for path in questioned]
    title = f"File to verdict, against NumPy's reading and {REFERENCES} comparisons of x and y"
    race(title, cases, lambda path, template, _: paraph.verify(path, template), read_and_compare)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        files = signers(Path(scratch))
        print("| Task | Paraph, ms | dtaidistance, ms | Faster by |\n|---|---|---|---|")
        for channels in (1, 4):
            race_dtw(files, channels)
        race_verdict(files)
