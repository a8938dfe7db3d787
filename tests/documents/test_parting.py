import cv2
import numpy as np
import pytest

import paraph
from paraph.crops import signature_of
from paraph.evaluation.detection import hits
from paraph.ink.views import turned, zoomed
from paraph.synthesis import Writer, scan
from paraph.synthesis.documents.capture import moved

SIGNER = 76
PLACES = {
    "two in a column": [(0, 0), (15, 230)],
    "five in a column": [(10 * (row % 2), 220 * row) for row in range(5)],
    "three in a row": [(0, 0), (640, 10), (1290, 0)],
    "a diagonal": [(0, 0), (330, 230), (700, 450)],
    "a grid with its last place empty": [(0, 0), (700, 0), (0, 260), (700, 260), (0, 520)],
}


def ink(seed, n=0):
    lifted = signature_of(scan(Writer(seed, "latin").sign(n), n)).ink
    return zoomed(lifted, min(420 / lifted.shape[1], 180 / lifted.shape[0]))


def bare_paper(inks, places, margin=80):
    """The picture, and the corners of each ink in it."""
    corners = np.array([(x, y, x + i.shape[1], y + len(i)) for i, (x, y) in zip(inks, places, strict=True)]) + margin
    paper = np.full(corners[:, :1:-1].max(axis=0) + margin, 255, np.uint8)
    for each, (left, top, right, bottom) in zip(inks, corners, strict=True):
        paper[top:bottom, left:right] -= each
    return paper, corners.astype(float)


def found(picture):
    return np.array([(x, y, x + width, y + height) for x, y, width, height in (d.box for d in paraph.find(picture))])


@pytest.mark.parametrize("margin", [30, 700])
@pytest.mark.parametrize("places", PLACES.values(), ids=PLACES)
def test_each_signing_of_bare_paper_is_a_reference(places, margin):
    paper, corners = bare_paper([ink(SIGNER, n) for n in range(len(places))], places, margin)
    assert found(paper) == pytest.approx(corners, abs=12)
    assert len(paraph.enroll(paper).references) == len(places)


@pytest.mark.parametrize("count", [2, 3, 5])
@pytest.mark.parametrize("paper_is", ["lined", "ruled under each", "on a desk"])
def test_a_close_view_of_signed_paper_gives_each_signature_whole(paper_is, count):
    paper, corners = bare_paper([ink(SIGNER, n) for n in range(count)], [(0, 240 * row) for row in range(count)])
    match paper_is:
        case "lined":
            paper[30::80] = np.minimum(paper[30::80], 150)
        case "ruled under each":
            for bottom in corners[:, 3].astype(int):
                paper[bottom - 12 : bottom - 9, 30:-30] = 30
        case _:
            paper, corners = np.pad(paper, 150, constant_values=90), corners + 150
    assert found(paper) == pytest.approx(corners, abs=30)


def test_a_signer_enrolled_from_bare_paper_is_accepted(examples):
    inks = [signature_of(path).ink for path in sorted((examples / "references").iterdir())]
    pitch = max(map(len, inks)) + 50
    template = paraph.enroll(bare_paper(inks, [(0, pitch * row) for row in range(len(inks))])[0])
    assert paraph.verify(examples / "genuine.png", template).decision == "accept"
    assert paraph.verify(examples / "forged.png", template).decision == "reject"


@pytest.mark.parametrize("place", [(20, 330), (950, 20)], ids=["below", "beside"])
def test_the_signer_is_judged_when_someone_else_signs_well_apart(place, genuine, template):
    paper, corners = bare_paper([ink(3), zoomed(genuine, 420 / genuine.shape[1])], [(0, 0), place])
    verdict = paraph.verify(paper, template)
    x, y, width, height = verdict.box
    assert verdict.decision == "accept"
    assert hits(np.array([[x, y, x + width, y + height]]), corners[1:]) == [True]


