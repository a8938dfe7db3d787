"""Make the document networks' weights from labelled pages and corpora of signatures."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from paraph import models
from paraph.evaluation.corpora import Corpus
from paraph.evaluation.trials import Progress, silently
from paraph.files import guard_output
from paraph.ink import compass, locating, stripping, triage
from paraph.training.detector.compass import CompassTask
from paraph.training.detector.detection import DetectionTask
from paraph.training.detector.material import gather_supplies, real_crops, real_pages
from paraph.training.detector.stripping import StrippingTask
from paraph.training.detector.triage import TriageTask
from paraph.training.export import to_onnx
from paraph.training.fitting import Schedule, Task
from paraph.training.resuming import resumable

STEPS = {"detector": 11000, "stripper": 46000, "triage": 28000, "compass": 10000}
WHOLE_PAGES = Schedule(7000, kernel_rate=0.0012, other_rate=0.001, weight_decay=0.1)
"""How the detector goes on after its steps on windows."""
DECOYS = Schedule(14000, kernel_rate=0.0015, other_rate=0.0015)
"""How the stripper goes on once it can follow a stroke."""
CROPS_A_CORPUS = 1200


def train(
    pages: Path,
    corpora: Sequence[Path],
    output: Path,
    typefaces: Sequence[Path] = (),
    hands: Sequence[Path] = (),
    length: float = 1,
    only: Sequence[str] = (),
    progress: Progress = silently,
) -> None:
    """Write the ONNX files to `output`. Only `fit` pages and writers are seen; `length` scales the steps."""
    outputs = {name: output / f"{name}.onnx" for name in only or STEPS}
    for path in outputs.values():
        guard_output(path, _is_document_network)
    real = list(real_pages(pages, "fit"))
    writers = [Corpus.open(path).split("fit") for path in corpora]
    supplies = gather_supplies(writers, real, typefaces, hands)
    crops = [crop for corpus in writers for crop in real_crops(corpus, CROPS_A_CORPUS, np.random.default_rng(0))]
    torch.manual_seed(0)
    tasks: dict[str, Task] = {
        "detector": DetectionTask(supplies, real),
        "stripper": StrippingTask(supplies),
        "triage": TriageTask(supplies, real, crops),
        "compass": CompassTask(supplies, real),
    }

    material = real, crops, replace(supplies, typefaces=()), [path.read_bytes() for path in supplies.typefaces]

    def scaled(usual: Schedule) -> Schedule:
        return replace(usual, steps=max(1, round(length * usual.steps)))

    with ExitStack() as runs:  # the checkpoints of the first networks are needed until the last is written
        for name, path in outputs.items():
            task, stage = tasks[name], runs.enter_context(resumable(path, material, progress))
            stage(task, scaled(Schedule(STEPS[name])))
            if isinstance(task, DetectionTask):
                task.whole = True
                stage(task, scaled(WHOLE_PAGES))
            if isinstance(task, StrippingTask):
                task.decoys = True
                stage(task, scaled(DECOYS))
            models.save_network(path, _exported(name, task.network))


def _is_document_network(path: Path) -> bool:
    return list(models.inputs_of(path)) in (["marks"], ["thumbnail"])


def _exported(name: str, network: torch.nn.Module) -> bytes:
    example = torch.zeros(1, 1, triage.ROWS, triage.COLUMNS)
    if name == "triage":
        return to_onnx(network, example, "thumbnail")
    if name == "compass":
        return to_onnx(network, torch.zeros(1, 1, compass.SIDE, compass.SIDE), "thumbnail")
    block = locating.BLOCK if name == "detector" else stripping.BLOCK
    any_size = {2: block * torch.export.Dim("rows"), 3: block * torch.export.Dim("columns")}
    return to_onnx(network, example, "marks", dynamic_shapes=(any_size,))
