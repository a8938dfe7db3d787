import cv2
import numpy as np
import pytest

import paraph
from paraph.crops import signature_of
from paraph.ink.boxes import cut, grown
from paraph.ink.readings import Marks
from paraph.ink.views import zoomed
from paraph.signature import Box
from paraph.synthesis import Writer, coverage, scan


def handwritten(text, height):
    ink = np.uint8(255 * coverage(Writer(3, "latin").write(text), 1, 300))
    ink = cut(ink, Box(*cv2.boundingRect(ink)))
    return zoomed(ink, height / len(ink))


def press(page, ink, x, y):
    page[y : y + len(ink), x : x + ink.shape[1]] -= (0.8 * ink).astype(np.uint8)


def on_a_page(ink):
    page, box = np.full((700, 1400), 250, np.uint8), Box(400, 300, *ink.shape[::-1])
    press(page, ink, box.x, box.y)
    return page, box


def shapes(marks):
    return [marks.ink().ink.shape, *(other.ink.shape for _, other in marks.other_readings())]


@pytest.mark.parametrize("flip", [1, -1], ids=["before", "after"])
def test_an_initial_that_the_box_misses_is_in_another_reading(flip):
    ink = signature_of(scan(Writer(12, "latin").sign(46), 46)).ink
    page, box = on_a_page(zoomed(ink, 120 / len(ink))[:, ::flip])
    missed = box.width // 5
    first, *others = shapes(Marks.at(page, Box(box.x + missed * (flip > 0), box.y, box.width - missed, box.height)))
    assert first[1] < 0.9 * box.width
    assert pytest.approx((box.height, box.width), abs=5) in others


def test_a_word_of_the_row_above_is_left_out_of_another_reading(genuine):
    page, box = on_a_page(zoomed(genuine, 120 / len(genuine)))
    press(page, handwritten("only", 60), box.x + 100, box.y - 65)
    first, *others = shapes(Marks.at(page, Box(box.x, box.y - 65, box.width, box.height + 65)))
    assert first[0] > box.height + 30
    assert any(rows <= box.height + 2 for rows, _ in others)


def dated(ink, where):
    page, box = on_a_page(zoomed(ink, 150 / len(ink)))
    date = handwritten("3/4/26", 60)
    x, y = {
        "after": (box.x + box.width + 40, box.y + 70),
        "before": (box.x - date.shape[1] - 40, box.y + 70),
        "under": (box.x + box.width // 3, box.y + box.height + 10),
    }[where]
    press(page, date, x, y)
    return cut(page, grown(Box(*cv2.boundingRect(250 - page)), 25, 25))


@pytest.mark.parametrize("where", ["after", "before", "under"])
def test_a_date_in_a_crop_is_left_out(where, genuine, template):
    verdict = paraph.verify(dated(genuine, where), template)
    assert verdict.decision == "accept"
    assert "trimmed" in [reason.code for reason in verdict.reasons]


@pytest.mark.parametrize("where", ["after", "before", "under"])
def test_a_date_does_not_help_a_forgery(where, examples, template):
    assert paraph.verify(dated(signature_of(examples / "forged.png").ink, where), template).decision == "reject"


def test_a_date_does_not_hide_a_copy_of_a_reference(template):
    verdict = paraph.verify(dated(template.references[0].signature.ink, "after"), template)
    assert (verdict.decision, verdict.reasons[0].code) == ("review", "copy_of_reference")


def test_a_date_on_a_letters_line_is_left_out(letter, genuine, template):
    page, [(_, _, right, bottom)] = letter(genuine)
    clean = paraph.verify(page, template)
    press(page, handwritten("12 May", 50), int(right) + 30, int(bottom) - 70)
    verdict = paraph.verify(page, template)
    assert (verdict.decision, verdict.score) == ("accept", pytest.approx(clean.score, abs=0.5))


def test_a_ring_around_a_signature_is_left_out(genuine, template):
    page, box = on_a_page(zoomed(genuine, 150 / len(genuine)))
    middle = box.x + box.width // 2, box.y + box.height // 2
    cv2.ellipse(page, middle, (3 * box.width // 4, box.height), 3, 0, 350, 50, 3, cv2.LINE_AA)
    assert paraph.verify(cut(page, grown(box, box.width // 3, box.height)), template).decision == "accept"


def test_a_cross_and_a_date_are_both_left_out(genuine, template):
    picture = np.pad(dated(genuine, "after"), [(0, 0), (90, 0)], constant_values=250)
    cv2.drawMarker(picture, (50, 130), 50, cv2.MARKER_TILTED_CROSS, 50, 3, cv2.LINE_AA)
    assert paraph.verify(picture, template).decision == "accept"
