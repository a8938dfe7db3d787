import re

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paraph
from paraph.synthesis import Writer, coverage, scan
from paraph.trace import Trace

SIGNATURE = Writer(1).sign(0)


@given(st.integers(0, 2**64), st.integers(50, 600))
def test_a_scan_is_true_to_size_with_clean_margins(seed, dpi):
    pixels, ink = scan(SIGNATURE, seed, dpi), coverage(SIGNATURE, seed, dpi)
    millimetres = np.array([np.ptp(SIGNATURE.y), np.ptp(SIGNATURE.x)]) + 6
    assert pixels.dtype == np.uint8
    assert pixels.shape == ink.shape == pytest.approx(millimetres * dpi / 25.4, abs=2)
    assert ink.min() == ink[[0, -1]].max() == ink[:, [0, -1]].max() == 0
    assert ink.max() <= 1
    assert np.corrcoef(pixels.ravel(), ink.ravel())[0, 1] < -0.9


def test_a_pen_lays_as_much_ink_at_any_resolution():
    areas = [coverage(SIGNATURE, 0, dpi).sum() / dpi**2 for dpi in (100, 200, 300, 600)]
    assert areas == pytest.approx([areas[2]] * 4, rel=0.05)


def test_the_seed_picks_pen_and_paper():
    assert np.array_equal(scan(SIGNATURE, 3), scan(SIGNATURE, 3))
    assert len({np.median(scan(SIGNATURE, seed)) for seed in range(8)}) > 3
    assert np.ptp([coverage(SIGNATURE, seed).sum() for seed in range(8)]) > 0.2 * coverage(SIGNATURE).sum()


def test_colour_is_the_same_scan_in_red_green_and_blue():
    coloured = scan(SIGNATURE, 2, colour=True)
    assert cv2.absdiff(cv2.cvtColor(coloured, cv2.COLOR_RGB2GRAY), scan(SIGNATURE, 2)).max() <= 2
    red, _, blue = coloured[coverage(SIGNATURE, 2) > 0.8].mean(axis=0)
    assert blue > red


def test_a_bare_path_is_drawn_with_its_dots_and_without_its_lifts():
    ink = coverage(Trace([0, 5, 20, 5, 10], [0] * 5, stroke=[0, 0, 1, 2, 2]), dpi=254).max(axis=0)
    assert ink[30:130].min() > 0.3
    assert ink[140:220].max() == 0
    assert ink[220:].max() > 0.3


def test_a_trace_in_a_pads_counts_is_refused():
    with pytest.raises(paraph.ParaphError, match="millimetres") as raised:
        scan(Trace(SIGNATURE.x * 200, SIGNATURE.y * 200))
    assert raised.value.code == "too_large"


@pytest.mark.parametrize("options", [{"dpi": 0}, {"dpi": float("nan")}, {"seed": -1}])
def test_impossible_settings_are_refused(options):
    with pytest.raises(paraph.ParaphError, match="at least 25 dpi and a seed from 0"):
        scan(SIGNATURE, **options)


def test_the_examples_are_what_their_recipe_makes(examples, tmp_path, monkeypatch):
    """This also holds the output for a seed fixed, which fixtures everywhere rely on."""
    (tmp_path / "examples/references").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python(.*?)```", (examples / "README.md").read_text(), re.DOTALL)[1], {})
    made = sorted((tmp_path / "examples").rglob("*.png"))
    assert len(made) == 7
    for path in made:
        assert (
            cv2.absdiff(cv2.imread(path), cv2.imread(examples / path.relative_to(tmp_path / "examples"))).mean() < 0.1
        )


@pytest.mark.parametrize(("name", "decision"), [("genuine.png", "accept"), ("forged.png", "reject")])
def test_the_examples_are_clear_cases(examples, name, decision):
    assert paraph.verify(examples / name, examples / "references").decision == decision
