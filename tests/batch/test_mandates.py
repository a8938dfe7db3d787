"""Mandates in the library, the registry, batches, the service and on the command line."""

import io
import json
from decimal import Decimal
from functools import cache

import pytest
from fastapi.testclient import TestClient
from PIL import Image
from registry_fixtures import ANA, BEN, UNDECIDED, codes, known, signed

import paraph
from paraph.batch import run_batch
from paraph.mandates import Mandate, verify_mandate
from paraph.service import create_app

STRANGER = 7
EASY = "far=15%,frr=5%"
"""Leaves few signatures in doubt, so that the rules decide and not the model."""
MANDATE = Mandate(["ana", "ben"], two_above=1000, review_above="50,000.00")


def item(*signatures):
    """A document with one signature on each page."""
    first, *others = (Image.open(io.BytesIO(each)) for each in signatures)
    first.save(tiff := io.BytesIO(), "TIFF", save_all=True, append_images=others)
    return tiff.getvalue()


@cache
def templates():
    return {"ana": paraph.enroll(known(ANA)), "ben": paraph.enroll(known(BEN))}


def genuine(index, writer=ANA):
    """A writer's signatures, the clearest first."""
    return _by_score(writer)[index]


@cache
def _by_score(writer):
    template = templates()["ana" if writer == ANA else "ben"]
    return sorted((signed(writer, n) for n in range(50, 58)), key=lambda each: -paraph.verify(each, template).score)


def signature(who):
    return {"a": genuine(0), "A": genuine(1), "b": genuine(0, BEN), "x": signed(STRANGER, 0)}[who]


@pytest.mark.parametrize(
    ("who", "amount", "decision", "rule", "signed_by"),
    [
        ("b", "1000.00", "accept", "any_one", {"ben"}),
        ("xa", 5, "accept", "any_one", {"ana"}),
        ("x", 5, "reject", "any_one", set()),
        ("b", "1000.01", "review", "two", {"ben"}),
        ("aA", 2000, "review", "two", {"ana"}),
        ("ab", 50_000, "accept", "two", {"ana", "ben"}),
        ("ax", 2000, "reject", "two", {"ana"}),
        ("bx", 2000, "reject", "two", {"ben"}),
        ("ab", 50_000.01, "review", "person", {"ana", "ben"}),
        ("x", 60_000, "review", "person", set()),
    ],
)
def test_the_rule_follows_the_amount(who, amount, decision, rule, signed_by):
    verdict = verify_mandate(item(*map(signature, who)), MANDATE, templates(), amount, EASY)
    assert (verdict.decision, verdict.rule, set(verdict.signed_by)) == (decision, rule, signed_by)
    assert json.loads(json.dumps(verdict.to_dict()))["amount"] == str(amount)


def test_one_person_under_two_names_is_not_two():
    twice = {"ana": templates()["ana"], "ben": paraph.enroll([genuine(1), *(signed(ANA, n) for n in range(20, 24))])}
    assert verify_mandate(item(genuine(0), genuine(1)), MANDATE, twice, 2000, EASY).decision == "review"


def test_wrong_calls():
    for terms in ([[]], [["ana", "ana"], 5], [["ana"], None, -1], [["ana"], None, float("nan")]):
        with pytest.raises(paraph.ParaphError):
            Mandate(*terms)
    with pytest.raises(paraph.ParaphError, match="Give the amount"):
        verify_mandate(genuine(0), MANDATE, templates())
    with pytest.raises(paraph.ParaphError, match="ben"):
        verify_mandate(genuine(0), MANDATE, {"ana": templates()["ana"]}, 5)


