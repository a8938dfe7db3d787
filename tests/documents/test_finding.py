import io
import json

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from PIL import Image, ImageOps

import paraph
from paraph.crops import signature_of
from paraph.errors import NoSignature, Unsuitable, WrongCall
from paraph.evaluation.corpora import Corpus
from paraph.evaluation.detection import average_precision, hits
from paraph.extraction import extract
from paraph.ink.views import turned, zoomed
from paraph.reports.pages import draw
from paraph.synthesis import Writer, scan
from paraph.synthesis.documents.capture import captured
from paraph.synthesis.documents.cheques import cheque


def corners(boxes):
    return np.array([(x, y, x + width, y + height) for x, y, width, height in boxes], float).reshape(-1, 4)


def ink(seed, n=0, script="latin"):
    return signature_of(scan(Writer(seed, script).sign(n), n)).ink


def specimens(inks):
    """A ruled sheet with two signatures a row."""
    page = np.full((2000, 1400), 255, np.uint8)
    for index, each in enumerate(inks):
        left, top = 100 + 600 * (index % 2), 200 + 400 * (index // 2)
        each = zoomed(each, min(380 / each.shape[1], 220 / each.shape[0]))
        page[top + 90 :, left + 100 :][: each.shape[0], : each.shape[1]] -= each
        cv2.rectangle(page, (left, top), (left + 600, top + 400), 0, 4)
    return page


def test_a_letter_is_signed_where_it_is(letter, genuine):
    page, boxes = letter(genuine, ink(3))
    detections = paraph.find(page)
    assert hits(corners(each.box for each in detections), boxes) == [True, True]
    assert detections[0].box.x < detections[1].box.x
    assert all(each.page == 1 and 0 < each.confidence <= 1 for each in detections)


@pytest.mark.parametrize(("seed", "degrees"), [(17, 40), (18, 55), (19, 40), (27, 40), (27, -40)])
def test_a_steep_name_of_two_words_is_one_signature(seed, degrees):
    words = [zoomed(word, 70 / len(word)) for word in (ink(seed), ink(seed + 1))]
    name = turned(np.hstack([np.pad(word, ((0, 0), (0, 25))) for word in words]), degrees)
    picture = 255 - np.pad(name, 40)
    [found] = paraph.find(picture)
    assert found.box == pytest.approx(cv2.boundingRect(255 - picture), abs=8)


def test_an_unsigned_letter_is_no_signature(letter, template):
    assert paraph.find(letter()[0]) == []
    with pytest.raises(NoSignature):
        paraph.verify(letter()[0], template)


def test_the_signers_own_signature_is_the_one_judged(letter, genuine, template):
    page, boxes = letter(ink(3), genuine)
    verdict = paraph.verify(page, template)
    assert verdict.decision == "accept"
    assert hits(corners([verdict.box]), boxes[1:]) == [True]
    assert "several_signatures" in [reason.code for reason in verdict.reasons]
    assert paraph.verify(letter(ink(3), ink(4))[0], template).decision == "reject"


def test_a_signer_is_identified_on_a_page(letter, genuine, template):
    gallery = {"signer": template, "other": [scan(Writer(9).sign(n)) for n in range(3)]}
    assert paraph.identify(letter(genuine)[0], gallery)[0].signer == "signer"


@pytest.mark.parametrize("form", ["TIFF", "PDF"])
def test_every_page_is_searched_unless_one_is_named(form, bound, letter, genuine, template):
    data = bound([letter()[0], letter(ink(3))[0], letter(genuine)[0]], form)
    assert [each.page for each in paraph.find(data)] == [2, 3]
    assert paraph.verify(data, template).page == 3
    assert paraph.verify(data, template, page=2).decision == "reject"
    with pytest.raises(NoSignature):
        paraph.verify(data, template, page=1)
    with pytest.raises(WrongCall, match="no page 4"):
        paraph.verify(data, template, page=4)


def test_a_region_narrows_the_search(letter, genuine, template):
    page, boxes = letter(ink(3), genuine)
    assert paraph.verify(page, template, region=(100, 1080, 480, 230)).decision == "reject"
    verdict = paraph.verify(page, template, region=(700, 1080, 900, 230))
    assert verdict.decision == "accept"
    assert hits(corners([verdict.box]), boxes[1:]) == [True]


@pytest.mark.parametrize("region", [(100, 1400, 400, 200), (100, 300, 500, 200)], ids=["blank", "print"])
def test_an_unsigned_region_is_no_signature(region, letter, genuine, template):
    with pytest.raises(NoSignature):
        paraph.verify(letter(genuine)[0], template, region=region)


@pytest.mark.parametrize("region", [(5000, 0, 10, 10), (-50, -50, 20, 20), (10, 10, 0, 5), (10, 10, 50, -5)])
def test_an_impossible_region_is_a_wrong_call(region, letter, genuine, template):
    with pytest.raises(WrongCall, match="region"):
        paraph.verify(letter(genuine)[0], template, region=region)


def test_a_trace_has_no_page_to_search():
    with pytest.raises(Unsuitable):
        paraph.find(Writer(1).sign())


@pytest.mark.parametrize("form", ["as it is", "Group 4", "100 dpi", "negative"])
def test_the_example_cheque_is_accepted(form, examples, template):
    image, file = Image.open(examples / "cheque.jpg").convert("L"), io.BytesIO()
    match form:
        case "Group 4":
            image.point(lambda level: 255 * (level > 160)).convert("1").save(file, "TIFF", compression="group4")
        case "100 dpi":
            image.reduce(2).save(file, "PNG")
        case "negative":
            ImageOps.invert(image).save(file, "PNG")
        case _:
            image.save(file, "PNG")
    assert len(paraph.find(file)) == 1
    assert paraph.verify(file, template).decision == "accept"


def test_composed_cheques_give_their_signatures_and_not_the_payee(supplies):
    right = 0
    for seed in range(100):
        rng = np.random.default_rng([7, seed])
        document = captured(cheque(supplies, rng, signed=seed % 5 > 0), rng)
        found = corners(each.box for each in paraph.find(document.gray))
        right += hits(found, document.boxes) == [True] * len(document.boxes)
    assert right >= 80  # composed cheques are hostile on purpose: about 88 in 100 come out right


def test_the_print_on_an_unsigned_cheque_is_seldom_taken_for_a_signature(supplies):
    blanks = (captured(cheque(supplies, rng, signed=False), rng) for rng in map(np.random.default_rng, range(180)))
    assert sum(bool(paraph.find(blank.gray)) for blank in blanks) <= 15


def test_a_specimen_sheet_gives_a_reference_for_each_signature(genuine):
    template = paraph.enroll(specimens([ink(76, n) for n in range(10, 16)]))
    assert len(template.references) == 6
    assert paraph.verify(255 - np.pad(genuine, 20), template).decision == "accept"


def test_a_sheet_of_different_people_is_not_enrolled():
    with pytest.raises(Unsuitable, match="different people"):
        paraph.enroll(specimens([ink(seed) for seed in range(4)]))


def test_real_specimen_sheets_hold_eight_signatures(corpora):
    for path in sorted((corpora / "specimen-sheets").glob("*.jpg")):
        assert len(list(extract(path))) == 8, path.name


@pytest.mark.parametrize("width", [50, 70, 100])
def test_a_tiny_crop_is_left_as_it_was(width):
    for gray in (scan(Writer(seed).sign(), seed) for seed in range(12)):
        [found] = extract(zoomed(gray, width / max(gray.shape)))
        assert found.context is None


def test_the_long_strokes_of_persian_signatures_are_seldom_taken_for_print(corpora):
    samples = Corpus.open(corpora / "utsig").split("validation").samples
    stripped = sum(found.context is not None for sample in samples for found in extract(sample.path))
    assert stripped <= len(samples) / 100


@settings(max_examples=40)
@given(st.integers(0, 999), st.sampled_from([100, 200, 300, 600]), st.sampled_from([0, 0, 100, 600]))
def test_a_plain_crop_is_one_signature_left_as_it_was(seed, dpi, margin):
    gray = scan(Writer(seed).sign(), seed, dpi)
    gray = np.pad(gray, margin * dpi // 300, constant_values=int(np.median(gray)))
    [found] = extract(gray)
    assert np.array_equal(found.signature.ink, signature_of(gray).ink)
    assert found.context is None


@settings(max_examples=40)
@given(st.integers(1, 900), st.integers(1, 900), st.sampled_from([2, 256]), st.integers(0, 99))
def test_noise_of_any_size_gives_boxes_inside_it_or_none(rows, columns, levels, seed):
    gray = (np.random.default_rng(seed).integers(levels, size=(rows, columns)) * (255 // (levels - 1))).astype(np.uint8)
    boxes = corners(each.box for each in paraph.find(gray))
    assert ((boxes >= 0) & (boxes <= (columns, rows) * 2)).all()


def test_the_report_shows_the_page_the_place_and_the_ink(examples):
    [found] = extract(examples / "cheque.jpg")
    figure = Figure((11, 4), layout="constrained")
    draw(figure.subfigures(), found)
    figure.savefig(io.BytesIO())
    page, *_ = figure.axes
    assert [len(axes.images) for axes in figure.axes] == [1, 1, 1]
    assert page.patches[0].get_xy() == found.box[:2]


def test_the_command_lists_crops_and_annotates(command, examples, template, tmp_path):
    done = command("find", examples / "cheque.jpg", "--json", "--crops", tmp_path, "--annotate", tmp_path)
    [detection] = json.loads(done.stdout)
    assert (done.returncode, set(detection)) == (0, {"page", "box", "confidence"})
    assert paraph.verify(tmp_path / "cheque-1.png", template).decision == "accept"
    assert Image.open(tmp_path / "cheque-page-1.png").size == Image.open(examples / "cheque.jpg").size


def test_the_command_says_when_nothing_is_signed(command, letter, tmp_path):
    cv2.imwrite(tmp_path / "unsigned.png", letter()[0])
    done = command("find", tmp_path / "unsigned.png")
    assert (done.returncode, done.stdout) == (0, "No signature was found.\n")


def test_average_precision_counts_a_second_box_on_one_signature_as_false():
    true = np.array([[0, 0, 10, 10], [20, 0, 30, 10]])
    found = np.array([[0, 0, 10, 10, 0.9], [0, 0, 10, 9, 0.8], [20, 0, 30, 10, 0.7]])
    assert average_precision([found], [true]) == pytest.approx((1 + 2 / 3) / 2)


@pytest.mark.parametrize("shift", [(50, 0), (-50, 0), (0, -25)])
def test_a_region_that_cuts_the_signature_still_gives_it_whole(shift, genuine, letter, template):
    page, _ = letter(genuine)
    whole = paraph.verify(page, template)
    region = (*np.add(whole.box[:2], shift).tolist(), *whole.box[2:])
    assert paraph.verify(page, template, region=region).score == pytest.approx(whole.score, abs=0.5)


def test_a_signature_that_overruns_its_printed_box_is_read_whole(genuine, letter, template):
    page, [(left, top, right, bottom)] = letter(genuine)
    region = int(left) - 20, int(top) + 25, int(right - left) + 40, int(bottom - top) - 25
    cv2.rectangle(page, region, 0, 2)
    ink = paraph.verify(page, template, region=region).evidence.questioned.found.signature.ink
    assert len(ink) >= bottom - top
