import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import paraph
from paraph import Trace
from paraph.evaluation.corpora import Kind, Sample
from paraph.evaluation.trials import Loaded
from paraph.signature import Mode
from paraph.synthesis import Writer, scan
from paraph.trace import MAX_POINTS
from paraph.training.traces.calibrating import calibrations
from paraph.training.traces.material import at_rate


def codes(result):
    return [reason.code for reason in result.reasons]


def changed(trace, **arrays):
    return Trace(**(trace.arrays() | arrays))


def turned(trace, angle):
    points = (trace.x + 1j * trace.y) * np.exp(1j * angle)
    return changed(trace, x=points.real, y=points.imag)


@pytest.mark.parametrize("mode", [Mode.SHAPE, Mode.TIME, Mode.PRESSURE])
def test_each_mode_decides_clear_cases(signer, enrolled, mode):
    traces = signer.sign(6), signer.forge(3), Writer(3).sign(0)
    verdicts = [paraph.verify(trace.reduced(mode), enrolled) for trace in traces]
    assert [verdict.decision for verdict in verdicts] == ["accept", "reject", "reject"]
    assert verdicts[0].mode == mode
    assert ("no_timing" in codes(verdicts[0])) == (mode is Mode.SHAPE)


@pytest.mark.parametrize("count", [1, 2, 12])
@pytest.mark.parametrize("method", ["default", "dtw"])
def test_any_number_of_references_ranks_rightly(signer, method, count):
    template = paraph.enroll([signer.sign(n) for n in range(10, 10 + count)], method)
    genuine, forged = (paraph.verify(trace, template) for trace in (signer.sign(6), signer.forge(3)))
    assert genuine.score > forged.score + 1
    assert "uncalibrated" not in codes(genuine)


def test_enrolled_on_a_tablet_and_questioned_from_a_browser(command, examples):
    folder = examples / "traces"
    result = command("verify", folder / "genuine.json", "--ref", folder / "references", "--json")
    assert (result.returncode, json.loads(result.stdout)["mode"]) == (0, "time")
    assert paraph.verify(folder / "forged.json", folder / "references").decision == "reject"


@given(st.floats(-4, 4), st.floats(-1e4, 1e4), st.sampled_from([1, 1e3, 1e6]))
def test_place_size_and_units_change_nothing(signer, enrolled, power, shift, unit):
    trace, zoom = signer.sign(6), 10**power
    other = changed(trace, x=trace.x * zoom + shift, y=trace.y * zoom, t=trace.t * unit, pressure=trace.pressure * zoom)
    assert paraph.verify(other, enrolled).score == pytest.approx(paraph.verify(trace, enrolled).score, abs=0.01)


@pytest.mark.parametrize("rate", [60, 133, 240])
@pytest.mark.parametrize("jitter", [0, 0.003])
def test_rate_and_bad_stamps_do_not_change_the_verdict(signer, enrolled, rate, jitter):
    random = np.random.default_rng(rate)
    for trace, decision in (signer.sign(6), "accept"), (signer.forge(3), "reject"):
        other = at_rate(trace, rate, pixels=500)
        other = changed(other, t=(other.t + random.normal(0, jitter, len(other.t))).round(3))
        assert paraph.verify(other, enrolled).decision == decision


@pytest.mark.parametrize("mode", [Mode.SHAPE, Mode.PRESSURE])
@pytest.mark.parametrize(
    ("x", "y", "code", "words"),
    [
        (1, -1j, "mirrored", "y axis"),
        (-1, 1j, "mirrored", "x axis"),
        (1j, 1, "mirrored", "swapped"),
        (-1j, -1, "mirrored", "swapped"),
        (1j, -1, "turned", "by 90°"),
        (-1, -1j, "turned", "by 180°"),
        (-1j, 1, "turned", "by 270°"),
    ],
)
def test_other_axes_are_noticed_and_hide_no_forgery_or_replay(signer, known, enrolled, mode, x, y, code, words):
    def verdict(trace):
        points = x * trace.x + y * trace.y
        return paraph.verify(changed(trace, x=points.real, y=points.imag).reduced(mode), enrolled)

    fresh, *others = map(verdict, (signer.sign(6), known[0], signer.forge(3), Writer(3).sign(0)))
    assert fresh.score == pytest.approx(paraph.verify(signer.sign(6).reduced(mode), enrolled).score, abs=0.01)
    assert words in fresh.reasons[codes(fresh).index(code)].message
    assert [each.decision for each in others] == ["review", "reject", "reject"]


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_trace_is_set_upright_among_scans(signer, known, turns):
    scans = paraph.enroll([scan(trace, seed) for seed, trace in enumerate(known)])
    upright, other = (paraph.verify(turned(signer.sign(6), n * np.pi / 2), scans) for n in (0, turns))
    assert other.score == pytest.approx(upright.score, abs=0.1)
    assert {"turned", "trace_drawn"} <= set(codes(other))


