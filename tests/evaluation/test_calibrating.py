"""Calibrating on a handful of writers."""

import re
import shutil
from dataclasses import replace

import pytest

import paraph
from paraph.evaluation.corpora import Corpus, Kind
from paraph.signature import Mode
from paraph.synthesis import Writer, write_corpus


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return Corpus.open(write_corpus(tmp_path_factory.mktemp("traces"), map(Writer, range(20)), 8, 4, traces=True))


def part(corpus, writers):
    return replace(corpus, samples=tuple(s for s in corpus.samples if int(s.writer) in writers))


def shares(corpus, calibration=None, **options):
    summary = paraph.evaluate(corpus, split="all", draws=3, calibration=calibration, **options).summary
    return {
        (kind, decision): share.value
        for kind, decisions in summary.policies["balanced"].items()
        for decision, share in decisions.items()
    }


@pytest.mark.parametrize(("first", "references"), [(0, 1), (4, 2), (8, 5)])
def test_four_writers_do_about_as_well_as_the_shipped_calibration(corpus, first, references):
    few = set(range(first, first + 4))
    calibration = paraph.calibrate(part(corpus, few), split="all", draws=3)
    others = part(corpus, set(range(20)) - few)
    own, shipped = (shares(others, each, references=references) for each in (calibration, None))
    assert own["genuine", "accept"] > shipped["genuine", "accept"] - 0.1
    assert own["random", "reject"] > shipped["random", "reject"] - 0.02
    for error in (("skilled", "accept"), ("genuine", "reject")):
        assert own[error] < max(0.01, shipped[error]) + 0.02


def test_forgers_who_do_better_than_ours_raise_the_threshold(corpus):
    few = part(corpus, range(4))
    # Forgeries that are really genuine are as good as forgeries get.
    samples = [
        replace(s, kind=Kind.SKILLED) if s.path.stem[-1] in "567" else s for s in few.samples if s.kind == "genuine"
    ]
    calibration = paraph.calibrate(replace(few, samples=tuple(samples)), split="all", draws=3)
    others = part(corpus, range(8, 20))
    accepted = [shares(others, each, references=3)["genuine", "accept"] for each in (calibration, None)]
    assert accepted[0] < accepted[1] / 2


def test_a_calibration_with_pressure_serves_poorer_traces(corpus, examples):
    calibration = paraph.calibrate(part(corpus, range(4)), split="all", draws=2)
    assert set(calibration.scales) == {"pressure", "time", "shape"}
    template = paraph.enroll(examples / "traces/references", calibration=calibration)
    own, shipped = (
        paraph.verify(examples / "traces/genuine.json", known) for known in (template, examples / "traces/references")
    )
    assert own.mode == "time"
    assert own.score != shipped.score


def test_an_evaluation_says_how_many_of_its_writers_calibrated_it(command, corpus, tmp_path):
    paraph.calibrate(part(corpus, range(4)), draws=2).save(own := tmp_path / "own.json")
    for writer in (2, 3, 5):
        shutil.copytree(corpus.samples[0].path.parents[1] / str(writer), tmp_path / f"renamed/person-{writer}")
    result = command("evaluate", tmp_path / "renamed", "--draws", 1, "--calibration", own)
    assert "Warning: 2 writers of renamed trained or calibrated" in result.stdout
    assert paraph.evaluate(part(corpus, {4, 9}), draws=1, calibration=own).to_dict()["seen_writers"] == 0


def test_the_public_corpora_behind_what_ships_count_as_seen(corpus):
    public = replace(part(corpus, range(5)), name="svc2004-task1")
    assert [paraph.evaluate(public, draws=1, split=split).summary.seen_writers for split in ("all", "test")] == [4, 0]


def only(calibration, mode):
    return replace(calibration, scales={mode: calibration.scales[mode]})


def test_a_calibration_without_pressure_serves_traces_with_it(corpus):
    few = part(corpus, range(4))
    calibration = only(paraph.calibrate(few, split="all", draws=2), Mode.TIME)
    trace, *known = map(Writer(76, "latin").sign, range(4))
    template = paraph.Template.load(paraph.enroll(known, calibration=calibration).to_bytes())
    pressed, timed = (paraph.verify(each, template) for each in (trace, trace.reduced(Mode.TIME)))
    assert (pressed.mode, pressed.score) == ("time", timed.score)
    assert timed.score != paraph.verify(trace.reduced(Mode.TIME), known).score
    assert paraph.evaluate(few, split="all", draws=1, calibration=calibration).summary.mode == "time"
    with pytest.raises(paraph.ParaphError, match="serves mode time, not shape"):
        paraph.evaluate(few, split="all", draws=1, calibration=calibration, mode="shape")


@pytest.mark.parametrize("forged", [{"4"}, {"0", "1", "2"}, {"0", "1", "2", "3"}])
def test_the_command_says_what_it_used_and_what_held_out_writers_show(command, corpus, tmp_path, forged):
    samples = [s for s in part(corpus, range(5)).samples if s.kind == "genuine" or s.writer in forged]
    rows = ["path,writer,kind", *(f"{s.path},{s.writer},{s.kind}" for s in samples), "lost.csv,9,genuine"]
    (tmp_path / "manifest.csv").write_text("\n".join(rows))
    result = command("calibrate", tmp_path, "--output", tmp_path / "own.json")
    assert f"5 writers, 40 genuine, {4 * len(forged)} skilled" in result.stderr
    assert "lost.csv" in result.stderr
    enough = len(forged) == 4
    assert f"40 genuine, {16 * enough} skilled" in result.stdout
    assert ("stays borrowed" in result.stdout) is not enough
    accepted = dict(re.findall(r"(yours|shipped) +genuine +([\d.]+)%", result.stdout))
    assert float(accepted["yours"]) == pytest.approx(float(accepted["shipped"]), abs=15)