def test_the_registry_keeps_mandates_and_applies_its_rules(database, registry):
    with pytest.raises(paraph.ParaphError, match="no signer 'cy'"):
        registry.mandates.set("0042", Mandate(["ana", "cy"]))
    registry.mandates.set("0042", Mandate(["ana"]))
    registry.mandates.set("0042", MANDATE)
    assert registry.mandates.get("0042") == MANDATE

    first = registry.mandates.verify(item(genuine(0), genuine(0, BEN)), "0042", 2000, EASY)
    assert (first.decision, first.reviews) == ("accept", ())
    copied = registry.mandates.verify(item(genuine(1), genuine(0, BEN)), "0042", 2000, EASY)
    assert (copied.decision, copied.signed_by) == ("review", ("ana",))
    assert "replay" in codes(copied)
    assert [(review.id, review.signer) for review in registry.reviews.page()] == [(*copied.reviews, "ben")]
    assert registry.audit.page()[-1].details["amount"] == "2000"

    registry.signers.delete("ben")
    registry.signers.enroll("ben", known(STRANGER, 1))
    with pytest.raises(paraph.ParaphError, match="Too few signers"):
        registry.mandates.verify(genuine(2), "0042", 5)
    registry.mandates.delete("0042")
    assert registry.mandates.accounts() == []


def test_a_good_signature_on_a_large_amount_is_no_failed_try(registry):
    registry.mandates.set("0042", Mandate(["ana"], review_above=1000))
    with paraph.Registry(max_failures=1) as guarded:
        assert guarded.mandates.verify(genuine(0), "0042", 2000, EASY).decision == "review"
        assert guarded.mandates.verify(genuine(1), "0042", 5, EASY).decision == "accept"


def test_a_review_keeps_its_item_and_holds_for_no_other(database, registry, tmp_path):
    registry.mandates.set("0042", MANDATE)
    (tmp_path / "1.png").write_bytes(genuine(0))
    first, same, larger = (
        registry.mandates.verify(tmp_path / "1.png", "0042", amount, EASY).reviews
        for amount in ("25000", "25,000.00", "26000")
    )
    assert first == same != larger
    assert registry.verify(tmp_path / "1.png", "ana", UNDECIDED).review not in (*first, *larger)
    reviewer = TestClient(create_app(registry), headers={"Authorization": f"Bearer {registry.keys.create('reviewer')}"})
    assert reviewer.get(f"/v1/reviews/{first[0]}").json()["item"] == {
        "account": "0042",
        "amount": "25000",
        "rule": "two",
        "needed": 2,
        "found": ["ana"],
        "signed_by": ["ana"],
    }
    registry.reviews.settle(first[0], "reject")
    assert registry.audit.page()[-1].details["amount"] == "25000"


def test_a_rejected_item_is_put_to_nobody(registry):
    registry.mandates.set("0042", MANDATE)
    registry.mandates.verify(item(genuine(0)), "0042", 5, EASY)
    verdict = registry.mandates.verify(item(genuine(0), signature("x")), "0042", 2000, EASY)
    assert [each.verdict.decision for each in verdict.signatures] == ["review", "reject"]
    assert (verdict.decision, verdict.reviews, registry.reviews.waiting()) == ("reject", (), 0)


def test_passing_an_item_does_not_vouch_for_its_signature(registry):
    registry.mandates.set("0042", Mandate(["ana"], review_above=1000))
    with paraph.Registry(max_failures=1) as guarded:
        (review,) = guarded.mandates.verify(signature("x"), "0042", 2000, EASY).reviews
        guarded.reviews.settle(review, "accept", "The holder confirmed it by phone.")
        with pytest.raises(paraph.ParaphError, match="not on who signed"):
            guarded.reviews.promote(review)
        held = guarded.mandates.verify(genuine(0), "0042", 5, EASY)
        assert "too_many_failures" in codes(held)
        guarded.reviews.settle(held.reviews[0], "accept")
        assert guarded.mandates.verify(genuine(1), "0042", 5, EASY).decision == "accept"


def test_a_limit_that_would_take_a_gigabyte_to_write_is_refused():
    with pytest.raises(paraph.ParaphError, match="no amount"):
        Mandate(["ana"], review_above=Decimal("1e-999999999"))


