import io
import json
import math
import os
import random
import shutil
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paraph
from paraph import models


@pytest.fixture(scope="module")
def data(examples):
    return paraph.enroll(examples / "references").to_bytes()


def edited(data, header=dict, members=()):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer, "w") as new:
        contents = {name: old.read(name) for name in old.namelist()} | dict(members)
        contents["paraph.json"] = json.dumps(header(json.loads(contents["paraph.json"])))
        for name, content in contents.items():
            new.writestr(name, content)
    return buffer.getvalue()


def refusal(data):
    with pytest.raises(paraph.ParaphError) as caught:
        paraph.Template.load(data)
    return caught.value


def test_another_model_enrolls_again_from_the_references(data, examples):
    def older(header):
        return header | {"descriptions": {"0.0.1/other": ["descriptions/0.0.npy"]}}

    now, before = (paraph.Template.load(each) for each in (data, edited(data, older)))
    assert paraph.verify(examples / "genuine.png", before) == paraph.verify(examples / "genuine.png", now)


@pytest.mark.parametrize(
    ("name", "references", "genuine", "forged"),
    [("scans", 3, "genuine.png", "forged.png"), ("traces", 5, "traces/genuine.json", "traces/forged.json")],
)
def test_a_stored_template_of_format_1_opens_whole(examples, name, references, genuine, forged):
    template = paraph.Template.load(Path(__file__).parent / f"fixtures/format-1-{name}.paraph")
    verdict = paraph.verify(examples / genuine, template)
    assert (verdict.decision, verdict.references) == ("accept", references)
    assert paraph.verify(examples / forged, template).score < 0


def test_a_newer_format_is_refused_by_name(data):
    error = refusal(edited(data, lambda header: header | {"format": 2}))
    assert error.code == "unreadable"
    assert "Upgrade" in error.message


def test_a_pickle_inside_is_never_loaded(examples):
    buffer = io.BytesIO()
    np.save(buffer, np.array([{}]), allow_pickle=True)
    data = paraph.enroll(examples / "traces/references").to_bytes()
    assert refusal(edited(data, members={"references/0.x.npy": buffer.getvalue()})).code == "unreadable"


def test_an_edited_cache_is_dropped(data, examples):
    buffer = io.BytesIO()
    np.save(buffer, np.full((3, 5), np.nan))
    spoiled = edited(data, members={"descriptions/0.0.npy": buffer.getvalue()})
    before, after = (paraph.verify(examples / "genuine.png", paraph.Template.load(each)) for each in (data, spoiled))
    assert after == before


def mutated(value, random):
    """One value somewhere inside is replaced or removed."""
    if isinstance(value, str) and value.startswith("{") and random.random() < 0.95:
        return json.dumps(mutated(json.loads(value), random))
    if isinstance(value, dict | list) and value and random.random() < 0.88:
        key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = mutated(value[key], random)
        if random.random() < 0.08:
            del value[key]
        return value
    return random.choice([None, True, -1, 0, 1e308, math.nan, "", "lbp", "references/0.png", [], [[]], {}, {"a": 1}])


@pytest.mark.parametrize(("folder", "questioned"), [(".", "genuine.png"), ("traces", "genuine.json")])
def test_an_edited_header_ends_in_a_verdict_or_an_error(folder, questioned, examples, fuzz_rounds):
    plain = paraph.enroll(sorted((examples / folder / "references").iterdir())[:2])
    calibration = plain.enrolment(plain.mode_for()).matcher.calibration
    data, outcomes = paraph.Template(plain.references, plain.method, calibration=calibration).to_bytes(), set()
    for seed in range(fuzz_rounds):
        try:
            template = paraph.Template.load(edited(data, partial(mutated, random=random.Random(seed))))
            json.dumps(paraph.verify(examples / folder / questioned, template).to_dict(), allow_nan=False)
            outcomes.add("verdict")
        except paraph.ParaphError as error:
            outcomes.add(error.code)
    assert {"verdict", "unreadable"} <= outcomes


def test_it_holds_names_and_no_paths(data, examples):
    assert [reference.name for reference in paraph.Template.load(data).references] == [f"{n}.png" for n in range(1, 6)]
    assert str(examples).encode() not in data


@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255), st.booleans())
def test_damage_is_refused_or_harmless(data, examples, place, change, cut):
    index = int(place * len(data))
    damaged = data[:index] + (b"" if cut else bytes([data[index] ^ change]) + data[index + 1 :])
    expected = paraph.verify(examples / "genuine.png", paraph.Template.load(data))
    try:
        outcome = paraph.verify(examples / "genuine.png", paraph.Template.load(damaged))
    except paraph.ParaphError as error:
        outcome = error.code
    assert outcome in (expected, "unreadable", "too_large")


def test_a_failed_save_leaves_the_old_file_whole(data, tmp_path, monkeypatch):
    path = tmp_path / "signer.paraph"
    template = paraph.Template.load(data)
    template.save(path)
    assert path.stat().st_mode & 0o077 == 0

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(paraph.ParaphError, match="No space left"):
        paraph.Template(template.references[:1], template.method).save(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], data)


def test_a_template_follows_weights_that_moved_and_takes_a_calibration(command, examples, tmp_path):
    path, questioned = tmp_path / "signer.paraph", examples / "genuine.png"
    weights = Path(shutil.copy(models.FOLDER / "scans.onnx", tmp_path))
    paraph.enroll(examples / "references", options={"weights": weights}).save(path)
    moved, calibration = weights.rename(tmp_path / "moved.onnx"), models.CALIBRATIONS / "default-scan.json"
    for change in (["--option", f"weights={moved}"], ["--calibration", calibration]):
        result = command("enroll", path, *change, "--output", path)
        assert result.returncode == 0, result.stderr
    assert paraph.Template.load(path).method.options == {"weights": str(moved)}
    assert paraph.verify(questioned, path).score == paraph.verify(questioned, examples / "references").score


@pytest.mark.parametrize(
    ("method", "key"),
    [(None, "lbp,kernel=ghi,gamma=3.0"), ("lbp", "lbp,kernel=ghi,gamma=3.0"), ("ldp", "ldp,gamma=3.0")],
)
def test_a_templates_options_stay_with_its_method(examples, method, key):
    template = paraph.enroll(examples / "references/1.png", "lbp", {"kernel": "ghi"})
    assert paraph.enroll(template, method, {"gamma": 3}).method.key == key
    verdict = paraph.verify(examples / "genuine.png", template, method=method, options={"gamma": 3})
    assert verdict.evidence.template.method.key == key
