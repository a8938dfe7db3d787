"""Every published method, through `enroll`, `verify` and `identify`."""

import json
import math
from dataclasses import replace
from functools import cache
from typing import get_args

import cv2
import numpy as np
import pytest

import paraph
from paraph.crops import signature_of
from paraph.decision.voting import Rule
from paraph.experiments.shipping import families
from paraph.methods.catalogue import BUILT_IN, choose
from paraph.methods.protocol import shipped_calibration
from paraph.synthesis import Writer, scan, write_corpus

PUBLISHED = [name for name in BUILT_IN if name not in ("default", "dtw")]
FOR_SCANS = [name for name in PUBLISHED if name != "temporal-distance"]
COARSE = {"glcm", "riu2-lbp", "slope-histogram", "cluster-points", "circular-grid-dft"}
SIGNER, STRANGERS = 76, (3, 8)


@cache
def signature(kind, writer, number):
    """Numbers from 0 are genuine, and those below are forgeries."""
    trace = Writer(writer, "latin").sign(number) if number >= 0 else Writer(writer, "latin").forge(-number)
    return trace if kind == "trace" else signature_of(scan(trace, 50 + number, dpi=200))


@cache
def enrolled(kind, writer=SIGNER, count=5):
    return paraph.enroll([signature(kind, writer, number) for number in range(1, count + 1)])


def template(kind, method, options=None, writer=SIGNER, count=5):
    return paraph.Template(enrolled(kind, writer, count).references, choose(method, options))


def verdict(kind, method, options=None, number=6, **choices):
    return paraph.verify(signature(kind, SIGNER, number), enrolled(kind, **choices), method=method, options=options)


def codes(result):
    return {reason.code for reason in result.reasons}


CASES = [("scan", name) for name in FOR_SCANS] + [("trace", name) for name in PUBLISHED]


@pytest.mark.parametrize(("kind", "name"), CASES)
def test_it_verifies_and_survives_saving(kind, name):
    made = template(kind, name)
    loaded = paraph.Template.load(made.to_bytes())
    genuine, stranger = (paraph.verify(signature(kind, writer, 6), loaded) for writer in (SIGNER, STRANGERS[0]))
    assert (genuine.method, genuine.score) == (
        name,
        pytest.approx(paraph.verify(signature(kind, SIGNER, 6), made).score),
    )
    assert "uncalibrated" not in codes(genuine)
    assert genuine.decision != "reject"
    assert stranger.decision != "accept"
    assert genuine.score > stranger.score or name in COARSE


@pytest.mark.parametrize("name", PUBLISHED)
def test_one_reference_is_enough(name):
    result = verdict("trace", name, count=1)
    assert math.isfinite(result.score)
    assert "uncalibrated" not in codes(result)


@pytest.mark.parametrize("name", sorted(set(PUBLISHED) - COARSE))
def test_it_identifies(name):
    gallery = {str(writer): template("trace", name, writer=writer) for writer in (*STRANGERS, SIGNER)}
    assert paraph.identify(signature("trace", SIGNER, 6), gallery)[0].signer == str(SIGNER)


def test_every_named_variant_ships_calibrated_for_every_mode():
    for method in (method for methods in families() for method in methods):
        assert set(method.calibration.scales) == method.modes, method.key


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("ldp", {"kernel": "ghi"}),
        ("lbp", {"kernel": "rbf", "beta": 2}),
        ("lderivp", {"classifier": "nearest", "kernel": "ghi"}),
        ("glcm", {"classifier": "nearest"}),
        ("circular-grid", {"kernel": "polynomial"}),
        ("rectangular-grid", {"kernel": "linear", "degree": 2}),
        ("geometric-points", {"parts": "equal-ink", "depth": 3}),
        ("slope-histogram", {"standardise": True}),
        ("temporal-distance", {"clock": "absolute"}),
    ],
)
def test_options_change_the_score_and_stay_calibrated(name, options):
    result = verdict("trace", name, options)
    assert "uncalibrated" not in codes(result)
    assert result.score != verdict("trace", name).score


def test_other_options_go_to_review():
    result = verdict("scan", "circular-grid", {"sectors": 5})
    assert (result.decision, "uncalibrated" in codes(result)) == ("review", True)


@pytest.mark.parametrize("name", FOR_SCANS)
def test_resolution_paper_and_pen_hardly_reach_the_score(name):
    made, gray = template("scan", name), scan(Writer(SIGNER, "latin").sign(6), 56, dpi=400)
    other = cv2.convertScaleAbs(
        cv2.resize(gray, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA), alpha=0.6, beta=60
    )
    assert paraph.verify(other, made).score == pytest.approx(paraph.verify(gray, made).score, abs=0.75)


@pytest.mark.parametrize("name", PUBLISHED)
def test_odd_marks_are_measured_and_never_accepted(name):
    made, random = template("trace", name), np.random.default_rng(0)
    size = np.ptp(signature("trace", SIGNER, 1).x), np.ptp(signature("trace", SIGNER, 1).y)
    line, dots = np.linspace(0, 50, 60), np.arange(60)
    marks = [
        paraph.Trace(line, 0 * line, line / 50),
        paraph.Trace(0 * line, line, line / 50),
        paraph.Trace(*(random.random((2, 400)).T * size).T, np.linspace(0, 4, 400)),
        paraph.Trace(line, random.random(60), line / 50, stroke=dots // 2),
    ]
    for mark in marks:
        result = paraph.verify(mark, made)
        assert math.isfinite(result.score)
        assert result.decision != "accept"


@pytest.mark.parametrize("name", FOR_SCANS)
@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (1, 900), (900, 1), (60, 60)])
def test_degenerate_ink_is_measured(name, shape):
    method = choose(name)
    solid = method.describe(paraph.Scan(np.full(shape, 255, np.uint8)))
    assert np.isfinite(method.compare(method.enroll([solid, solid]), solid)).all()


