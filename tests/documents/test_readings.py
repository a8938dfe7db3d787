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


def outcome(picture, template):
    verdict = paraph.verify(picture, template)
    return verdict.decision, verdict.reasons[0].code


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
def test_a_date_in_a_crop_sends_it_to_a_person(where, genuine, template):
    assert outcome(dated(genuine, where), template) == ("review", "other_writing")


@pytest.mark.parametrize("where", ["after", "under"])
def test_dates_in_the_references_do_not_have_a_bare_signature_rejected(where, examples, template):
    with_dates = paraph.enroll([dated(reference.signature.ink, where) for reference in template.references])
    assert outcome(examples / "genuine.png", with_dates) == ("review", "other_writing")
    assert paraph.verify(examples / "forged.png", with_dates).decision == "reject"


@pytest.mark.parametrize("where", ["after", "before", "under"])
def test_a_date_does_not_help_a_forgery(where, examples, template):
    assert paraph.verify(dated(signature_of(examples / "forged.png").ink, where), template).decision == "reject"


def test_a_date_does_not_hide_a_copy_of_a_reference(template):
    assert outcome(dated(template.references[0].signature.ink, "after"), template)[0] == "review"


@pytest.mark.parametrize("change", ["struck through", "underlined", "thickened"])
def test_a_changed_copy_of_a_reference_is_still_one(change, template):
    ink = template.references[0].signature.ink
    page, box = on_a_page(zoomed(ink, 150 / len(ink)))
    if change == "thickened":
        page = cv2.erode(page, np.ones((5, 5), np.uint8))
    else:
        x, y = np.arange(box.x, box.x + box.width, 10), box.y + (75 if change == "struck through" else 140)
        cv2.polylines(page, [np.int32([x, y + 6 * np.sin(x / 60)]).T], False, 50, 3, cv2.LINE_AA)
    assert outcome(cut(page, grown(box, 30, 30)), template) == ("review", "copy_of_reference")


def test_a_date_on_a_letters_line_does_not_have_it_rejected(letter, genuine, template):
    page, [(_, _, right, bottom)] = letter(genuine)
    press(page, handwritten("12 May", 50), int(right) + 30, int(bottom) - 70)
    assert outcome(page, template) == ("review", "other_writing")


def test_a_ring_does_not_have_a_signature_rejected(genuine, template):
    page, box = on_a_page(zoomed(genuine, 150 / len(genuine)))
    middle = box.x + box.width // 2, box.y + box.height // 2
    cv2.ellipse(page, middle, (3 * box.width // 4, box.height), 3, 0, 350, 50, 3, cv2.LINE_AA)
    assert outcome(cut(page, grown(box, box.width // 3, box.height)), template) == ("review", "other_writing")


def test_nor_do_a_cross_and_a_date_together(genuine, template):
    picture = np.pad(dated(genuine, "after"), [(0, 0), (90, 0)], constant_values=250)
    cv2.drawMarker(picture, (50, 130), 50, cv2.MARKER_TILTED_CROSS, 50, 3, cv2.LINE_AA)
    assert outcome(picture, template) == ("review", "other_writing")