def test_a_batch_applies_mandates_and_resumes_them(registry, table, folder, workers, tmp_path):
    registry.mandates.set("0042", MANDATE)
    (folder / "one.tif").write_bytes(item(genuine(0)))
    (folder / "two.tif").write_bytes(item(genuine(1), genuine(0, BEN)))
    (folder / "lone.tif").write_bytes(item(genuine(2)))
    amounts = [("one.tif", "12"), ("two.tif", "$2,000.00"), ("lone.tif", "2000"), ("one.tif", "2,000"), ("one.tif", "")]
    items, output = table(["file", "amount", "signer"], *([*each, "0042"] for each in amounts)), tmp_path / "out.jsonl"
    run_batch(items, output, EASY, workers=workers)
    whole, entries = output.read_text(), registry.audit.page()
    rows = [json.loads(line) for line in whole.splitlines()]
    assert [row["decision"] or row["error"] for row in rows] == ["accept", "accept", "review", *["wrong_call"] * 2]
    assert (rows[1]["rule"], sorted(rows[1]["signed_by"])) == ("two", ["ana", "ben"])
    assert rows[2]["reviews"] == [review.id for review in registry.reviews.page()]

    output.write_text(whole[:9])
    run_batch(items, output, EASY, workers=workers)
    assert (output.read_text(), registry.audit.page()) == (whole, entries)


def test_no_row_gets_round_a_mandate(registry, table, folder, batch):
    registry.signers.enroll("cy", known(STRANGER, 1))
    (folder / "1.png").write_bytes(genuine(0))

    def ends(*rows):
        items = table(["file", "signer", "account", "amount", "references"], *(["1.png", *row] for row in rows))
        return [row["error"] or row["rule"] or row["signer"] for row in batch(items, policy=EASY)]

    assert ends(["ana", "42", 90_000], ["nobody", "ana"], ["", "ana"]) == ["ana", "not_found", "ana"]
    registry.mandates.set("0042", MANDATE)
    registry.mandates.set("0043", Mandate(["ana"]))
    cases = [
        (["ana", "0042", 90_000], "person"),
        (["ana", "42", 90_000], "not_found"),
        (["cy", "42", 5], "not_found"),
        (["ana", "ben", 5], "not_found"),
        (["0042", "0043", 90_000], "conflict"),
        (["", "0042", 90_000, "ana.paraph"], "wrong_call"),
        (["ana", "", "1000.01"], "wrong_call"),
        (["", "ana", 5000], "wrong_call"),
        (["ana", "ana", 5000], "wrong_call"),
        (["ana", "", "90,000"], "wrong_call"),
        (["ana", "", 1000], "ana"),
        (["ana"], "ana"),
        (["cy", "", 90_000], "cy"),
        (["cy", "cy", 90_000], "cy"),
    ]
    assert ends(*(row for row, _ in cases)) == [end for _, end in cases]


def test_the_service(registry):
    app = create_app(registry)
    admin, client = (
        TestClient(app, headers={"Authorization": f"Bearer {registry.keys.create(role)}"})
        for role in ("admin", "client")
    )
    path, terms = "/v1/accounts/12/0042", {"signers": ["ana", "ben"], "two_above": "1000.00", "review_above": None}
    assert client.put(f"{path}/mandate", json=terms).status_code == 403
    assert admin.put(f"{path}/mandate", json={"signers": ["ana"], "review_over": 5}).status_code == 400
    assert admin.put(f"{path}/mandate", json=terms).json() == terms == client.get(f"{path}/mandate").json()
    assert admin.get("/v1/accounts").json() == {"items": ["12/0042"], "next": None}

    def verify(picture, **data):
        return client.post(f"{path}/verify", files={"file": picture}, data=data | {"policy": EASY})

    assert verify(genuine(0)).status_code == 400
    reply = verify(genuine(0), amount="12.50").json()
    assert (reply["decision"], reply["signed_by"], reply["amount"]) == ("accept", ["ana"], "12.50")
    for _ in range(registry.settings.max_failures + 1):
        reply = verify(genuine(0), amount="1").json()
    assert (reply["decision"], reply["score"], reply["signatures"]) == ("review", None, [])
    assert admin.delete(f"{path}/mandate").status_code == 204
    assert verify(genuine(1), amount="1").status_code == 404


def test_the_commands(registry, command, tmp_path):
    done = command("mandates", "set", "0042", "ana", "ben", "--two-above", "1000")
    assert done.stdout == "0042: any one of ana, ben; two of them above 1000\n"
    (tmp_path / "one.png").write_bytes(genuine(0))
    options = "--account", "0042", "--amount", "2000", "--policy", EASY, "--json"
    done = command("mandates", "verify", tmp_path / "one.png", *options)
    assert (done.returncode, json.loads(done.stdout)["signed_by"]) == (10, ["ana"])
