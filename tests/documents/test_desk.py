import cv2
import numpy as np
import pytest
from PIL import Image

import paraph
from paraph.evaluation.detection import hits
from paraph.ink.desk import sheet_in
from paraph.ink.views import zoomed
from paraph.synthesis.documents.capture import moved


@pytest.fixture(scope="module")
def cheque(examples):
    return zoomed(cv2.imread(examples / "cheque.jpg", cv2.IMREAD_GRAYSCALE), 0.8)


def laid(sheet, tone, degrees):
    """On a desk twice as wide, and the map that put it there."""
    rows, columns = sheet.shape
    matrix = np.vstack([cv2.getRotationMatrix2D((columns / 2, rows / 2), -degrees, 1), [0, 0, 1]])
    matrix[:2, 2] += 0.4 * columns, 0.5 * columns
    return cv2.warpAffine(sheet, matrix[:2], (2 * columns, 3 * columns // 2), borderValue=tone), matrix


def corners(picture):
    return np.array([(x, y, x + w, y + h) for each in paraph.find(picture) for x, y, w, h in [each.box]], np.float32)


@pytest.mark.parametrize(("tone", "degrees"), [(40, 0), (120, 12), (150, -15), (255, 4)])
def test_a_cheque_far_off_on_a_desk_is_read_as_its_scan_is(tone, degrees, cheque, template):
    photo, matrix = laid(cheque, tone, degrees)
    sheet = sheet_in(photo).outline
    assert sheet.degrees == pytest.approx(degrees, abs=1.5)
    assert sheet.box[2:] == pytest.approx(cheque.shape[::-1], rel=0.1)
    assert hits(corners(photo), moved(corners(cheque), matrix)) == [True]
    assert paraph.verify(photo, template).decision == "accept"


@pytest.mark.parametrize("degrees", [0, 4, -15])
def test_the_line_under_a_flourish_is_not_lifted_with_it(degrees, cheque, template):
    ink = paraph.verify(laid(cheque, 255, degrees)[0], template).evidence.questioned.found.signature.ink
    assert (ink > 127).mean(axis=1).max() < 0.5


def test_a_scan_is_its_own_sheet(cheque, letter, genuine):
    assert sheet_in(cheque) is None
    assert sheet_in(letter(genuine)[0]) is None


def test_a_shaded_panel_is_no_sheet(letter, genuine):
    page, _ = letter(genuine)
    page[150:600, 80:1200] = 0.8 * page[150:600, 80:1200]
    assert sheet_in(page) is None


def test_a_signature_beside_the_sheet_is_still_found(letter, genuine):
    page, boxes = letter(genuine)
    page[150:1020, 80:1200] = 0.8 * page[150:1020, 80:1200]
    assert sheet_in(page)
    assert hits(corners(page), boxes) == [True]


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (900, 2), (300, 300)])
def test_blank_paper_of_any_shape_has_no_outline(shape):
    assert sheet_in(np.full(shape, 200, np.uint8)) is None


@pytest.mark.parametrize("across", [0.3, 0.5, 0.7])
def test_what_a_shadow_leaves_light_is_no_sheet_on_a_desk(across, genuine):
    paper = np.pad(240 - 0.8 * genuine, 80, constant_values=240)
    paper[:, round(across * paper.shape[1]) :] *= 0.55
    paper[-60:] = 130
    [detection] = paraph.find(paper.astype(np.uint8))
    assert detection.box[2:] == pytest.approx(genuine.shape[::-1], abs=12)


def notepaper(ink, rows=1500, columns=1100):
    """With the signature near its top, and its corners."""
    ink, paper = zoomed(ink, 380 / ink.shape[1]), np.full((rows, columns), 245, np.uint8)
    paper[150 : 150 + len(ink), 150:530] = 245 - 0.6 * ink
    return paper, np.array([[150, 150, 530, 150 + len(ink)]], np.float32)


@pytest.mark.parametrize("tone", [20, 70])
def test_a_dark_desk_does_not_make_the_paper_a_negative(tone, genuine, template):
    paper, box = notepaper(genuine, 1000)
    photo, matrix = laid(paper, tone, 3)
    for picture in photo, 255 - photo:
        assert corners(picture) == pytest.approx(moved(box, matrix), abs=20)
    assert paraph.verify(photo, template).score == pytest.approx(paraph.verify(paper, template).score, abs=1)


@pytest.mark.parametrize("dimmest", [0.3, 0.5])
def test_the_dim_part_of_a_sheet_is_not_taken_for_the_desk(dimmest, genuine, template):
    paper, box = notepaper(genuine, 1000)
    photo, matrix = laid(paper, 175, 0)
    light = np.interp(np.arange(photo.shape[1]), [400, 1600], [dimmest, 1])
    photo = (photo * light).astype(np.uint8)
    assert sheet_in(photo).outline.box[2:] == pytest.approx(paper.shape[::-1], rel=0.1)
    assert corners(photo) == pytest.approx(moved(box, matrix), abs=20)


@pytest.mark.parametrize("degrees", [-6, 8])
def test_a_grainy_desk_in_the_pictures_corners_is_no_writing(degrees, genuine):
    paper, box = notepaper(genuine)
    paper[20::50] = np.minimum(paper[20::50], 170)
    desk = cv2.resize(np.random.default_rng(0).integers(40, 110, (150, 40), np.uint8), (1150, 1550))
    matrix = np.vstack([cv2.getRotationMatrix2D((550, 750), degrees, 1), [0, 0, 1]])
    matrix[:2, 2] += 25
    photo = cv2.warpAffine(paper, matrix[:2], desk.shape[::-1], desk, borderMode=cv2.BORDER_TRANSPARENT)
    assert corners(photo) == pytest.approx(moved(box, matrix), abs=25)


@pytest.mark.parametrize("degrees", [-8, 3, 12])
def test_the_black_corners_of_a_turned_picture_are_no_ink(degrees, genuine, template):
    crop = Image.fromarray(255 - np.pad(genuine, 25))
    black, white = (crop.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=tone) for tone in (0, 255))
    assert paraph.verify(black, template).score == pytest.approx(paraph.verify(white, template).score, abs=0.2)


def test_a_small_picture_in_a_dark_window_is_read(genuine, template):
    crop, window = 255 - np.pad(genuine // 2, 25), np.full((2400, 1400), 30, np.uint8)
    window[900 : 900 + len(crop), 300 : 300 + crop.shape[1]] = crop
    assert paraph.verify(window, template).score == pytest.approx(paraph.verify(crop, template).score, abs=0.3)


@pytest.mark.parametrize(("desk", "tone"), [(50, 1), (90, 0.5)], ids=["as light", "nearly as dark as the desk"])
def test_two_cheques_on_one_desk_are_both_searched(desk, tone, cheque):
    rows, columns = cheque.shape
    photo = np.full((2 * rows + 300, columns + 300), desk, np.uint8)
    photo[100 : 100 + rows, 150:-150] = cheque
    photo[-100 - rows : -100, 150:-150] = tone * cheque
    assert [found.box.y > len(photo) / 2 for found in paraph.find(photo)] == [False, True]