@pytest.mark.parametrize(("name", "options"), [("temporal-distance", None), ("vote", {"members": "temporal-distance"})])
def test_a_scan_is_refused_with_the_methods_that_can_use_it(name, options):
    with pytest.raises(paraph.ParaphError, match=r"cannot use a scan\. These can: default, mask-overlap"):
        paraph.enroll([signature("scan", SIGNER, 1)], name, options)


def rule_of(result):
    return [reason.message for reason in result.reasons if reason.code == "published_rule"]


def test_the_articles_rule_is_reported_and_does_not_decide():
    lax, harsh = (verdict("scan", "cluster-points", {"count": 0, "small": 50, "total": total}) for total in (999, 1))
    assert "would accept" in rule_of(lax)[0]
    assert "would reject" in rule_of(harsh)[0]
    assert (lax.score, lax.decision) == (harsh.score, harsh.decision)


def test_the_geometric_rule_needs_two_references():
    assert "would reject" in rule_of(verdict("scan", "geometric-points", writer=STRANGERS[0]))[0]
    assert not rule_of(verdict("scan", "geometric-points", count=1))


def test_your_own_background(tmp_path):
    with pytest.raises(paraph.ParaphError, match="5 or more signatures"):
        verdict("scan", "lbp", {"background": tmp_path})
    for writer in range(5):
        cv2.imwrite(tmp_path / f"{writer}.png", scan(Writer(writer).sign(0), dpi=100))
    made = paraph.Template.load(template("scan", "lbp", {"background": tmp_path}).to_bytes())
    genuine, stranger = (paraph.verify(signature("scan", writer, 6), made) for writer in (SIGNER, STRANGERS[1]))
    assert genuine.score > 0 > stranger.score
    assert "uncalibrated" in codes(genuine)


@pytest.mark.parametrize("place", [".", "genuine/scanner"])
def test_a_corpus_serves_as_a_background(tmp_path, place):
    write_corpus(tmp_path / place, map(Writer, range(3)), 2, 0)
    assert verdict("scan", "lbp", {"background": tmp_path}).score > 0


@pytest.mark.parametrize("rule", get_args(Rule.__value__))
def test_every_voting_rule_identifies_and_verifies(rule):
    gallery = {str(writer): template("trace", "vote", {"rule": rule}, writer) for writer in (*STRANGERS, SIGNER)}
    assert paraph.identify(signature("trace", SIGNER, 6), gallery)[0].signer == str(SIGNER)
    genuine, stranger = (paraph.verify(signature("trace", w, 6), gallery[str(SIGNER)]) for w in (SIGNER, STRANGERS[0]))
    assert "uncalibrated" not in codes(genuine)
    assert genuine.score > 0 > stranger.score
    assert stranger.decision != "accept"


def test_members_that_cannot_use_the_input_stay_out():
    votes = {kind: json.dumps(verdict(kind, "vote").to_dict()) for kind in ("scan", "trace")}
    assert "temporal-distance" in votes["trace"]
    assert "temporal-distance" not in votes["scan"]


def test_any_calibrated_members_can_be_averaged():
    made = template("scan", "vote", {"members": "default,ldp"})
    genuine, stranger = (paraph.verify(signature("scan", writer, 6), made) for writer in (SIGNER, STRANGERS[0]))
    assert "uncalibrated" not in codes(genuine)
    assert (genuine.score > 0, stranger.decision) == (True, "reject")


def test_a_vote_without_a_winner_names_nobody_and_goes_to_review():
    options = {"rule": "wmv", "alpha": 1}  # not even all of the voters are more than all
    result = verdict("trace", "vote", options, writer=STRANGERS[0])
    assert (result.decision, "no_winner" in codes(result)) == ("review", True)
    assert paraph.identify(signature("trace", SIGNER, 6), {"ana": template("trace", "vote", options)}) == []


def test_a_weak_method_accepts_nothing_that_the_default_would_not():
    trace = signature("trace", SIGNER, 6)
    drawn_out = paraph.Trace(2.5 * trace.x, trace.y, 1.5 * trace.t, trace.pressure[::-1], trace.stroke)
    assert paraph.verify(drawn_out, enrolled("trace")).decision != "accept"
    assert verdict("trace", "dtw").decision == "accept"
    result = paraph.verify(drawn_out, enrolled("trace"), method="dtw")
    assert (result.decision, result.reasons[0].code) == ("review", "unconfirmed")

    def calibrated(calibration, method):
        template = paraph.enroll(enrolled("trace").references, method, calibration=calibration)
        return paraph.verify(drawn_out, template, method="dtw").decision

    own = shipped_calibration("dtw")
    assert calibrated(own, "dtw") == "accept"
    assert calibrated(replace(own, scales={"shape": own.scales["shape"]}), "dtw") == "review"
    assert calibrated(shipped_calibration("default-trace"), "default") == "review"
