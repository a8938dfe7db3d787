import shutil
from pathlib import Path

import numpy as np
import pytest

import paraph
from paraph import models
from paraph.synthesis import Writer, write_corpus

pytestmark = pytest.mark.torch


@pytest.fixture(scope="module")
def corpus(command, tmp_path_factory):
    """With the fewest writers that training takes, and four marked `test`."""
    folder = tmp_path_factory.mktemp("corpus")
    assert command("synth", folder, "--writers", 20, "--genuine", 5, "--forged", 2).returncode == 0
    return folder


@pytest.fixture(scope="module")
def weights(command, corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("weights") / "own.onnx"
    result = command("train", corpus, "--output", path, "--steps", 3)
    assert result.returncode == 0, result.stderr
    return path


def test_fine_tuned_weights_are_used_by_their_path(weights, examples):
    assert str(weights.parents[1]).encode() not in weights.read_bytes()
    assert b"site-packages" not in weights.read_bytes()

    template = paraph.Template.load(
        paraph.enroll(examples / "references", options={"weights": str(weights)}).to_bytes()
    )
    genuine, forged = (paraph.verify(examples / name, template) for name in ("genuine.png", "forged.png"))
    assert genuine.score > 0 > forged.score
    assert genuine.model != paraph.verify(examples / "genuine.png", examples / "references").model
    assert "uncalibrated" not in [reason.code for reason in genuine.reasons]


@pytest.mark.parametrize("references", [1, 3])
def test_tuning_on_the_fewest_writers_keeps_scores_true_to_their_odds(weights, tmp_path, references):
    others = write_corpus(tmp_path, map(Writer, range(100, 112)), 5, 2)
    tuned, shipped = (
        paraph.evaluate(others, options=options, references=references, draws=4, split="train").summary.errors
        for options in ({"weights": weights}, {})
    )
    assert tuned["skilled"].cllr.value < shipped["skilled"].cllr.value + 0.15


@pytest.mark.parametrize(("split", "seen"), [("fit", 12), ("validation", 4), ("test", 0)])
def test_an_evaluation_counts_the_writers_behind_the_weights(corpus, weights, split, seen):
    evaluation = paraph.evaluate(corpus, options={"weights": weights}, references=3, draws=1, split=split)
    assert evaluation.summary.seen_writers == seen


def test_a_calibration_of_the_same_name_leaves_the_networks_own(command, corpus, weights, examples, tmp_path):
    copy = shutil.copytree(weights.parent, tmp_path / "copy") / weights.name

    def verdict():
        return paraph.verify(examples / "genuine.png", examples / "references", options={"weights": copy})

    before = verdict()
    assert command("calibrate", corpus, "--split", "test", "--output", copy.with_suffix(".json")).returncode == 0
    assert verdict() == before


def test_too_few_writers_are_counted_apart_from_those_marked_test(command, tmp_path):
    command("synth", tmp_path / "few", "--writers", 16, "--genuine", 1, "--forged", 1, "--traces")
    result = command("train", tmp_path / "few", "--output", tmp_path / "own.onnx")
    assert "found 13, and leaves out 3 marked test" in result.stderr


@pytest.mark.parametrize("name", ["model.onnx", "model.safetensors", "model.onnx.calibration"])
def test_training_keeps_files_that_it_did_not_make(corpus, tmp_path, name):
    from paraph.training.scans.recipe import train_matcher

    other = Path(shutil.copy(models.FOLDER / "triage.onnx", tmp_path / name))
    with pytest.raises(paraph.ParaphError, match=f"{name}: this file exists"):
        train_matcher([corpus], tmp_path / "model.onnx", steps=1)
    assert other.read_bytes() == (models.FOLDER / "triage.onnx").read_bytes()


def test_a_checkpoint_follows_the_signatures_and_goes_when_the_run_ends(command, corpus, tmp_path):
    from paraph.training.scans.recipe import train_matcher

    def steps_taken_before_a_stop(folder):
        taken = []

        def progress(items, title):
            yield from items
            if title.startswith("Training"):
                taken.extend(items)
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            train_matcher([folder], tmp_path / "own.onnx", steps=1, progress=progress)
        return taken

    moved = shutil.copytree(corpus, tmp_path / "moved")
    assert steps_taken_before_a_stop(moved) == [0]
    shutil.copy(moved / "4/genuine-0.png", moved / "0/genuine-0.png")
    assert steps_taken_before_a_stop(moved) == [0]
    stopped = set(tmp_path.glob("*.pt"))
    result = command("train", corpus.name, "--steps", 1, "--output", tmp_path / "own.onnx", cwd=corpus.parent)
    assert "from step 1" in result.stderr
    assert set(tmp_path.glob("*.pt")) < stopped


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    import torch

    from paraph.training import fitting

    class Task:
        def __init__(self):
            torch.manual_seed(0)
            self.network = torch.nn.Conv2d(16, 16, 3)

        def loss(self, step):
            pictures = torch.randn(2, 16, 5, 5, generator=torch.Generator().manual_seed(step))
            return (self.network(pictures) - 1).square().mean()

    def run(name, steps_taken):
        fitting.fit(task := Task(), fitting.Schedule(4, 0.5, 0.5), tmp_path / name, steps_taken)
        return np.concatenate([weight.detach().flatten() for weight in task.network.parameters()])

    monkeypatch.setattr(fitting, "CHECKPOINT_EVERY", 2)
    whole = run("whole", lambda steps, title: steps)
    half = run("broken", lambda steps, title: steps[:2])
    assert not np.allclose(half, whole, atol=1e-4)
    np.testing.assert_allclose(run("broken", lambda steps, title: steps), whole, atol=1e-5)


def test_invented_episodes_hold_a_writer_their_forgers_and_a_twin():
    from paraph.methods.scan_matcher import ScanMatcher, cells_of, likeness
    from paraph.signature import Scan
    from paraph.training.scans.episodes import GENUINE, SIZE
    from paraph.training.scans.invented import InventedEpisodes

    canvases = InventedEpisodes().batch(8, np.random.default_rng(0))[:, 0]
    cells = [cells_of(ScanMatcher().describe(Scan((255 * canvas).astype(np.uint8)))) for canvas in canvases]
    to_first = np.array([[likeness(cells[i], each) for each in cells[i : i + SIZE]] for i in range(0, 8 * SIZE, SIZE)])
    stranger = np.mean([likeness(cells[i - SIZE], cells[i]) for i in range(0, 8 * SIZE, SIZE)])
    assert to_first[:, -1].mean() > to_first[:, 1:GENUINE].mean() > to_first[:, GENUINE:-1].mean() > stranger