def tapped(trace, reach, pause, before=False):
    """With a dot, `reach` widths to the right of its middle and `pause` seconds away."""
    x, t = trace.x.mean() + reach * np.ptp(trace.x), -pause if before else trace.t[-1] + pause
    dot = {"x": x, "y": trace.y.mean(), "t": t + np.arange(3) / 200, "pressure": trace.pressure.max(), "stroke": -1}
    at = [0 if before else len(trace.x)] * 3
    return Trace(**{name: np.insert(values, at, dot[name]) for name, values in trace.arrays().items()})


@pytest.mark.parametrize("before", [False, True])
@pytest.mark.parametrize(("reach", "pause"), [(0, 1.5), (1, 0.3), (5, 4)])
def test_stray_taps_change_nothing(signer, known, enrolled, reach, pause, before):
    trace, *references = (tapped(each, reach, pause, before) for each in (signer.sign(6), *known))
    scores = [paraph.verify(*pair).score for pair in ((trace, enrolled), (signer.sign(6), references))]
    assert scores == pytest.approx([paraph.verify(signer.sign(6), enrolled).score] * 2, abs=0.01)


def test_a_dot_near_in_time_and_place_is_the_signature_s(signer):
    assert len(tapped(signer.sign(6), 0.5, 0.3).x) == len(signer.sign(6).x) + 3


@pytest.mark.parametrize("factor", [1 / 5, 5])
def test_axes_in_different_units_go_to_review_and_excuse_no_forgery(signer, enrolled, factor):
    traces = signer.sign(6), signer.forge(3), Writer(3).sign(0)
    own, *others = (paraph.verify(changed(trace, y=factor * trace.y), enrolled) for trace in traces)
    assert (own.decision, codes(own)[0]) == ("review", "stretched")
    assert [each.decision for each in others] == ["reject", "reject"]


REPLAYS = {
    "same": lambda trace: trace,
    "moved and scaled": lambda trace: changed(trace, x=3 * trace.x + 900, y=3 * trace.y - 50),
    "stretched": lambda trace: changed(trace, x=1.15 * trace.x),
    "tilted": lambda trace: turned(trace, 0.1),
    "on its side": lambda trace: turned(trace, np.pi / 2),
    "slower": lambda trace: changed(trace, t=1.25 * trace.t),
    "from a browser": lambda trace: at_rate(trace, 60, pixels=400),
    "without strokes": lambda trace: changed(trace, stroke=0 * trace.stroke),
    "without time": lambda trace: at_rate(trace, 75).reduced(Mode.SHAPE),
    "trimmed": lambda trace: Trace(**{name: values[8:-8] for name, values in trace.arrays().items()}),
    "noisy": lambda trace: changed(trace, x=trace.x + np.random.default_rng(0).normal(0, 0.1, len(trace.x))),
}


@pytest.mark.parametrize("method", ["default", "dtw"])
@pytest.mark.parametrize("name", REPLAYS)
def test_a_replay_is_never_accepted(known, enrolled, name, method):
    verdict = paraph.verify(REPLAYS[name](known[2]), enrolled, method=method)
    assert (verdict.decision, codes(verdict)[0]) == ("review", "copy_of_reference")
    assert "3" in verdict.reasons[0].message


@given(st.integers(0, 1000))
def test_any_writer_s_replay_is_caught_and_no_fresh_signature(seed):
    writer = Writer(seed)
    template = paraph.enroll([writer.sign(n) for n in range(3)])
    assert "copy_of_reference" in codes(paraph.verify(at_rate(writer.sign(1), 60, pixels=500), template))
    assert "copy_of_reference" not in codes(paraph.verify(writer.sign(3), template))


def test_enrolment_sets_aside_copies_and_strangers(known):
    template = paraph.enroll([*known, at_rate(known[0], 60), Writer(3).sign(0)])
    assert (len(template.references), codes(template)) == (5, ["duplicate_reference", "outlier_reference"])


