"""Corpora as people arrange them."""

import shutil

import pytest

import paraph
from paraph.evaluation.corpora import Corpus
from paraph.synthesis import Writer, write_corpus

NAMES = ["ana", "ben", "cy"]


def arranged(folder, *patterns):
    """The files that each pattern gives, and whose they are."""
    groups = [
        {
            folder / pattern.format(name=name, Name=name.title(), n=n, serial=3 * number + n): name
            for number, name in enumerate(NAMES)
            for n in (1, 2, 3)
        }
        for pattern in patterns
    ]
    for path in (path for group in groups for path in group):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return groups


@pytest.mark.parametrize(
    "patterns",
    [
        ["{name}/00{n}_01.txt"],
        ["{name}/001_0{n}.txt"],
        ["{name}/00{serial}_01.txt"],
        ["{name}/000000{n}_01.txt"],
        ["{name}/day{n}/1.txt"],
        ["{name}_Session_{n}/1.txt"],
        ["{name}/2026-01-0{n}/1.txt"],
        ["archive/{name}/scans/{n}.txt"],
        ["{name}_genuine/{n}.txt", "{name}_forged/{n}.txt"],
        ["genuine_signatures/{name}/{n}.txt", "forged_signatures/{name}/{n}.txt"],
        ["genuine/{name}/{n}.txt", "forged/{Name}/{n}.txt"],
        ["train/{name}/{n}.txt", "test/{name}_forg/{n}.txt"],
        ["{name}/{name}Genuine{n}.txt", "{name}/{name}Forged{n}.txt"],
        ["{name}/not_forged/{n}.txt", "{name}/{name}forgery{n}.txt"],
        ["{name}/real/{n}.txt", "{name}/impostor/{n}.txt"],
        ["{name}/G{n}.txt", "{name}/F{n}.txt"],
        ["{name}/F_Lee_{n}.txt"],
    ],
    ids=" ".join,
)
def test_ordinary_folders_give_the_right_writers_and_kinds(patterns, tmp_path):
    groups = zip(arranged(tmp_path, *patterns), ("genuine", "skilled"), strict=False)
    expected = {(path, writer, kind) for group, kind in groups for path, writer in group.items()}
    assert {(s.path, s.writer, s.kind) for s in Corpus.open(tmp_path).samples} == expected


@pytest.mark.parametrize(
    ("patterns", "cause"),
    [
        (["{name}/monday/{n}.txt", "{name}/friday/{n}.txt"], r"could be '\w+' or '\w+day'"),
        (["genuine/{name}/{n}.txt", "forged/{name}x/{n}.txt"], r"forgery of '\w+x', who has no genuine"),
        (["{name}/00{n}_0{serial}.txt"], "named as in SigComp2011"),
        (["{name}/U1S{n}.txt"], "named as in SVC2004"),
    ],
)
def test_doubtful_folders_are_refused_with_the_cause(patterns, cause, tmp_path):
    arranged(tmp_path, *patterns)
    with pytest.raises(paraph.ParaphError, match=f"{cause}.*manifest.csv"):
        paraph.evaluate(tmp_path)


def test_writers_numbered_apart_for_training_and_testing_are_different_people(tmp_path):
    arranged(tmp_path, "train{serial}/1.txt", "test{serial}/1.txt")
    assert len(Corpus.open(tmp_path).writers()) == 18


def test_what_was_found_and_left_out_is_told(command, examples, tmp_path):
    write_corpus(tmp_path, map(Writer, range(3)), 4, 2, traces=True).rename(tmp_path / "list.txt")
    next((tmp_path / "2").glob("genuine*")).unlink()
    shutil.copy(examples / "genuine.png", tmp_path / "0/preview.png")
    shutil.copy(examples / "traces/genuine.json", tmp_path / "1/phone.json")
    result = command("evaluate", tmp_path, "--references", 3, "--draws", 1)
    assert "3 references, 1 draw." in " ".join(result.stdout.split())
    assert "2 writers, method default (pressure)" in result.stdout
    for said in (
        "3 writers, 11 genuine, 6 skilled, 0 simple",
        "Left out writer 2: 4 genuine signatures are needed, and there are 3",
        "preview.png: it is a picture among pen traces",
        "phone.json: it has no pressure",
        "list.txt: its name and folder give no writer",
    ):
        assert said in result.stderr
    assert paraph.evaluate(tmp_path, references=3, draws=1, mode="scan").summary.found["genuine"] == 13
