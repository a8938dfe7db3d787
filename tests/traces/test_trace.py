import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph import ParaphError, Trace
from paraph.trace import MAX_POINTS

X, Y = np.arange(40.0) * 3, np.sin(np.arange(40)) * 20
T = np.arange(40) / 100


@pytest.mark.parametrize("unit", [1, 1e3, 1e6, 1e9])
def test_time_in_any_unit_becomes_seconds_from_zero(unit):
    assert Trace(X, Y, (T + 1_800_000_000) * unit).t == pytest.approx(T, abs=1e-5)


@pytest.mark.parametrize(
    "stamps",
    [
        pytest.param(np.where(np.arange(40) == 9, T - 0.01, T), id="repeated"),
        pytest.param(np.where(np.arange(40) == 9, 0, T + 1e6), id="one lost"),
        pytest.param(np.where(np.arange(40) == 9, T + 500, T), id="one far ahead"),
        pytest.param(np.where(np.arange(40) > 20, T - 100, T), id="clock set back"),
        pytest.param(np.arange(40) // 4 * 0.04, id="batches"),
    ],
)
def test_bad_stamps_are_mended(stamps):
    times = Trace(X, Y, stamps).t
    assert (np.diff(times) > 0).all()
    assert times == pytest.approx(T, abs=0.011)


def test_a_repeated_stamp_at_a_stroke_s_start_keeps_the_lift():
    halves = np.repeat([0, 1], 20)
    times = T + 0.3 * halves
    assert Trace(X, Y, np.where(np.arange(40) == 20, times[19], times), stroke=halves).t == pytest.approx(times)


@pytest.mark.parametrize(
    "stamps",
    [
        pytest.param(np.zeros(40), id="constant"),
        pytest.param(np.arange(40) // 30, id="whole seconds"),
        pytest.param(np.arange(40) // 6 * 100, id="tenths of a second"),
        pytest.param(np.arange(40) + 1, id="the sample's number"),
        pytest.param(np.tile([16, 17, 17, 16], 10), id="since the last point"),
    ],
)
def test_stamps_that_show_no_rhythm_are_no_time(stamps):
    assert Trace(X, Y, stamps).mode == "shape"


@pytest.mark.parametrize("pressure", [np.zeros(40), np.full(40, 0.5), np.append(np.full(39, 0.5), 0)])
def test_constant_pressure_is_absent(pressure):
    assert Trace(X, Y, T, pressure, np.zeros(40)).mode == "time"


def test_strokes_come_from_numbers_or_hover_or_silence():
    halves = np.repeat([0, 1], 20)
    assert Trace(X, Y, stroke=7 - 4 * halves).stroke.tolist() == halves.tolist()
    assert Trace(X, Y, T + 0.2 * halves).stroke.tolist() == halves.tolist()
    hovering = Trace(X, Y, T, np.where((X >= 30) & (X < 60), 0, X + 1))
    assert [len(stroke) for stroke in hovering.strokes()] == [10, 20]
    assert Trace(X + 500 * halves, Y).stroke.tolist() == halves.tolist()


@pytest.mark.parametrize(
    ("unfelt", "mode"), [(X < 60, "time"), (X % 30 < 9, "time"), (np.isin(X, [0, 30, 57, 60, 117]), "pressure")]
)
def test_marked_strokes_are_all_ink_and_pressure_that_is_often_0_is_absent(unfelt, mode):
    trace = Trace(X, Y, T, np.where(unfelt, 0, X), np.repeat([0, 1], 20))
    assert (len(trace.x), trace.stroke[-1], trace.mode) == (40, 1, mode)


@pytest.mark.parametrize(
    ("first", "points", "strokes", "mode"),
    [(0, 1500, 1, "time"), (1.7e12, 600, 2, "time"), (0, 600, 1, "shape"), (1, 1500, 2, "shape")],
)
def test_stamps_that_rise_by_1_are_milliseconds_or_a_count(first, points, strokes, mode):
    n = np.arange(points)
    assert Trace(n, 90 * np.sin(n / 50), first + n, stroke=n * strokes // points).mode == mode


@pytest.mark.parametrize(
    ("arrays", "code", "words"),
    [
        ({"x": [], "y": []}, "no_signature", "empty"),
        ({"x": [5.5], "y": [5.5]}, "no_signature", "tapped"),
        ({"x": [100, 101, 100, 99], "y": [7, 7, 8, 8]}, "no_signature", "tapped"),
        ({"x": [0, 50, 90], "y": [0, 50, 20], "stroke": [0, 1, 2]}, "no_signature", "tapped"),
        ({"x": X, "y": np.where(X == 6, np.nan, Y)}, "unreadable", "y is nan at point 3"),
        ({"x": X, "y": Y, "t": T[1:]}, "unreadable", "t has 39"),
        ({"x": [[1, 2]], "y": [[1, 2]]}, "unreadable", "shape"),
        ({"x": ["a"], "y": [1]}, "unreadable", "x is not"),
        ({"x": np.arange(MAX_POINTS + 1), "y": np.arange(MAX_POINTS + 1)}, "too_large", "100,000"),
    ],
)
def test_bad_arrays_are_refused_with_the_place(arrays, code, words):
    with pytest.raises(ParaphError, match=words) as caught:
        Trace(**arrays)
    assert caught.value.code == code


@given(
    st.lists(st.integers(-30, 3000), min_size=40, max_size=40), st.lists(st.integers(0, 3), min_size=40, max_size=40)
)
def test_cleaning_twice_changes_nothing(steps, pressure):
    trace = Trace(X, Y, np.cumsum(steps), pressure, np.arange(40) // 9)
    np.testing.assert_equal(Trace(**trace.arrays()).arrays(), trace.arrays())


def test_a_trace_shows_no_points_in_logs():
    assert repr(Trace(X, Y, T)) == "Trace(points=40, strokes=1, mode=time)"
