import cv2
import numpy as np
import pytest

import paraph
from paraph.crops import signature_of
from paraph.errors import NoSignature
from paraph.extraction import extract
from paraph.ink.boxes import inked_part
from paraph.ink.close_ups import close_up
from paraph.ink.readings import ink_at
from paraph.ink.views import zoomed
from paraph.signature import Box
from paraph.synthesis import Writer, scan


def line(paper):
    cv2.line(paper, (10, 205), (len(paper.T) - 10, 205), 20, 2)


def dots(paper):
    paper[204:207, np.arange(len(paper.T)) % 9 < 4] = 30


def box(paper):
    cv2.rectangle(paper, (15, 40), (len(paper.T) - 15, 215), 0, 3)


def caption(paper):
    line(paper)
    cv2.putText(paper, "Authorised signatory", (170, 232), cv2.FONT_HERSHEY_SIMPLEX, 0.9, 20, 1, cv2.LINE_AA)


def squares(paper):
    paper[::40] = paper[:, ::40] = 140


def cross(paper):
    line(paper)
    cv2.putText(paper, "X", (30, 198), cv2.FONT_HERSHEY_SIMPLEX, 1, 20, 2, cv2.LINE_AA)


def fold(paper):
    cv2.line(paper, (290, 0), (300, len(paper)), 120, 1, cv2.LINE_AA)


def hole(paper):
    cv2.circle(paper, (35, 120), 16, 10, -1, cv2.LINE_AA)


def staple(paper):
    cv2.line(paper, (20, 50), (70, 15), 30, 3, cv2.LINE_AA)


def lid(paper):
    cv2.fillPoly(paper, np.array([[(0, 0), (330, 0), (0, 16)], [(640, 280), (310, 280), (640, 264)]]), 0)


MARKS = [line, dots, box, caption, squares, cross, fold, hole, lid]


def signed(ink, printed=None):
    """The ink 480 pixels wide at most, reaching down over what is printed."""
    paper = np.full((280, 640), 245, np.uint8)
    if printed:
        printed(paper)
    zoom = min(480 / ink.shape[1], 200 / ink.shape[0])
    ink = cv2.resize(ink, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    under = paper[235 - len(ink) : 235, 80 : 80 + len(ink.T)]
    under[:] = under * (1 - 0.8 * ink / 255)
    return paper


def solid(ink, box):
    page = np.zeros((280, 640), np.uint8)
    page[box.y : box.y + box.height, box.x : box.x + box.width] = ink > 127
    return page


@pytest.mark.parametrize("printed", [*MARKS, staple])
def test_print_is_taken_off_and_crossing_strokes_stay(printed, genuine, template):
    [clean], [found] = extract(signed(genuine)), extract(signed(genuine, printed))
    expected, lifted = solid(clean.signature.ink, clean.box), solid(found.signature.ink, found.box)
    near = np.ones((5, 5), np.uint8)
    kept = {box: 0.94, caption: 0.92}.get(printed, 0.97)  # the flourish runs along these lines for a stretch
    assert (expected & cv2.dilate(lifted, near)).sum() > kept * expected.sum()
    assert (lifted & cv2.dilate(expected, near)).sum() > 0.95 * lifted.sum()
    assert paraph.verify(signed(genuine, printed), template).decision == "accept"


@pytest.mark.parametrize("degrees", [-6, -3, 2, 7])
@pytest.mark.parametrize("tone", [110, 190])
def test_ruling_that_lies_askew_is_taken_off(tone, degrees):
    def ruled(paper):
        for y in range(-150, 450, 75):
            cv2.line(paper, (0, y), (640, y + round(640 * np.tan(np.radians(degrees)))), tone, 1, cv2.LINE_AA)

    for seed in range(6):
        ink = signature_of(scan(Writer(seed).sign(0), seed)).ink
        [clean], [found] = extract(signed(ink)), extract(signed(ink, ruled))
        assert 0.85 < np.prod(found.box[2:]) / np.prod(clean.box[2:]) < 1.1, seed  # a flourish may follow a line


@pytest.mark.parametrize("printed", MARKS)
def test_a_place_that_was_left_empty_is_no_signature(printed, genuine):
    with pytest.raises(NoSignature):
        list(extract(signed(0 * genuine, printed)))


def test_type_alone_is_seldom_taken_for_a_signature():
    """OpenCV's typeface is in no training."""
    texts = ["Sign here", "Signature on file", "/s/ Rowan Alder", "NOT SIGNED"]
    inks = [
        cv2.putText(np.zeros((200, 900), np.uint8), t, (20, 120), cv2.FONT_HERSHEY_SIMPLEX, 1.5, 220) for t in texts
    ]
    assert (
        sum(bool(paraph.find(250 - np.pad(inked_part(ink), margin))) for ink in inks for margin in (15, 80, 500)) <= 1
    )


@pytest.mark.parametrize("text", ["Rowan Alder", "HAZEL BIRCH"])
def test_a_legible_name_is_no_type(text):
    for seed in range(10):
        assert len(paraph.find(scan(Writer(seed, "latin").write(text), seed))) == 1


@pytest.mark.parametrize("script", ["headline", "latin"])
def test_headlines_and_underlines_are_no_print(script):
    for seed in range(8):
        gray = scan(Writer(seed, script).sign(), seed)
        assert np.sum(close_up(gray).scan.ink > 127) > 0.95 * np.sum(signature_of(gray).ink > 127)


def long_name(seed):
    """Two words on a page, and their box."""
    words = [signature_of(scan(Writer(each, "headline").sign(), each)).ink for each in (seed, seed + 1)]
    ink = np.hstack([np.pad(zoomed(word, 60 / len(word)), ((0, 0), (0, 8))) for word in words])[:, :-8]
    page, box = np.full((500, 1400), 250, np.uint8), Box(300, 200, *ink.shape[::-1])
    page[200:260, 300 : 300 + box.width] -= (0.8 * ink).astype(np.uint8)
    return page, box


@pytest.mark.parametrize("seed", [0, 2, 4, 8])
def test_a_printed_line_no_longer_than_a_small_name_is_no_underline(seed):
    page, box = long_name(seed)
    clean = ink_at(zoomed(page, 0.4), box.scaled(0.4)).ink
    page[264:266, box.x + 10 : box.x + box.width - 10] = 50
    assert ink_at(zoomed(page, 0.4), box.scaled(0.4)).ink.shape == pytest.approx(clean.shape, abs=1)


@pytest.mark.parametrize("seed", range(0, 12, 2))
def test_a_name_is_lifted_whole_from_a_box_that_cuts_it_short(seed):
    page, box = long_name(seed)
    short = box._replace(width=round(0.82 * box.width))
    assert ink_at(page, short).ink.shape == pytest.approx(ink_at(page, box).ink.shape, abs=2)


def test_a_date_beside_a_long_name_is_left_out():
    page, box = long_name(0)
    clean = ink_at(page, box).ink
    cv2.putText(page, "12/3", (box.x + box.width + 30, 250), cv2.FONT_HERSHEY_SCRIPT_SIMPLEX, 1.4, 50, 2, cv2.LINE_AA)
    assert ink_at(page, box).ink.shape == pytest.approx(clean.shape, abs=2)
