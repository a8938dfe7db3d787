import io

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageOps

import paraph
from paraph.crops import signature_of
from paraph.synthesis import Writer, scan


def saved(picture, form):
    picture.save(file := io.BytesIO(), form)
    return file.getvalue()


def stamped(picture, box, colour=(210, 40, 50)):
    left, top, right, bottom = box
    stamp, middle = Image.new("RGB", picture.size, "white"), (0.4 * left + 0.6 * right, (top + bottom) / 2)
    for radius in (0.22, 0.18):
        ImageDraw.Draw(stamp).circle(middle, radius * (right - left), outline=colour, width=3)
    return ImageChops.multiply(picture.convert("RGB"), stamp)


@pytest.fixture(scope="module", params=["crop", "letter"])
def signed(request, genuine, letter):
    """A gray picture, and its signature's corners."""
    if request.param == "letter":
        page, [box] = letter(genuine)
        return Image.fromarray(page), box
    return Image.fromarray(255 - np.pad(genuine, 100)), [100, 100, *np.add(genuine.shape[::-1], 100)]


@pytest.mark.parametrize("form", ["PNG", "JPEG", "GIF", "PDF"])
@pytest.mark.parametrize("colour", [(210, 40, 50), (110, 60, 180), (30, 130, 80)], ids=["red", "violet", "green"])
def test_a_stamp_comes_off(form, colour, signed, template):
    picture, box = signed
    clean, verdict = (paraph.verify(saved(each, form), template) for each in (picture, stamped(picture, box, colour)))
    # JPEG, also in a PDF, smears green into the black strokes that it crosses.
    slack = 1.5 if form in ("JPEG", "PDF") and colour == (30, 130, 80) else 0.7
    assert (verdict.decision, verdict.score) == ("accept", pytest.approx(clean.score, abs=slack))


def test_a_black_stamp_comes_off_a_blue_signature(signed, template):
    picture, box = signed
    blue = ImageOps.colorize(picture, (30, 50, 160), "white")
    assert paraph.verify(saved(stamped(blue, box, (30, 30, 30)), "PNG"), template).decision == "accept"


def test_a_pale_stamp_comes_off_a_gray_scan(signed, template):
    assert paraph.verify(stamped(*signed, (170, 170, 170)).convert("L"), template).decision == "accept"


def ringed(ink):
    return stamped(Image.fromarray(255 - np.pad(ink, 100)), [100, 100, *np.add(ink.shape[::-1], 100)])


def marked_paid(ink):
    picture = Image.fromarray(255 - np.pad(ink, 160)).convert("RGB")
    stamp = Image.new("RGB", picture.size, "white")
    middle = picture.width / 2, picture.height / 2
    ImageDraw.Draw(stamp).text(middle, "PAID\nDESK 12", (210, 40, 50), font_size=picture.height / 3.3, anchor="mm")
    return ImageChops.multiply(picture, stamp)


@pytest.mark.parametrize("with_stamp", [ringed, marked_paid])
def test_a_stamp_that_every_reference_bears_is_not_enrolled(with_stamp, examples, template):
    enrolled = paraph.enroll([with_stamp(reference.signature.ink) for reference in template.references])
    assert paraph.verify(examples / "genuine.png", enrolled).decision == "accept"
    assert paraph.verify(with_stamp(signature_of(examples / "forged.png").ink), enrolled).decision == "reject"


def test_two_signatures_on_one_sheet_each_lose_their_stamp(examples, template):
    first, second = (ringed(reference.signature.ink) for reference in template.references[:2])
    sheet = Image.new("RGB", (max(first.width, second.width), first.height + second.height), "white")
    sheet.paste(first)
    sheet.paste(second, (0, first.height))
    enrolled = paraph.enroll(sheet)
    assert (len(enrolled.references), paraph.verify(examples / "genuine.png", enrolled).decision) == (2, "accept")


def test_an_encircled_signature_is_not_taken_for_the_stamp():
    def dated(gray):
        picture = Image.fromarray(gray).convert("RGB")
        middle = picture.width / 2, picture.height / 2
        ImageDraw.Draw(picture).text(middle, "12 May 26", (210, 40, 50), font_size=picture.height / 5, anchor="mm")
        return picture

    *known, questioned = (scan(Writer(30, "latin").sign(n), n) for n in range(1, 7))
    assert paraph.verify(questioned, paraph.enroll(map(dated, known))).decision == "accept"


@pytest.mark.parametrize("colour", [(220, 30, 40), (240, 140, 140), (120, 60, 40)])
def test_a_red_pen_is_no_stamp(colour, signed, template):
    picture = ImageOps.colorize(signed[0], colour, "white")
    in_colour, in_gray = (paraph.verify(each, template).score for each in (picture, picture.convert("L")))
    assert in_colour == pytest.approx(in_gray, abs=0.3)
