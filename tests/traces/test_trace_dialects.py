"""One signature as different programs save it: each form gives the clean form's score, or names its cause."""

import json
from datetime import datetime, timedelta

import numpy as np
import pytest

import paraph
from paraph import Trace
from paraph.training.traces.material import at_rate


def as_table(columns):
    rows = zip(*columns.values(), strict=True)
    return "\n".join([",".join(columns), *(",".join(map(str, row)) for row in rows)]).encode()


def as_json(columns):
    rows = zip(*(np.asarray(values).tolist() for values in columns.values()), strict=True)
    return json.dumps([dict(zip(columns, row, strict=True)) for row in rows]).encode()


def as_pad(columns):
    points = json.loads(as_json({name: values for name, values in columns.items() if name != "stroke"}))
    strokes = np.split(np.array(points), np.flatnonzero(np.diff(columns["stroke"])) + 1)
    return json.dumps([{"points": stroke.tolist()} for stroke in strokes]).encode()


def codes(verdict):
    return [reason.code for reason in verdict.reasons]


class Saved:
    """A signature's columns at 100 Hz, and those of a device that also records the pen in the air."""

    def __init__(self, trace):
        trace = at_rate(trace, 100, pixels=900)
        self.stroke, self.time = trace.stroke, np.rint(trace.t * 1000).astype(int)
        self.clean = {"x": trace.x.astype(int) + 40, "y": trace.y.astype(int) + 40, "time": self.time}
        self.row = np.arange(len(self.time))
        self.first = np.diff(self.stroke, prepend=-1) != 0
        self.last = np.roll(self.first, -1)
        self._starts = np.repeat(np.flatnonzero(self.first), 3)
        self.touching = self.with_air(np.ones(len(self.time), int), 0)
        self.hovering = {
            "x": self.with_air(self.clean["x"], 700),
            "y": self.with_air(self.clean["y"], 300),
            "time": self.with_air(self.time, self.time[self._starts] - 1),
        }

    def with_air(self, values, air):
        return np.insert(values, self._starts, air)

    def events(self, down, move, up, hover):
        words = np.where(self.first, down, np.where(self.last, up, move)).astype(object)
        return self.with_air(words, hover)

    def marked(self, marker):
        ends = np.flatnonzero(self.last) + 1
        return {name: np.insert(values.astype(object), ends, marker) for name, values in self.clean.items()}

    def filled(self):
        time = np.union1d(self.time, np.arange(0, self.time[-1], 10))
        places = {axis: np.interp(time, self.time, self.clean[axis]) for axis in "xy"}
        stroke = self.stroke[np.searchsorted(self.time, time)]
        before = self.stroke[np.searchsorted(self.time, time, "right") - 1]
        kept = np.isin(time, self.time) | (stroke != before)
        columns = places | {"time": time, "stroke": stroke, "pressure": (stroke == before) * 1}
        return {name: values[kept] for name, values in columns.items()}

    def dated(self, pattern):
        start = datetime(2026, 1, 31, 9, 59, 59)
        return self.clean | {"time": [f"{start + timedelta(milliseconds=int(ms)):{pattern}}" for ms in self.time]}


@pytest.fixture(scope="module")
def saved(signer):
    return Saved(signer.sign(6))


@pytest.fixture(scope="module")
def clean_score(saved, enrolled):
    verdict = paraph.verify(as_table(saved.clean | {"stroke": saved.stroke}), enrolled)
    assert verdict.decision == "accept"
    return verdict.score


