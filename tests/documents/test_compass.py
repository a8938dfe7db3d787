import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paraph
from paraph.errors import NoSignature
from paraph.ink.boxes import cut, turned_with
from paraph.ink.survey import Survey
from paraph.signature import Box
from paraph.synthesis import Writer, scan
from paraph.synthesis.documents.capture import captured, photographed
from paraph.synthesis.documents.cheques import cheque
from paraph.synthesis.documents.pages import form, notepaper
from paraph.synthesis.documents.sheet import Document

every_turn = pytest.mark.parametrize("turns", [1, 2, 3])


@pytest.fixture(scope="module", params=["cheque", "photo of a cheque", "letter"])
def document(request, examples, letter, genuine):
    gray = cv2.imread(examples / "cheque.jpg", cv2.IMREAD_GRAYSCALE)
    if request.param == "photo of a cheque":
        return photographed(Document(gray, np.empty((0, 4))), np.random.default_rng(0)).gray
    return letter(genuine)[0] if request.param == "letter" else gray


@every_turn
def test_a_turned_document_gets_the_upright_ones_verdict_and_a_box_as_it_lies(turns, document, template):
    upright, lying = paraph.verify(document, template), np.rot90(document, turns)
    verdict = paraph.verify(lying, template)
    assert (verdict.decision, verdict.score) == ("accept", upright.score)
    assert np.array_equal(cut(lying, verdict.box), np.rot90(cut(document, upright.box), turns))
    assert [each.box for each in paraph.find(lying)] == [verdict.box]


@every_turn
def test_each_page_is_turned_by_itself(turns, bound, letter, genuine, template):
    data = bound([letter()[0], np.rot90(letter(genuine)[0], turns), np.rot90(letter()[0], turns)], "PDF")
    assert [each.page for each in paraph.find(data)] == [2]
    with pytest.raises(NoSignature):
        paraph.verify(data, template, page=3)


def test_an_unsigned_cheque_on_its_head_is_unsigned(supplies):
    blanks = [cheque(supplies, np.random.default_rng(seed), signed=False).gray for seed in range(20)]
    assert sum(bool(paraph.find(np.rot90(blank, 2))) != bool(paraph.find(blank)) for blank in blanks) <= 1


@pytest.mark.parametrize("turns", [1, 3])
def test_a_specimen_sheet_on_its_side_is_enrolled(turns, examples):
    page = np.full((1700, 1200), 255, np.uint8)
    for n in range(6):
        left, top = 100 + 500 * (n % 2), 200 + 400 * (n // 2)
        gray = scan(Writer(76, "latin").sign(n + 10), n, dpi=150)
        page[top + 90 :, left + 40 :][: gray.shape[0], : gray.shape[1]] = cv2.divide(gray, np.median(gray), scale=255)
        cv2.rectangle(page, (left, top), (left + 500, top + 400), 0, 3)
    verdict = paraph.verify(examples / "genuine.png", np.rot90(page, turns))
    assert (verdict.decision, verdict.references) == ("accept", 6)


def test_upright_notepaper_is_left_as_it_lies(supplies):
    for rng in map(np.random.default_rng, range(60)):
        assert Survey.of(captured(notepaper(supplies, rng), rng).gray).turns == 0


def test_print_that_starts_at_the_right_is_not_upside_down(supplies):
    for rng in map(np.random.default_rng, range(20)):
        assert Survey.of(captured(form(supplies, rng), rng).gray[:, ::-1].copy()).turns == 0


@given(st.integers(-5, 5), st.tuples(*[st.integers(0, 5)] * 2, *[st.integers(1, 4)] * 2))
def test_a_box_turns_with_its_picture(turns, sides):
    picture, box = np.arange(130).reshape(10, 13), Box(*sides)
    moved = turned_with(box, picture.shape, turns)
    assert np.array_equal(cut(np.rot90(picture, turns), moved), np.rot90(cut(picture, box), turns))
