"""No command writes over its input, or over a file that it did not make."""

import shutil

import pytest
from matplotlib.figure import Figure

import paraph
from paraph.synthesis import Writer, write_corpus

VERIFY = "verify genuine.png --ref references --report"
EVALUATE = "evaluate corpus/manifest.csv --references 2 --draws 1 --split all"


@pytest.fixture
def desk(examples, tmp_path):
    folder = shutil.copytree(examples, tmp_path / "desk")
    write_corpus(folder / "corpus", map(Writer, range(4)), 3, 1, traces=True)
    (folder / "link.png").symlink_to("genuine.png")
    for name in ("cheque-1.png", "cheque-page-1.png"):
        shutil.copy(folder / "forged.png", folder / name)
    Figure().savefig(folder / "plot.png")
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{VERIFY} genuine.png", "also an input"),
        (f"{VERIFY} link.png", "also an input"),
        (f"{VERIFY} forged.png", "exists"),
        (f"{VERIFY} plot.png", "exists"),
        (f"{VERIFY} references/report.png", "read as a signature"),
        (f"{EVALUATE} --scores corpus/manifest.csv", "exists"),
        (f"{EVALUATE} --scores corpus", "a folder"),
        (f"{EVALUATE} --det genuine.png", "exists"),
        (f"{EVALUATE} --scores new.csv --det new.jpg", "ending"),
        (f"{EVALUATE} --scores new.png --det new.png", "replace the scores"),
        ("calibrate corpus -o corpus/manifest.csv", "exists"),
        ("calibrate corpus -o traces/genuine.json", "exists"),
        ("convert traces/genuine.json corpus/manifest.csv", "add --overwrite"),
        ("convert traces/genuine.json traces/genuine.json --to csv --overwrite", "also an input"),
        ("find cheque.jpg --crops .", "exists"),
        ("find cheque.jpg --annotate .", "exists"),
    ],
)
def test_other_files_are_kept(command, desk, line, cause):
    before = contents(desk)
    result = command(*line.split(), cwd=desk)
    assert (result.returncode, cause in result.stderr) == (2, True), result.stderr
    assert contents(desk) == before


def test_the_library_keeps_other_files_too(desk):
    verdict = paraph.verify(desk / "genuine.png", desk / "references")
    evaluation = paraph.evaluate(desk / "corpus", references=2, draws=1, split="all")
    calibration = paraph.calibrate(desk / "corpus", draws=1)
    before = contents(desk)
    for save in (verdict.save_report, evaluation.save_scores, evaluation.save_det, calibration.save):
        with pytest.raises(paraph.ParaphError, match="was kept"):
            save(desk / "forged.png")
    assert contents(desk) == before


@pytest.mark.parametrize(
    "line",
    [
        f"{VERIFY} out.png",
        f"{VERIFY} out.html",
        f"{EVALUATE} --scores out.csv --det out.png",
        f"{EVALUATE} --det out.pdf",
        f"{EVALUATE} --det out.svg",
        "calibrate corpus --split all",
        "convert traces/genuine.json out.csv --overwrite",
        "find cheque.jpg --crops out --annotate out",
    ],
)
def test_a_command_replaces_its_own_output(command, desk, line):
    for _ in range(2):
        result = command(*line.split(), cwd=desk)
        assert result.returncode == 0, result.stderr