FORMS = {
    **{f"marker {marker!r}": lambda s, m=marker: s.marked(m) for marker in (-1, 0, 65535, "", "NaN")},
    **{name: lambda s, n=name: s.hovering | {n: s.touching} for name in ("buttons", "sw", "NormalPressure", "isDown")},
    "hover in numbered strokes": lambda s: s.hovering | {"pressure": s.touching, "stroke": s.with_air(s.stroke, 0)},
    "hover that fills each lift": lambda s: s.filled(),
    "buttons and numbered strokes": lambda s: s.hovering | {"buttons": s.touching, "stroke": s.with_air(s.stroke, 0)},
    "buttons and a light hand": lambda s: s.hovering | {"buttons": s.touching, "p": s.with_air(s.row // 20 % 2, 0)},
    "pen_up": lambda s: s.hovering | {"pen_up": s.touching == 0},
    "pen in words": lambda s: s.hovering | {"pen": np.where(s.touching, "down", "up")},
    "always down": lambda s: s.clean | {"buttons": np.ones_like(s.time), "type": ["pen"] * len(s.time)},
    "browser events": lambda s: (
        s.hovering | {"type": s.events("pointerdown", "pointermove", "pointerup", "pointermove")}
    ),
    "only moves and ups": lambda s: s.clean | {"eventType": np.where(s.last, "pointerup", "pointermove")},
    "Android's codes": lambda s: s.hovering | {"eventType": s.events(0, 2, 1, 7)},
    "Android's names": lambda s: (
        s.hovering | {"action": s.events("ACTION_DOWN", "ACTION_MOVE", "ACTION_UP", "ACTION_HOVER_MOVE")}
    ),
    "other codes": lambda s: s.clean | {"EventType": np.where(s.first, 1, np.where(s.last, 3, 2))},
    "numbered events": lambda s: s.clean | {"event": s.row},
    "the DOM's button": lambda s: s.clean | {"button": np.where(s.first, 0, -1)},
    "a tilt of 0 or 1": lambda s: s.clean | {"tiltX": s.row // 20 % 2},
    "a date beside the clock": lambda s: (
        {"datetime": s.dated("%d/%m/%Y %H:%M")["time"], "x": s.clean["x"], "y": s.clean["y"], "elapsed": s.time}
    ),
    "ISO 8601": lambda s: s.dated("%Y-%m-%dT%H:%M:%S.%f+01:00"),
    "time of day": lambda s: s.dated("%H:%M:%S.%f"),
    ".NET ticks": lambda s: s.clean | {"time": 639_054_000_000_000_000 + s.time * 10_000},
    "Windows ticks": lambda s: s.clean | {"time": 134_143_000_000_000_000 + s.time * 10_000},
    "spreadsheet days": lambda s: s.clean | {"time": 46_053.4 + s.time / 86_400_000},
    "milliseconds that read as such days": lambda s: s.clean | {"time": 46_053 + s.time},
}


@pytest.mark.parametrize("encode", [as_table, as_json])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_scores_as_the_clean_one(saved, enrolled, clean_score, form, encode):
    assert paraph.verify(encode(FORMS[form](saved)), enrolled).score == pytest.approx(clean_score, abs=0.02)


EXTRAS = {
    "no pressure half of the time": lambda s: {"pressure": np.sin(s.row / 9).clip(0)},
    "none in the first stroke": lambda s: {"pressure": (s.stroke > 0) * s.row},
    "none around each lift": lambda s: {"pressure": (np.convolve(s.first, np.ones(12), "same") == 0) * s.row},
    "a flag": lambda s: {"flag": s.row % 7 == 0},
    "a height": lambda s: {"z": s.row % 5},
    "unknown events": lambda s: {"event": np.where(s.row % 9, "sample", "sync")},
    "the pen's number": lambda s: {"pen": s.row * 0},
    "the barrel's button": lambda s: {"buttons": (s.row > len(s.row) - 20) * 1},
    "the DOM's button": lambda s: {"button": np.where(s.row % 20, -1, 0)},
}


@pytest.mark.parametrize("encode", [as_table, as_json, as_pad])
@pytest.mark.parametrize("extra", EXTRAS)
def test_no_other_column_takes_ink_from_marked_strokes(saved, enrolled, clean_score, extra, encode):
    data = encode(saved.clean | {"stroke": saved.stroke} | EXTRAS[extra](saved))
    assert paraph.verify(data, enrolled).score == pytest.approx(clean_score)


def test_a_template_keeps_the_ink_of_a_light_hand(known):
    light = [Trace(t.x, t.y, t.t, np.where(np.arange(len(t.x)) % 90 < 3, 0, t.pressure), t.stroke) for t in known]
    loaded = paraph.Template.load(paraph.enroll(light).to_bytes())
    assert [len(each.signature.x) for each in loaded.references] == [len(trace.x) for trace in known]


def test_a_title_may_be_json(saved, enrolled, clean_score):
    titled = b'{"device": "pad"}\n' + as_table(saved.clean)
    assert paraph.verify(titled, enrolled).score == pytest.approx(clean_score)


def test_a_note_of_the_day_is_no_time(saved, enrolled):
    columns = saved.dated("%d/%m/%Y %H:%M") | {"stroke": saved.stroke}
    columns["datetime"] = columns.pop("time")
    assert codes(paraph.verify(as_table(columns), enrolled)) == ["matches_references", "no_timing"]


@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize("lifted", [True, False])
def test_an_opening_row_at_the_origin_is_a_dot_if_a_lift_follows(tmp_path, marked, lifted):
    n = np.arange(60)
    columns = {"x": [0, *(20 + 3 * n)], "y": [0, *(20 * np.cos(n / 9))], "t": [0, *(10 + 10 * n + 90 * lifted)]}
    paraph.convert(as_table(columns | ({"stroke": [0, *[int(lifted)] * 60]} if marked else {})), tmp_path / "out.csv")
    assert len(np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1)) == 60 + lifted


def test_a_path_through_the_origin_has_no_marker(saved, enrolled, clean_score):
    for origin in [50, *np.flatnonzero(saved.first | saved.last)]:
        moved = {axis: saved.clean[axis] - saved.clean[axis][origin] for axis in "xy"}
        assert paraph.verify(as_table(saved.clean | moved), enrolled).score == pytest.approx(clean_score)


def test_an_unknown_marker_goes_to_review(saved, enrolled):
    columns = saved.marked(-500)
    verdict = paraph.verify(Trace(columns["x"], columns["y"], np.arange(len(columns["x"])) * 10), enrolled)
    assert (verdict.decision, codes(verdict)[0]) == ("review", "stray_points")


@pytest.mark.parametrize("factor", [0.1, 10, 10_000])
def test_a_clock_in_an_unknown_unit_goes_to_review(signer, saved, enrolled, factor):
    for each in saved, Saved(signer.forge(3)):
        verdict = paraph.verify(as_table(each.clean | {"time": each.time * factor}), enrolled)
        assert (verdict.decision, codes(verdict)[0]) == ("review", "implausible_timing")


def test_references_on_such_a_clock_decide_nothing(signer, known):
    template = paraph.enroll([Trace(trace.x, trace.y, trace.t / 10, stroke=trace.stroke) for trace in known])
    assert "implausible_timing" in codes(template)
    assert paraph.verify(signer.sign(6), template).decision == "review"


def test_a_slow_forgery_on_a_sound_clock_is_rejected(signer, enrolled):
    forged = signer.forge(3)
    slow = at_rate(Trace(forged.x, forged.y, forged.t * 5, stroke=forged.stroke), 100)
    assert paraph.verify(slow, enrolled).decision == "reject"


def test_a_clock_that_starts_anew_with_each_stroke(saved, enrolled):
    columns = saved.clean | {"time": saved.time - saved.time[saved.first][saved.stroke], "stroke": saved.stroke}
    assert paraph.verify(as_table(columns), enrolled).decision == "accept"


def test_sample_numbers_are_no_time_and_the_verdict_says_whose(signer, known, saved, enrolled):
    counted = as_table(saved.clean | {"time": range(len(saved.time))})
    verdict = paraph.verify(counted, enrolled)
    assert (verdict.decision, verdict.reasons[-1].message[:23]) == ("accept", "The trace has no usable")
    assert "The reference" in paraph.verify(signer.sign(7), [known[0], counted]).reasons[-2].message
