"""Image cash letters."""

import random

import pytest
from clearing import cash_letter, cheque, group4
from registry_fixtures import ANA, BEN, genuine, known

import paraph
from paraph.batch import Accounts, run_batch
from paraph.batch.cash_letters import CashLetter, is_cash_letter
from paraph.mandates import Mandate


@pytest.fixture
def accounts():
    with paraph.Registry() as registry:
        registry.signers.enroll("001234", known(ANA))
        registry.signers.enroll("ben", known(BEN))
        registry.mandates.set("122000661/77-01", Mandate(["001234", "ben"], review_above=500))
        yield registry


@pytest.mark.parametrize("codec", ["ascii", "cp037"])
def test_each_front_is_judged_against_its_account(accounts, batch, tmp_path, codec):
    ana, ben = group4(genuine(0)), group4(genuine(0, BEN))
    items = [
        cheque("001234/0101", 10050, "000000000000001", front=ana, back=ben),
        [("31".ljust(80), b""), *cheque("", 0, "", front=ben)[2:]],
        cheque("0102/00-1234/", 1, "000000000000002", front=ben),
        cheque("77-01/", 50001, "000000000000003", front=ben),
        cheque("001234/", 1, "000000000000004", front=b"", back=ana),
        [("62".ljust(80), b""), *cheque("", 0, "", front=ana)[2:]],
        cheque("00*234/", 1, "000000000000005", front=ana),
        cheque("999/", 1, "000000000000006", front=ana),
        cheque("001234/", 1, "000000000000007", front=b"x"),
    ]
    (tmp_path / "letter").write_bytes(cash_letter(items, codec))
    rows = batch(tmp_path / "letter")
    assert [row["sequence"] for row in rows] == [f"{number:015}" for number in range(1, 8)]
    assert [row["amount"] for row in rows[:3]] == ["100.50", "0.01", "500.01"]
    assert [row["signer"] for row in rows[:3]] == ["001234", "001234", "122000661/77-01"]
    assert rows[0]["score"] > 0
    assert [row["decision"] for row in rows[1:3]] == ["reject", "review"]
    assert rows[2]["rule"] == "person"
    assert [row["error"] for row in rows[3:]] == ["no_signature", "unreadable", "not_found", "unreadable"]


def test_a_cheque_that_is_presented_again_is_a_replay_and_a_second_run_is_not(accounts, batch, tmp_path):
    def outcomes(letter):
        return [(row["decision"], "replay" in str(row["reasons"])) for row in batch(tmp_path / letter)]

    fronts = [genuine(0), genuine(1), genuine(0)]
    data = cash_letter([cheque("001234/", 100, "1", front) for front in fronts])
    for name in ("monday", "copy"):
        (tmp_path / name).write_bytes(data)
    assert outcomes("monday") == outcomes("monday") == [("accept", False), ("accept", False), ("review", True)]
    assert outcomes("copy") == [("review", True)] * 3
    (tmp_path / "monday").write_bytes(data)
    assert outcomes("monday") == [("review", True)] * 3


def test_a_serial_number_is_never_taken_for_the_account(accounts, batch, tmp_path):
    accounts.signers.enroll("0042", known(ANA))
    plain = ["001234/", "001234/0042", "0042/001234/", "0042/001234/55", "/001234/", "001234", "0042/000101"]
    ambiguous = ["001234/0042/", "001234/0042/55", "0101/0042/", "0042/123456789"]
    (tmp_path / "letter").write_bytes(cash_letter([cheque(each, 1, "", genuine(0)) for each in plain + ambiguous]))
    rows = batch(tmp_path / "letter")
    assert [row["signer"] for row in rows[: len(plain)]] == ["001234"] * 6 + ["0042"]
    for row in rows[len(plain) :]:
        assert (row["decision"], row["error"], "--on-us" in row["message"]) == (None, "unreadable", True)
    assert batch(tmp_path / "letter", accounts=Accounts(r"^(\d+)/"))[len(plain)]["signer"] == "001234"


def test_a_bank_says_where_its_accounts_stand():
    assert Accounts(r"^\d{4}(\d+)/", ["{routing}:{account}"]).of("122000661", "0101 556677/") == ("122000661:556677",)
    for wrong in ({"on_us": "("}, {"names": ["{serial}"]}):
        with pytest.raises(paraph.ParaphError):
            Accounts(**wrong)


