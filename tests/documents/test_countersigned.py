"""Enrolment from documents that a second person signed."""

import numpy as np
import pytest

import paraph
from paraph.crops import signature_of
from paraph.errors import Unsuitable
from paraph.ink.views import zoomed
from paraph.synthesis import Writer, scan

CUSTOMER, CLERK = 76, 3


def crop(writer, number):
    return scan(Writer(writer, "latin").sign(number), number)


@pytest.fixture
def files(letter, bound):
    """From a plan such as "a ab/bb": a crop of the customer's, and two pages, of which the clerk signed both."""
    numbers = iter(range(10, 50))

    def signed(hand):
        return crop(CUSTOMER if hand == "a" else CLERK, next(numbers))

    def file(plan):
        if len(plan) == 1:
            return signed(plan)
        pages = [letter(*(signature_of(signed(hand)).ink for hand in page))[0] for page in plan.split("/")]
        return bound(pages, "TIFF")

    return lambda plan: [file(each) for each in plan.split()]


@pytest.mark.parametrize("plan", ["ab ab b", "a ab/bb", "ab b", "ab/bb", "a bb/bb/b", "a ab/bb/bb"])
def test_a_clerk_who_signs_more_often_does_not_become_the_signer(plan, files):
    given = files(plan)
    with pytest.raises(Unsuitable, match=r"different people.*find --crops"):
        paraph.enroll(given)
    with paraph.Registry() as registry, pytest.raises(Unsuitable, match="different people"):
        registry.enroll("ana", given)


def test_a_clerk_does_not_outvote_what_is_on_file(files):
    own, contract = files("a bb/b")
    with paraph.Registry() as registry:
        registry.enroll("ana", own)
        with pytest.raises(Unsuitable, match="different people"):
            registry.enroll("ana", contract)
        assert len(registry.signers.get("ana").references) == 1


def test_crops_settle_whose_a_countersigned_form_is(files):
    template = paraph.enroll(files("a a ab"))
    assert [reason.code for reason in template.reasons] == ["outlier_reference"]
    assert paraph.verify(crop(CLERK, 0), template).decision == "reject"


def test_a_sheet_with_one_spoilt_signature_is_enrolled():
    inks = [signature_of(crop(CUSTOMER, number)).ink for number in range(10, 15)]
    inks[2] = inks[2][:, : inks[2].shape[1] // 2]
    sheet = np.full((1800, 1200), 255, np.uint8)
    for row, ink in enumerate(zoomed(ink, 130 / len(ink)) for ink in inks):
        sheet[100 + 330 * row :, 200:][: len(ink), : ink.shape[1]] = 255 - ink
    template = paraph.enroll(sheet)
    assert (len(template.references), [reason.code for reason in template.reasons]) == (4, ["outlier_reference"])
