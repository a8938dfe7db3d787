"""Make again what the published methods ship with: `python -m paraph.experiments.shipping CORPORA [METHOD...]`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, cast

import cv2
import numpy as np
import typer

from paraph.cli.common import progress, tell
from paraph.crops import signature_of
from paraph.decision.calibration import STRANGER_SHARE, Calibration, Scale, quantile
from paraph.decision.policy import POLICIES
from paraph.evaluation.calibrating import fit_scale
from paraph.evaluation.corpora import Kind
from paraph.evaluation.trials import Described, Loaded, Trials, run_trials
from paraph.experiments.samples import DUTCH, HINDI, NFI, NFI_TRACES, PERSIAN, TASK_1, Corpora
from paraph.experiments.scoring import KERNELS, each_described, family, textures
from paraph.ink.drawing import as_scan
from paraph.methods.background import SHIPPED
from paraph.methods.figures import resized
from paraph.methods.protocol import Method
from paraph.models import CALIBRATIONS
from paraph.signature import Mode, Scan
from paraph.synthesis import Writer, scan

INVENTED = range(900_000, 900_100)
"""The background's writers, numbered far from those of any example or test."""
GRAY_STEP = 51
"""The background keeps six levels of ink, which makes its file small."""
COUNTS, DRAWS = (1, 2, 3, 5, 8), 3
WRITERS, GENUINE, FORGED = 24, 14, 12


def families() -> list[list[Method]]:
    """Every variant that ships calibrated. The vote comes last, because it needs its members' calibrations."""
    return [
        *(family(name) for name in ("mask-overlap", "relative-distance", "shadow-mask", "cluster-points")),
        family("temporal-distance", [{}, {"clock": "absolute"}]),
        family("slope-histogram", [{}, {"standardise": True}]),
        *textures(),
        *(family(name, KERNELS) for name in ("circular-grid", "circular-grid-dft", "rectangular-grid")),
        *(family(name, sectors=count) for name in ("circular-grid", "circular-grid-dft") for count in (8, 32)),
        *(family("geometric-points", depth=depth) for depth in (2, 4)),
        *(family("geometric-points", parts=parts) for parts in ("equal-size", "equal-ink")),
        family("vote", [{}, {"rule": "plurality"}, {"rule": "apborda"}]),
    ]


def make_background(path: Path = SHIPPED) -> None:
    inks = [resized(cast(Scan, signature_of(scan(Writer(seed).sign(0), seed))).ink) for seed in INVENTED]
    pages = [(np.rint(ink / GRAY_STEP) * GRAY_STEP).astype(np.uint8) for ink in inks]
    deflate = [cv2.IMWRITE_TIFF_COMPRESSION, cv2.IMWRITE_TIFF_COMPRESSION_ADOBE_DEFLATE]
    cv2.imwritemulti(str(path), pages, [*deflate, cv2.IMWRITE_TIFF_PREDICTOR, cv2.IMWRITE_TIFF_PREDICTOR_NONE])


def calibrations(methods: Sequence[Method], scans: list[Loaded], traces: list[Loaded]) -> list[Calibration]:
    """One for each of a family. Pressure is of no use to these methods, so it shares the scales for time."""
    scales: list[dict[Mode, list[Scale]]] = [{} for _ in methods]
    used: list[Loaded] = []
    for mode in (mode for mode in (Mode.SCAN, Mode.SHAPE, Mode.TIME) if mode in methods[0].modes):
        used += (corpora := scans if mode is Mode.SCAN else traces)
        for table, *seen in zip(scales, *(each_described(corpus, methods, mode) for corpus in corpora), strict=True):
            table[mode] = [_scale(seen, count) for count in COUNTS]
            if mode is Mode.TIME and Mode.PRESSURE in methods[0].modes:
                table[Mode.PRESSURE] = table[mode]
    data = "; ".join(dict.fromkeys(f"{c.name}: {len({s.writer for s in c.samples})} writers" for c in used))
    return [Calibration(method.key, "", data, table) for method, table in zip(methods, scales, strict=True)]


def _scale(corpora: Sequence[Described], references: int) -> Scale:
    trials = [run_trials(corpus, references, DRAWS, sittings=1) for corpus in corpora]
    return cautious(fit_scale(trials, references), trials)


def cautious(scale: Scale, trials: Sequence[Trials]) -> Scale:
    """The scale moved so that `balanced` holds on each corpus, and not only on their average.

    These methods were not trained to ignore the scanner or the script, so their errors differ widely among corpora.
    """

    def moved(kept: Sequence[float], kind: Kind, share: float) -> list[float]:
        outward = 1 if share > 0.5 else -1
        edges = np.array([np.quantile(scale.score(t.measures[t.kind == kind]), share) for t in trials])
        # A hair more, because a vote's few scores are each shared by many signatures.
        shift = max(0, *(outward * (edges - quantile(kept, share)) + 0.01))
        return np.round(np.add(kept, outward * shift), 2).tolist()

    policy = POLICIES["balanced"]
    return replace(
        scale,
        genuine=moved(scale.genuine, Kind.GENUINE, policy.false_reject),
        skilled=moved(scale.skilled, Kind.SKILLED, 1 - policy.false_accept),
        random=moved(scale.random, Kind.RANDOM, 1 - policy.false_accept * STRANGER_SHARE),
    )


def main(folder: Path, names: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Write the background and every calibration, or only the calibrations of the methods named."""
    if not names:
        make_background()
    corpora = Corpora(folder, progress=progress)
    *scans, task_1, nfi = (
        corpora.load(name, "train", WRITERS, GENUINE, FORGED)
        for name in (DUTCH, NFI, HINDI, PERSIAN, TASK_1, NFI_TRACES)
    )
    scans.append(
        replace(task_1, signatures=list(map(as_scan, task_1.signatures)))
    )  # users give these methods traces too
    for methods in families():
        for calibration in (
            calibrations(methods, scans, [task_1, nfi]) if methods[0].name in (names or [methods[0].name]) else ()
        ):
            calibration.save(CALIBRATIONS / f"{calibration.method}.json")
            tell(f"Calibrated {calibration.method}")


if __name__ == "__main__":
    typer.run(main)
