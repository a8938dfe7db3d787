"""Signatures that lie on their side, on their head, askew or mirrored."""

import numpy as np
import pytest
from awkward import padded, tilted
from PIL import Image
from registry_fixtures import codes

import paraph
from paraph.registry import gallery
from paraph.synthesis import Writer, scan

WAYS = {
    "left": np.rot90,
    "right": lambda gray: np.rot90(gray, 3),
    "upside down": lambda gray: np.rot90(gray, 2),
    "askew": lambda gray: tilted(padded(gray, 150), 20),
    "sideways and askew": lambda gray: np.rot90(tilted(padded(gray, 150), 15)),
    "mirrored": np.fliplr,
}


def opened(path):
    return np.asarray(Image.open(path).convert("L"))


@pytest.fixture(scope="module")
def references(examples):
    return list(map(opened, sorted((examples / "references").iterdir())))


@pytest.fixture(scope="module")
def template(references):
    return paraph.enroll(references)


@pytest.fixture(scope="module")
def genuine(examples):
    return opened(examples / "genuine.png")


@pytest.fixture(scope="module")
def crowd(template):
    others = {f"w{n}": paraph.enroll([scan(Writer(n).sign(i), i) for i in range(3)]) for n in range(10, 18)}
    return others | {"ana": template}


def matches(candidates):
    return [candidate.signer for candidate in candidates if candidate.match]


def test_a_picture_is_levelled_after_a_quarter_turn(genuine, template):
    verdict = paraph.verify(WAYS["sideways and askew"](genuine), template)
    assert (verdict.decision, codes(verdict)) == ("accept", ["matches_references", "turned"])


def test_a_mirrored_picture_is_never_accepted_and_hides_no_forgery(examples, genuine, template):
    verdict = paraph.verify(np.fliplr(genuine), template, "lenient")
    assert (verdict.decision, codes(verdict)) == ("review", ["mirrored"])
    for other in opened(examples / "forged.png"), scan(Writer(3).sign(0)):
        assert paraph.verify(np.fliplr(other), template).decision == "reject"


@pytest.mark.parametrize("way", WAYS)
def test_a_signature_is_identified_however_it_lies(way, genuine, crowd, monkeypatch):
    monkeypatch.setattr(gallery, "SHORTLIST", 2)
    own, strangers = WAYS[way](genuine), WAYS[way](scan(Writer(3).sign(0)))
    assert matches(paraph.identify(own, crowd, top=1)) == ["ana"]
    assert not matches(paraph.identify(strangers, crowd))
    with paraph.Registry() as registry:
        for signer, template in crowd.items():
            registry.enroll(signer, template.references)
        assert matches(registry.identify(own, top=1)) == ["ana"]
        assert not matches(registry.identify(strangers))


@pytest.mark.parametrize("turns", [(0, 0, 0, 2, 2), (0, 0, 1, 1, 1), (0, 0, 2, 3, 1), (0, 3)])
def test_references_that_lie_another_way_are_turned_and_kept(turns, references, genuine):
    given = list(map(np.rot90, references, turns, strict=False))
    template = paraph.enroll(given)
    assert codes(template) == ["turned_reference"] * np.count_nonzero(turns)
    verdict = paraph.verify(genuine, template)
    assert "turned" not in codes(verdict)
    assert verdict.score == pytest.approx(paraph.verify(genuine, references[: len(turns)]).score, abs=0.2)
    with paraph.Registry() as registry:
        assert [each.counts for each in registry.signers.enroll("ana", given).references] == [True] * len(turns)


def test_turning_lets_in_no_copy_no_stranger_and_no_mirror_image(references):
    odd = [np.rot90(references[0], 2), np.rot90(scan(Writer(3).sign(0))), np.fliplr(references[4])]
    template = paraph.enroll([*references[:4], *odd])
    assert len(template.references) == 4
    assert codes(template) == ["turned_reference", "duplicate_reference", "outlier_reference", "outlier_reference"]