def test_an_unread_digit_never_names_another_account():
    assert Accounts().of("1220*0661", "77-01/") == ()
    assert Accounts(names=["{account}"]).of("1220*0661", "77-01/") == ("77-01",)
    assert Accounts(r"(\d+)/").of("122000661", "12*34/") == ()
    assert Accounts(names=["{account}"]).of("122000661", "1234/01*1") == ("1234",)


@pytest.mark.parametrize("codec", ["ascii", "cp037"])
def test_lengths_may_be_little_endian_but_not_missing(accounts, batch, tmp_path, codec):
    items = [cheque("001234/", 1, "1", genuine(0))]
    (tmp_path / "letter").write_bytes(cash_letter(items, codec, order="little"))
    assert [row["decision"] for row in batch(tmp_path / "letter")] == ["accept"]
    (tmp_path / "letter").write_bytes(cash_letter(items, codec, order=None))
    with pytest.raises(paraph.ParaphError, match="no 4-byte length"):
        batch(tmp_path / "letter")


def test_a_front_that_is_empty_or_damaged_gives_way_to_the_next(accounts, batch, tmp_path):
    def with_views(on_us, *images):
        detail = f"{'50':31}0".ljust(80), b""
        views = [(detail, (f"{'52':101}000000000{stated:07}", image)) for stated, image in images]
        return cheque(on_us, 1, "", b"") + [record for view in views for record in view]

    empty, damaged = (0, b""), (99, b"")
    first, second = ((len(genuine(number)), genuine(number)) for number in range(2))
    items = [with_views("001234/", *views) for views in ([empty, first], [damaged, second], [empty], [damaged, empty])]
    (tmp_path / "letter").write_bytes(cash_letter([*items, with_views("00*234/", damaged, first)]))
    ends = [row["decision"] or row["error"] for row in batch(tmp_path / "letter")]
    assert ends == ["accept", "accept", "no_signature", "unreadable", "unreadable"]


def test_totals_that_disagree_are_noted(workers, tmp_path):
    (tmp_path / "letter").write_bytes(cash_letter([cheque("1/", 250, "1", b"")], total=300))
    (note,) = run_batch(tmp_path / "letter", tmp_path / "out.csv", workers=workers).notes
    assert "300 cents, but it holds 250" in note


def test_a_letter_that_is_cut_short_or_doubled_is_refused(batch, tmp_path):
    whole = cash_letter([cheque("1/", 1, "1", b"front", b"back")])
    for data in [*(whole[:size] for size in range(6, len(whole), 42)), whole[:-84], whole * 2]:
        (tmp_path / "letter").write_bytes(data)
        with pytest.raises(paraph.ParaphError, match=r"record \d+"):
            batch(tmp_path / "letter")


def test_damaged_letters_give_items_or_an_error(tmp_path):
    sound, chance, refused = cash_letter([cheque("1/", 1, "1", b"front", b"back")] * 2), random.Random(0), 0
    for _ in range(400):
        data = bytearray(sound)
        for _ in range(6):
            data[chance.randrange(6, len(data))] = chance.choice(b"\0 -0259\xb2\xff")
        assert is_cash_letter(bytes(data))
        (tmp_path / "letter").write_bytes(data)
        try:
            assert all(item.error or item.read() for item in CashLetter(tmp_path / "letter", Accounts()))
        except paraph.ParaphError:
            refused += 1
    assert 0 < refused < 400


def test_real_letters(corpora, batch):
    samples = corpora.parent / "samples/x9"
    with paraph.Registry() as registry:
        registry.signers.enroll("1211-1234-56789", known(ANA))
    for name in ("valid-ascii.x937", "valid-ebcdic.x937"):
        (row,) = batch(samples / name)
        assert (row["signer"], row["amount"], row["sequence"]) == ("1211-1234-56789", "100.00", "000000029001104")
        assert row["error"] != "unreadable"
        assert row["decision"] != "accept"
    assert len(batch(samples / "BNK20180905121042882-A.icl")) == 4
