import cv2
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import paraph
from paraph.crops import signature_of
from paraph.extraction import extract
from paraph.synthesis import Writer, scan


def crop(ink, margins=(70, 70), darkness=0.8):
    return np.pad(245 * (1 - darkness * ink / 255), margins, constant_values=245).astype(np.uint8)


def ruled(paper, *corners, width=2):
    """With a line through these corners. Those below zero count from the far side."""
    points = np.array(corners) % paper.shape[::-1]
    return cv2.polylines(paper.copy(), [points], False, 10, width, cv2.LINE_AA)


LINES = {
    "top": [(0, 20), (-1, 14)],
    "fading": [(-200, 9), (-1, 11)],
    "corner": [(0, 12), (-9, 8), (-6, -1)],
    "box": [(5, 5), (-6, 5), (-6, -6), (5, -6), (5, 5)],
    "box with a margin": [(40, 40), (-41, 40), (-41, -41), (40, -41), (40, 40)],
}


@pytest.mark.parametrize("darkness", [0.3, 0.9])
@pytest.mark.parametrize("line", LINES)
def test_what_a_crop_keeps_of_its_box_does_not_move_the_score(line, darkness, genuine, template):
    paper = crop(genuine, darkness=darkness)
    boxed, clean = ruled(paper, *LINES[line]), paraph.verify(paper, template)
    assert paraph.verify(boxed, template).score == pytest.approx(clean.score, abs=0.15)
    assert paraph.verify(signature_of(boxed), template).score == pytest.approx(clean.score, abs=0.15)


@pytest.mark.parametrize("turns", range(4))
def test_an_edge_that_the_writing_touches_is_taken_off(turns, genuine):
    paper = crop(np.rot90(genuine, turns), [(0, 60), (60, 60)])
    lifted = signature_of(np.rot90(ruled(paper, (0, 1), (-1, 0), width=3), -turns)).ink
    assert np.abs(np.subtract(lifted.shape, genuine.shape)).max() <= 8
    assert lifted.sum() == pytest.approx(signature_of(paper).ink.sum(), rel=0.06)


def test_a_stroke_that_crosses_the_line_stays_whole(genuine):
    paper = crop(genuine)
    cv2.line(paper, (200, len(paper) // 2), (200, len(paper) - 10), 50, 3)
    crossed = signature_of(ruled(paper, (0, -30), (-1, -30))).ink
    assert crossed.shape == signature_of(paper).ink.shape
    assert crossed[-40:].max(axis=1).min() > 127


def test_a_signers_own_underline_stays_in_a_tight_crop(genuine):
    ink = np.pad(genuine, [(0, 25), (0, 0)])
    x = np.arange(ink.shape[1])
    bowed = np.column_stack([x, len(ink) - 10 + 7 * np.sin(np.pi * x / len(x))]).astype(np.int32)
    cv2.polylines(ink, [bowed], False, 255, 2, cv2.LINE_AA)
    assert signature_of(crop(ink, 0)).ink.sum() == pytest.approx(ink.sum(), rel=0.1)
    assert len(signature_of(crop(ink, 0)).ink) >= len(ink) - 3


@given(writer=st.integers(0, 200), inset=st.floats(0, 0.08), width=st.integers(1, 3))
@example(writer=77, inset=0.0625, width=1)
@example(writer=115, inset=0.0625, width=1)
def test_a_signature_in_a_box_is_read_whole(writer, inset, width):
    ink = signature_of(scan(Writer(writer).sign(0))).ink
    paper, inset = crop(ink, max(ink.shape) // 4), round(inset * max(ink.shape))
    cv2.rectangle(paper, (inset, inset), np.subtract(paper.shape[::-1], inset + 1).tolist(), 30, width)
    [found] = extract(paper)
    assert found.box[2:] == pytest.approx(ink.shape[::-1], abs=0.05 * max(ink.shape))


def test_black_specks_do_not_make_a_pale_pen_look_faint(genuine):
    paper = crop(genuine, (200, 200), darkness=0.35)
    specked = paper.copy()
    for y, x in np.random.default_rng(0).integers((120, paper.shape[1]), size=(300, 2)):
        specked[y : y + 3, x : x + 3] = 0
    assert signature_of(specked).ink.sum() == pytest.approx(signature_of(paper).ink.sum(), rel=0.03)
