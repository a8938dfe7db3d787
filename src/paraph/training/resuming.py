"""Runs of several stages that go on where they were stopped."""

import hashlib
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from paraph.evaluation.trials import Progress
from paraph.training.fitting import Schedule, Task, fit


@contextmanager
def resumable(output: Path, material: object, progress: Progress) -> Iterator[Callable[[Task, Schedule], None]]:
    """Gives the function that trains a stage. Its checkpoints lie beside `output` until the block ends well.

    Only a run with the same `material`, by its contents, and the same schedules so far finds a checkpoint again.
    """
    history, checkpoints = hashlib.sha256(), []
    pickle.dump(material, SimpleNamespace(write=history.update))  # in pieces: it may take gigabytes

    def stage(task: Task, schedule: Schedule) -> None:
        history.update(repr(schedule).encode())
        checkpoints.append(output.with_suffix(f".{history.hexdigest()[:8]}.pt"))
        fit(task, schedule, checkpoints[-1], progress)

    yield stage
    for checkpoint in checkpoints:
        checkpoint.unlink(missing_ok=True)