@pytest.mark.parametrize("seed", range(10, 16))
@pytest.mark.parametrize("form", ["two lines", "words far apart", "on its side"])
def test_the_parts_of_one_name_stay_together(form, seed):
    first, last = (signature_of(scan(Writer(seed).write(word), seed)).ink for word in ("Juniper", "Hazelby"))
    place = (30, len(first) * 5 // 4) if form == "two lines" else (first.shape[1] + 3 * len(first) // 2, 0)
    paper = bare_paper([first, last], [(0, 0), place])[0]
    assert len(found(255 - turned(255 - paper, 90 * (form == "on its side")))) == 1


def grid(seeds, columns, gap):
    """Signatures of uneven sizes, with this many pixels between the widest of them."""
    inks = [zoomed(ink(seed, n), (1, 0.6, 0.85, 0.7)[n % 4]) for n, seed in enumerate(seeds)]
    return bare_paper(inks, [((420 + gap) * (n % columns), 330 * (n // columns)) for n in range(len(inks))])


@pytest.mark.parametrize("lined", [False, True], ids=["bare", "lined"])
@pytest.mark.parametrize("degrees", [None, -6, 9], ids=["scanned", "askew on a desk", "more askew"])
@pytest.mark.parametrize(("columns", "gap"), [(2, 45), (3, 150)])
def test_signatures_in_rows_are_a_reference_each(columns, gap, degrees, lined):
    paper, corners = grid([SIGNER] * 9, columns, gap)
    if lined:
        paper[30::60] = np.minimum(paper[30::60], 120)
    if degrees:
        matrix = cv2.getRotationMatrix2D(np.divide(paper.shape[::-1], 2).tolist(), degrees, 1)
        matrix[:, 2] += 200
        paper = cv2.warpAffine(paper, matrix, np.add(paper.shape[::-1], 400).tolist(), borderValue=90)
        corners = moved(corners, np.vstack([matrix, [0, 0, 1]]))
    assert hits(found(paper), corners) == [True] * 9
    assert len(paraph.enroll(paper).references) == 9


def test_a_row_of_several_peoples_signatures_is_not_one_signature():
    paper, corners = grid(range(20, 32), 3, 150)
    assert hits(found(paper), corners) == [True] * 12


def test_the_dots_of_a_tint_are_no_signatures():
    paper = np.full((260, 600), 245, np.uint8)
    paper[::5, ::5] = 20
    assert paraph.find(paper) == []


@pytest.mark.parametrize("ruling", ["bare", "lined", "squared"])
@pytest.mark.parametrize("view", ["a whole page", "a slip on a grainy desk"])
def test_one_signature_on_notepaper_is_read_whole(view, ruling, genuine, template):
    paper = bare_paper([zoomed(genuine, 420 / genuine.shape[1])], [(0, 0)])[0]
    if view == "a whole page":
        paper = np.pad(paper, [(300, 1500), (800, 200)], constant_values=255)
    for lines in {"bare": [], "lined": [paper[20::50]], "squared": [paper[20::50], paper[:, 20::50]]}[ruling]:
        lines[:] = np.minimum(lines, 150)
    if view != "a whole page":
        size = np.add(paper.shape[::-1], 300).tolist()
        desk = cv2.resize(np.random.default_rng(0).integers(60, 150, (150, 30), np.uint8), size)
        matrix = cv2.getRotationMatrix2D((0, 0), 6, 1) + np.array([[0, 0, 130], [0, 0, 180]])
        paper = cv2.warpAffine(paper, matrix, size, desk, borderMode=cv2.BORDER_TRANSPARENT)
    assert len(found(paper)) == 1
    assert paraph.verify(paper, template).decision == "accept"


def test_a_name_of_two_like_words_is_whole_to_its_signers_other_signatures():
    def name(n):
        return bare_paper([ink(SIGNER, n)] * 2, [(0, 0), (600, 0)], 30)[0]

    known, parted = [signature_of(name(n)) for n in (0, 2, 4)], [name(n) for n in (6, 8, 10)]
    assert [len(found(each)) for each in parted] == [2, 2, 2]
    template = paraph.enroll([*known, *parted[:2]])
    assert (len(template.references), template.reasons) == (5, ())
    whole = paraph.verify(signature_of(parted[2]), template)
    verdict = paraph.verify(parted[2], template)
    assert (verdict.score, verdict.reasons) == (pytest.approx(whole.score, abs=0.2), whole.reasons)
    assert paraph.verify_mandate(parted[2], paraph.Mandate(["ana"]), {"ana": template}).score == verdict.score
    with paraph.Registry() as registry:
        registry.enroll("ana", [*known, *parted[:2]])
        for [candidate] in (paraph.identify(parted[2], {"ana": template}), registry.identify(parted[2])):
            assert candidate.score == pytest.approx(whole.evidence.identity, abs=0.5)
    word = 255 - np.pad(ink(SIGNER), 20)
    assert [reason.code for reason in paraph.enroll([word, parted[0]]).reasons] == ["duplicate_reference"]


def test_three_signatures_close_in_a_row_on_a_desk_are_not_one():
    paper, corners = bare_paper([ink(SIGNER, n) for n in range(3)], [(0, 0), (455, 5), (910, 0)])
    assert found(np.pad(paper, 200, constant_values=90)) == pytest.approx(corners + 200, abs=12)
