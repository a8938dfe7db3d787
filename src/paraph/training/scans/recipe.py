"""From corpora to a calibrated scan network."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from paraph import models
from paraph.decision.calibration import CALIBRATION_MARK, Calibration
from paraph.errors import Unsuitable, WrongCall
from paraph.evaluation.calibrating import MIN_WRITERS, fit_calibration
from paraph.evaluation.corpora import VALIDATION_EVERY, Corpus, Kind
from paraph.evaluation.familiarity import fingerprints
from paraph.evaluation.trials import Described, Loaded, Progress, silently
from paraph.files import guard_output
from paraph.ink.canvas import COLUMNS, ROWS
from paraph.methods.scan_matcher import ScanMatcher, is_scan_network
from paraph.signature import Mode
from paraph.training.export import in_int8, to_onnx
from paraph.training.fitting import Schedule
from paraph.training.resuming import resumable
from paraph.training.scans.distilling import Imitation
from paraph.training.scans.episodes import CorpusEpisodes, load_writers
from paraph.training.scans.invented import InventedEpisodes
from paraph.training.scans.network import LATE_BLOCKS, SAVED_MARK, CellNetwork
from paraph.training.scans.verifying import Verification

IMITATION = Schedule(4000, weight_decay=0.01)
INVENTED = Schedule(4000, kernel_rate=0.001, other_rate=0.002, weight_decay=0.02)
FROM_SCRATCH = Schedule(7000, kernel_rate=0.0006, other_rate=0.002, weight_decay=0.02)
DEEPENED = Schedule(9000, kernel_rate=0.0007, other_rate=0.002, weight_decay=0.02)
FINE_TUNING = Schedule(1000, kernel_rate=0.0003, other_rate=0.001, weight_decay=0.02)


def train_matcher(
    corpora: Sequence[Path],
    output: Path,
    steps: int | None = None,
    *,
    from_scratch: bool = False,
    seed: int = 0,
    progress: Progress = silently,
) -> Calibration:
    """Train on the `fit` writers and calibrate on the `validation` writers; `test` writers are never read.

    Beside `output` go its calibration and its weights for further training (`.safetensors`).
    """
    _guard(output)
    opened = [Corpus.open(corpus) for corpus in corpora]
    if _forged_writers(opened, "validation") < MIN_WRITERS:
        raise Unsuitable(
            f"Training needs forgeries of {MIN_WRITERS * VALIDATION_EVERY} writers or more, to calibrate on every "
            f"fourth. It found {_forged_writers(opened, 'train')}, and leaves out {_forged_writers(opened, 'test')} "
            "marked test. Add writers."
        )

    torch.manual_seed(seed)
    network = CellNetwork()
    writers = [load_writers(Loaded.of(corpus.split("fit"), progress)) for corpus in opened]
    seen = fingerprints(sample for corpus in opened for sample in corpus.split("train").samples)
    episodes = CorpusEpisodes(writers)
    main = FROM_SCRATCH if from_scratch else FINE_TUNING
    steps = steps or main.steps

    def scaled(usual: Schedule) -> Schedule:
        """`steps` are those of the main stage, and the others keep their proportion to it."""
        return replace(usual, steps=math.ceil(usual.steps * steps / main.steps))

    start = None if from_scratch else ScanMatcher()
    with resumable(output, (writers, seed, start and start.version), progress) as stage:
        if start is None:
            late = network.body[-LATE_BLOCKS:]
            del network.body[-LATE_BLOCKS:]  # they would make each step about a quarter slower
            stage(Imitation(network, episodes), scaled(IMITATION))
            stage(Verification(network, InventedEpisodes(), seed), scaled(INVENTED))
            stage(Verification(network, episodes, seed), scaled(main))
            network.body.extend(late)
            stage(Verification(network, CorpusEpisodes(writers, largest=0.5), seed + 1), scaled(DEEPENED))
        else:
            network.load(start.path.with_suffix(".safetensors"))
            stage(Verification(network, episodes, seed), scaled(main))
        matcher = _publish(network.cpu(), episodes, output)
        held_out = [Loaded.of(corpus.split("validation"), progress) for corpus in opened]
        calibration = replace(_calibration(matcher, start, held_out, progress), seen=seen)
        calibration.save(matcher.calibration_path)
    return calibration


def _guard(output: Path) -> None:
    if output.suffix != ".onnx":
        raise WrongCall(f"{output}: the network is an .onnx file. Change the name's ending.")
    guard_output(output, is_scan_network)
    guard_output(output.with_suffix(".safetensors"), SAVED_MARK)
    guard_output(ScanMatcher(str(output)).calibration_path, CALIBRATION_MARK)


def _forged_writers(corpora: Sequence[Corpus], split: str) -> int:
    return sum(len({s.writer for s in corpus.split(split).samples if s.kind is Kind.SKILLED}) for corpus in corpora)


def _publish(network: CellNetwork, episodes: CorpusEpisodes, output: Path) -> ScanMatcher:
    network.save(output.with_suffix(".safetensors"))
    exported = to_onnx(network, torch.zeros(1, 1, ROWS, COLUMNS), "canvas")
    models.save_network(output, in_int8(exported, episodes.singles(64, np.random.default_rng(0))[:, None]))
    matcher = ScanMatcher(str(output))
    matcher.calibration_path.unlink(missing_ok=True)
    return matcher


def _calibration(
    matcher: ScanMatcher, start: ScanMatcher | None, held_out: Sequence[Loaded], progress: Progress
) -> Calibration:
    def described(by: ScanMatcher) -> list[Described]:
        return [Described.of(corpus, by, Mode.SCAN, progress) for corpus in held_out]

    fitted = fit_calibration(described(matcher), progress=progress, before_tuning=described(start) if start else ())
    return replace(fitted, method=ScanMatcher.name)
