import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.stats import norm

import paraph
from paraph.evaluation.calibrating import fit_scale
from paraph.evaluation.corpora import Corpus
from paraph.evaluation.metrics import cllr, equal_error_rate
from paraph.evaluation.trials import Trials
from paraph.models import CALIBRATIONS
from paraph.synthesis import Writer, scan


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for number in range(5):
        writer, home = Writer(number), folder / f"=writer{number}"
        (home / "forged").mkdir(parents=True)
        for n in range(6):
            Image.fromarray(scan(writer.sign(n), n, dpi=150)).save(home / f"{n}.png")
        for n in range(3):
            Image.fromarray(scan(writer.forge(n), n, dpi=150)).save(home / "forged" / f"{n}.png")
    (home / "broken.png").write_bytes(b"")
    return folder


def test_metrics_on_known_cases():
    assert equal_error_rate(np.array([2, 3]), np.array([0, 1])) == 0
    assert equal_error_rate(np.ones(4), np.ones(9)) == 0.5
    spread = norm.ppf(np.linspace(0.0005, 0.9995, 1000))
    assert equal_error_rate(spread + 2, spread) == pytest.approx(norm.cdf(-1), abs=0.002)
    assert cllr(np.zeros(3), np.zeros(5)) == pytest.approx(1)
    assert cllr(np.array([1.0]), np.array([-1.0])) == pytest.approx(np.log2(1.1))


@given(*[st.lists(st.integers(-20, 20), min_size=1).map(np.array)] * 2)
def test_the_equal_error_rate_depends_on_order_alone(genuine, forged):
    assert equal_error_rate(genuine, forged) == pytest.approx(equal_error_rate(-np.exp(forged), -np.exp(genuine)))


def test_calibration_finds_the_true_likelihood_ratio_and_rates():
    random = np.random.default_rng(0)
    kind = np.repeat(["genuine", "skilled", "random"], 20_000)
    measure = random.normal(np.repeat([1, -1, -4], 20_000))
    index = np.arange(len(kind))
    scale = fit_scale([Trials(measure[:, None], kind, (index % 40).astype(str), index, index * 0)], 5)
    assert scale.weights == pytest.approx([2 / np.log(10), 0], abs=0.04)
    reject, accept = scale.thresholds(paraph.Policy(0.01, 0.02))
    assert norm.sf(accept / scale.weights[0] + 1) == pytest.approx(0.01, rel=0.25)
    assert norm.cdf(reject / scale.weights[0] - 1) == pytest.approx(0.02, rel=0.25)


def test_evaluate_reports_and_writes(command, corpus, tmp_path):
    files = ["--scores", tmp_path / "scores.csv", "--det", tmp_path / "det.png"]
    result = command("evaluate", corpus, "--references", 3, "--draws", 2, "--json", *files)
    figures = json.loads(result.stdout)
    assert "broken.png" in result.stderr
    assert (figures["writers"], figures["errors"]["skilled"]["trials"]) == (5, 5 * 3 * 2)
    assert sum(share["value"] for share in figures["policies"]["balanced"]["genuine"].values()) == pytest.approx(1)
    rows = list(csv.DictReader((tmp_path / "scores.csv").read_text().splitlines()))
    scores = [np.array([float(row["score"]) for row in rows if row["kind"] == kind]) for kind in ("genuine", "skilled")]
    eer = figures["errors"]["skilled"]["eer"]
    assert eer["low"] <= eer["value"] == pytest.approx(equal_error_rate(*scores))
    assert rows[0]["writer"] == "'=writer0"
    assert Image.open(tmp_path / "det.png").width > 500


@pytest.mark.filterwarnings("error")
def test_a_long_title_in_any_script_stays_in_the_curves_picture(corpus, tmp_path):
    renamed = replace(Corpus.open(corpus), name="署名_हिन्दी_" + "branch_office_" * 8)
    paraph.evaluate(renamed, draws=1).save_det(tmp_path / "det.png")
    assert np.array(Image.open(tmp_path / "det.png").convert("L"))[:, [0, 1, 2, -3, -2, -1]].min() == 255


@pytest.mark.parametrize("degrees", [0, 12])
def test_evaluation_scores_as_verify_does(corpus, tmp_path, degrees):
    home = shutil.copytree(corpus, tmp_path / "corpus") / "=writer0"
    Image.open(home / "3.png").rotate(degrees, Image.BICUBIC, expand=True, fillcolor="white").save(home / "3.png")
    evaluation = paraph.evaluate(home.parent, references=3, one_sitting=True)
    verdict = paraph.verify(home / "3.png", [home / f"{n}.png" for n in range(3)])
    assert evaluation.scores[0] == pytest.approx(verdict.score, abs=1e-5)


