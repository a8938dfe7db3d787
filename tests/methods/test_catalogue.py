import io
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import dataclass

import pytest

import paraph
from paraph import models
from paraph.errors import WrongCall
from paraph.methods import catalogue, register
from paraph.methods.catalogue import BUILT_IN, choose

PLUG_IN = """
from dataclasses import dataclass
import paraph

@dataclass(frozen=True)
class Darkness(paraph.Method):
    name = "darkness"
    gain: float = 1.0

    def describe(self, signature):
        return signature.ink.mean()

    def compare(self, enrolled, questioned):
        return -self.gain * abs(enrolled[0] - questioned)
"""


@dataclass(frozen=True)
class Proportions(paraph.Method):
    name = "proportions"
    power: int = 1

    def describe(self, signature):
        return signature.ink.shape[1] / signature.ink.shape[0]

    def compare(self, enrolled, questioned):
        return -(min(abs(questioned - reference) for reference in enrolled) ** self.power)


@pytest.fixture(autouse=True)
def nothing_registered(monkeypatch):
    monkeypatch.setattr(catalogue, "_registered", {})


def test_the_command_lists_every_method(command):
    listed = {method["name"]: method for method in json.loads(command("methods", "--json").stdout)}
    assert list(listed) == list(BUILT_IN)
    assert (listed["dtw"]["accepts"], listed["ldp"]["accepts"]) == (["trace"], ["scan", "trace"])
    assert listed["ldp"]["options"]["kernel"] == {"enum": ["chi2", "ghi", "rbf"], "type": "string", "default": "chi2"}
    assert all(method["source"] and method["description"] for method in listed.values())
    assert "kernel: chi2, ghi or rbf  [chi2]" in command("methods").stdout


def test_text_is_converted():
    assert choose("circular-grid", {"sectors": "8", "c": "1", "kernel": "Linear"}).options == {
        "kernel": "linear",
        "c": 1.0,
        "sectors": 8,
    }
    assert choose("slope-histogram", {"standardise": "true"}).standardise is True
    assert choose("vote", {"members": "ldp, lbp", "rule": "wBorda"}) == choose(
        "vote", {"members": ["lbp", "ldp"], "rule": "wborda"}
    )


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("lpb", {}, "Choose one of default, dtw, mask-overlap"),
        ("ldp", {"kernal": "rbf"}, "Its options are background, classifier, kernel"),
        ("shadow-mask", {"size": 3}, "It has no options"),
        ("ldp", {"kernel": "poly"}, "is chi2, ghi or rbf, not 'poly'"),
        ("glcm", {"kernel": "chi2"}, "is rbf, not 'chi2'"),
        ("ldp", {"gamma": "nan"}, "a number above 0"),
        ("circular-grid", {"sectors": "2.5"}, "a whole number at least 4 and at most 256"),
        ("vote", {"alpha": 2}, "a number at least 0 and at most 1"),
        ("vote", {"members": "lbp,nope"}, "no method 'nope'"),
        ("vote", {"members": "vote"}, "other methods"),
        ("vote", {"members": ""}, "one or more"),
    ],
)
def test_a_wrong_call_says_what_is_allowed(name, options, message):
    with pytest.raises(WrongCall, match=message):
        choose(name, options)


def test_a_method_without_options_imports_nothing_slow():
    code = (
        "import sys; from paraph.methods.catalogue import *; [choose(name) for name in list(BUILT_IN)[2:]];"
        "print({'pydantic', 'numba', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_your_own_method_works_by_object_by_name_and_in_a_template(examples):
    references, questioned = examples / "references", examples / "genuine.png"
    by_object = paraph.enroll(references, Proportions(power=2))
    assert register(Proportions) is Proportions
    by_name = paraph.enroll(references, "proportions", {"power": "2"})
    verdicts = [paraph.verify(questioned, t) for t in (by_object, by_name, paraph.Template.load(by_name.to_bytes()))]
    assert verdicts[0] == verdicts[1] == verdicts[2]
    assert (verdicts[0].method, verdicts[0].decision) == ("proportions", "review")


def test_a_built_in_name_cannot_be_taken():
    class Variant(type(choose("ldp"))):
        pass

    with pytest.raises(WrongCall, match="`name` of its own"):
        choose(Variant())


def test_an_installed_package_can_offer_a_method(tmp_path, command, examples):
    (tmp_path / "darkness.py").write_text(PLUG_IN)
    (record := tmp_path / "darkness-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: darkness\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[paraph.methods]\ndarkness = darkness:Darkness\n")
    saved, environment = tmp_path / "t", os.environ | {"PYTHONPATH": str(tmp_path)}
    reference = examples / "references" / "1.png"
    command("enroll", reference, "--method", "darkness", "--option", "gain=2", "-o", saved, env=environment)
    result = command("verify", examples / "genuine.png", "--template", saved, "--json", env=environment)
    assert json.loads(result.stdout)["method"] == "darkness"


@pytest.mark.parametrize("name", ["planted", "planted.Darkness", "planted:Darkness"])
def test_a_template_cannot_import_code(name, tmp_path, monkeypatch, examples):
    (tmp_path / "planted.py").write_text(PLUG_IN)
    monkeypatch.syspath_prepend(tmp_path)
    honest = zipfile.ZipFile(io.BytesIO(paraph.enroll(examples / "genuine.png", "shadow-mask").to_bytes()))
    with zipfile.ZipFile(tmp_path / "t", "w") as altered:
        for member in honest.namelist():
            altered.writestr(member, honest.read(member).replace(b'"shadow-mask"', json.dumps(name).encode()))
    with pytest.raises(paraph.ParaphError, match="There is no method"):
        paraph.Template.load(tmp_path / "t")
    assert "planted" not in sys.modules


@pytest.mark.parametrize("name", ["detector.onnx", "triage.onnx", "scans.safetensors", "lost.onnx"])
def test_weights_that_are_no_scan_network_are_refused(examples, name):
    with pytest.raises(paraph.ParaphError, match=name):
        paraph.enroll(examples / "references", options={"weights": models.FOLDER / name})