@pytest.mark.parametrize(("timed", "mode", "count"), [(2, "shape", 5), (3, "pressure", 3), (4, "pressure", 4)])
def test_references_without_time_give_way_to_three_with_it(signer, known, timed, mode, count):
    verdict = paraph.verify(signer.sign(6), [*known[:timed], *(each.reduced(Mode.SHAPE) for each in known[timed:])])
    assert (verdict.mode, verdict.references, codes(verdict).count("untimed_reference")) == (mode, count, 5 - timed)


def test_copies_and_strangers_with_time_push_out_no_reference(known):
    untimed = [each.reduced(Mode.SHAPE) for each in known[1:]]
    assert len(paraph.enroll([*untimed, *[known[0]] * 3]).references) == 5
    assert codes(paraph.enroll([*untimed, *map(Writer(3).sign, range(3))])) == ["outlier_reference"] * 3


@pytest.mark.parametrize(
    "shape", [lambda u: u + 0.02j * u * u, lambda u: np.exp(6j * u), lambda u: u + 1j * abs(u - 0.3)]
)
def test_a_line_ring_or_tick_goes_to_review(enrolled, shape):
    points = 100 * shape(np.linspace(0, 1, 80))
    verdict = paraph.verify(Trace(points.real, points.imag, np.arange(80) / 100), enrolled)
    assert (verdict.decision, codes(verdict)[0]) == ("review", "too_simple")


def test_a_scribble_of_the_most_points_is_rejected(enrolled):
    x, y = np.random.default_rng(0).normal(size=(2, MAX_POINTS)).cumsum(axis=1)
    trace = Trace(x, y, np.arange(MAX_POINTS) / 200, stroke=np.arange(MAX_POINTS) // 50)
    assert paraph.verify(trace, enrolled).decision == "reject"


def test_a_saved_template_gives_the_same_score(signer, enrolled):
    loaded = paraph.Template.load(enrolled.to_bytes())
    assert paraph.verify(signer.sign(6), loaded).score == paraph.verify(signer.sign(6), enrolled).score


def test_scans_and_traces_mix(signer, known, enrolled):
    scans = [scan(trace, seed) for seed, trace in enumerate(known)]
    for make, references in (scan, enrolled), (lambda trace: trace, paraph.enroll(scans)):
        own, stranger = (paraph.verify(make(trace), references) for trace in (signer.sign(6), Writer(3).sign(0)))
        assert (own.mode, stranger.decision) == ("scan", "reject")
        assert own.score > stranger.score + 2
        assert "trace_drawn" in codes(own)
    verdict = paraph.verify(signer.sign(6), [*scans[:2], *known[2:]])
    assert (verdict.mode, verdict.references, verdict.decision) == ("pressure", 3, "accept")


def test_identify_names_the_writer_or_nobody():
    gallery = {str(seed): paraph.enroll([Writer(seed).sign(n) for n in range(3)]) for seed in range(6)}
    best = [paraph.identify(Writer(seed).sign(9), gallery)[0] for seed in range(7)]
    assert [candidate.signer for candidate in best[:6]] == list(gallery)
    assert not best[6].match


@pytest.mark.parametrize("case", ["forged", "no time", "two points"])
def test_the_report_is_drawn(signer, enrolled, tmp_path, case):
    traces = {"forged": signer.forge(3), "no time": signer.forge(3).reduced(Mode.SHAPE)}
    paraph.verify(traces.get(case, Trace([0, 90], [0, 0], [0, 0.1])), enrolled).save_report(tmp_path / "a.png")
    assert np.asarray(Image.open(tmp_path / "a.png")).std() > 10


def test_calibrations_can_be_remade(tmp_path):
    corpus = Loaded("invented", [], [], [])
    for writer in map(Writer, range(5)):
        corpus.signatures.extend([*map(writer.sign, range(4)), *map(writer.forge, range(3))])
        corpus.samples.extend(Sample(tmp_path, str(writer.seed), k) for k in [Kind.GENUINE] * 4 + [Kind.SKILLED] * 3)
    default, dtw = calibrations(corpus, corpus, draws=2, counts=(1, 2))
    timed, pressed = default.scale(Mode.TIME, 2), default.scale(Mode.PRESSURE, 2)
    assert (pressed.weights[:-2], pressed.skilled) == (timed.weights[:-1], timed.skilled)
    assert pressed.weights[-2] < 0
    assert (dtw.method, set(dtw.scales)) == ("dtw", {Mode.SHAPE, Mode.TIME})