def test_a_users_calibration_travels_in_the_template(corpus, examples):
    calibration = paraph.calibrate(corpus, draws=2)
    template = paraph.Template.load(paraph.enroll(examples / "references", calibration=calibration).to_bytes())
    own, shipped = (paraph.verify(examples / "genuine.png", known) for known in (template, examples / "references"))
    assert 0 < own.score != shipped.score
    with pytest.raises(paraph.ParaphError, match="Calibrate that method"):
        paraph.enroll(examples / "references", "lbp", calibration=calibration)


@pytest.mark.parametrize(
    ("method", "version", "cause"), [("lbp", None, "for default-scan, not lbp"), ("default", "0", "for other weights")]
)
def test_a_calibration_that_does_not_fit_is_refused(corpus, examples, method, version, cause):
    shipped = paraph.Calibration.load(CALIBRATIONS / "default-scan.json")
    calibration = replace(shipped, version=version or shipped.version)
    for call, source in ((paraph.enroll, examples / "references"), (paraph.evaluate, corpus)):
        with pytest.raises(paraph.ParaphError, match=cause):
            call(source, method, calibration=calibration)


def test_genuine_signatures_alone_never_loosen_acceptance(command, corpus, examples, tmp_path):
    rows = [f"{path},{path.parent.name},genuine" for path in corpus.glob("*/[0-9].png")]
    (tmp_path / "manifest.csv").write_text("\n".join(["path,writer,kind", *rows]))
    result = command("calibrate", tmp_path, "--output", tmp_path / "own.json")
    assert "Without forgeries" in result.stdout
    own = paraph.Calibration.load(tmp_path / "own.json").scale(paraph.Mode.SCAN, 5)
    shipped = paraph.enroll(examples / "references").enrolment(paraph.Mode.SCAN).scale
    assert own.weights == shipped.weights
    assert own.genuine != shipped.genuine
    assert np.all(np.greater_equal(own.skilled, shipped.skilled))


@pytest.mark.parametrize(
    ("genuine", "forged", "writer"),
    [
        ("full_org/original_7_1.png", "full_forg/forgeries_7_1.png", "7"),
        ("Bengali/007/B-S-7-G-01.tif", "Bengali/007/B-S-007-F-01.tif", "b-s-7"),
        ("Genuine/7/1.tif", "Forgery/Skilled/7/1.tif", "7"),
        ("genuines/NFI-00701007.png", "forgeries/NFI-00301007.png", "7"),
        ("007/007_01.PNG", "007_forg/0119007_01.png", "7"),
        ("007/c-007-01.jpg", "007/cf-007-01.jpg", "7"),
        ("0007/0007v00.bmp", "0007/0007f00.bmp", "7"),
        ("U7S20.TXT", "U7S21.TXT", "7"),
        ("ana/a.png", "ana/Forged/a.png", "ana"),
        ("genuine/ana/a.png", "forgeries/ana/a.png", "ana"),
        ("ana/a.png", "ana_forg/a.png", "ana"),
        ("Forgas/a.png", "Forgas/forged-1.png", "Forgas"),
        ("007/007_01.png", "007/forged/007_02.png", "007"),
    ],
)
def test_layouts_are_recognised(genuine, forged, writer, tmp_path):
    for name in (genuine, forged, "Thumbs.db"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = {(sample.path, sample.writer, sample.kind) for sample in Corpus.open(tmp_path).samples}
    assert found == {(tmp_path / genuine, writer, "genuine"), (tmp_path / forged, writer, "skilled")}


@pytest.mark.parametrize(
    "name", ["cedar", "bhsig260-hindi", "sigcomp2011-dutch", "utsig", "sigcomp2009-scans", "svc2004-task1"]
)
def test_layouts_agree_with_the_manifests_and_splits_share_no_writer(name, corpora, tmp_path):
    for entry in (corpora / name).iterdir():
        if entry.name != "manifest.csv":
            (tmp_path / entry.name).symlink_to(entry)
    listed = Corpus.open(corpora / name)
    guessed = {
        (s.path.relative_to(tmp_path), s.writer.removeprefix("h-s-"), s.kind) for s in Corpus.open(tmp_path).samples
    }
    assert guessed == {(s.path.relative_to(corpora / name), s.writer, s.kind) for s in listed.samples}
    parts = [writer for split in ("fit", "validation", "test") for writer in listed.split(split).writers()]
    assert sorted(parts) == sorted(listed.writers())


def test_real_signatures_are_told_from_skilled_forgeries(corpora):
    summary = paraph.evaluate(corpora / "sigcomp2011-dutch", draws=3).summary
    assert summary.errors["skilled"].eer.value < 0.1
    assert summary.policies["balanced"]["skilled"]["accept"].value < 0.03
