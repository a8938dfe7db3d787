"""Tables in, rows out."""

import csv
import random
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from registry_fixtures import UNDECIDED, genuine

import paraph
from paraph.amounts import amount_of
from paraph.batch import run_batch
from paraph.reading.tables import read_table
from paraph.registry import tables


def test_rows_come_in_order_and_agree_with_the_library(batch, table, folder, template):
    files = ["genuine.png", "forged.png"] * 20
    whose = ["references", "ana.paraph", "references", "references", "ana.paraph"] * 8
    rows = batch(table(["file", "references"], *zip(files, whose, strict=True)))
    verdicts = {file: paraph.verify(folder / file, template) for file in set(files)}
    assert [(row["id"], row["file"]) for row in rows] == [(str(n), file) for n, file in enumerate(files, 1)]
    for row in rows:
        verdict = verdicts[row["file"]]
        assert (row["decision"], row["error"]) == (verdict.decision, None)
        assert row["score"] == pytest.approx(verdict.score, abs=1e-4)
        assert row["reasons"] == [reason.to_dict() for reason in verdict.reasons]


@pytest.mark.usefixtures("registry")
def test_a_bad_item_gets_its_code_and_the_rest_go_on(batch, table, folder):
    (folder / "cut.png").write_bytes((folder / "genuine.png").read_bytes()[:500])
    (folder / "empty").mkdir()
    cases = [
        (["missing.png", "ana.paraph"], "unreadable"),
        (["cut.png", "ana.paraph"], "unreadable"),
        (["references", "ana.paraph"], "unreadable"),
        (["x" * 5000, "ana.paraph"], "unreadable"),
        (["nul\0.png", "ana.paraph"], "unreadable"),
        (["genuine.png", "missing"], "unreadable"),
        (["genuine.png", "y" * 5000], "unreadable"),
        (["genuine.png", "empty"], "no_signature"),
        (["genuine.png", "", "nobody"], "not_found"),
        (["genuine.png", "", "two\nlines"], "wrong_call"),
        (["genuine.png"], "wrong_call"),
        (["", "ana.paraph"], "wrong_call"),
        (["genuine.png", "ana.paraph", "ana"], "wrong_call"),
        (["genuine.png", "ana.paraph", "", "harsh"], "wrong_call"),
        ([".\\genuine.png", "ana.paraph", "", "", "n/a"], None),
    ]
    rows = batch(table(["file", "references", "signer", "policy", "amount"], *(row for row, _ in cases)))
    assert [row["error"] for row in rows] == [code for _, code in cases]
    assert [row["decision"] for row in rows] == [None] * 14 + ["accept"]
    assert "cut.png" in rows[1]["message"]


def test_registered_signers_reach_the_log_and_the_queue(batch, table, folder, registry):
    (folder / "1.png").write_bytes(genuine(0))
    (folder / "2.png").write_bytes(genuine(1))
    items = table(["file", "signer", "policy"], ["1.png", "ana"], ["2.png", "ana", UNDECIDED], ["1.png", "ana"])
    rows = batch(items)
    assert [row["decision"] for row in rows] == ["accept", "review", "review"]
    assert rows[2]["reasons"][0]["code"] == "replay"
    assert [[review.id] for review in registry.reviews.page()] == [rows[1]["reviews"], rows[2]["reviews"]]
    assert [entry.action for entry in registry.audit.page()].count("verdict") == 3
    assert batch(items) == rows  # a second look is no replay
    assert registry.reviews.waiting() == 2


@pytest.mark.parametrize("name", ["", "7"])
def test_a_file_listed_twice_is_a_replay_in_every_run(name, batch, table, folder, registry, workers, tmp_path):
    (folder / "1.png").write_bytes(genuine(0))
    files = ["1.png", "1.png", "references/../1.png"]
    items = table(["id", "file", "signer"], *([name, file, "ana"] for file in files))
    rows = batch(items)
    assert [row["reasons"][0]["code"] == "replay" for row in rows] == [False, True, True]
    assert (batch(items), registry.reviews.waiting()) == (rows, 2)

    output = tmp_path / "out.csv"
    run_batch(items, output, workers=workers)
    whole = output.read_bytes()
    output.write_bytes(b"".join(whole.splitlines(keepends=True)[:2]))
    with registry.store.write() as transaction:  # as if the run had stopped before the registry heard of the rest
        transaction.db.execute(tables.receipts.delete())
    assert run_batch(items, output, workers=workers).resumed == 1
    assert output.read_bytes() == whole


@pytest.mark.parametrize(
    ("columns", "cells", "cut"),
    [
        ("amount,note", "90,000.00", True),
        ("amount,note", "$90,500", True),
        ("amount,note", "1000,50 €", True),
        ("amount,", "90,500.00", True),
        ("amount,id,note", "90,000,7", True),
        ("amount,id", "90,500", True),
        ("amount,fee", "250,10", False),
        ("amount,note", "90.00,500.00", False),
        ("amount,note", "90,1042", False),
        ("amount,note", '"900.00",500', False),
        ("amount;note", "90;500.00", False),
    ],
)
def test_an_amount_that_may_be_cut_at_its_comma_gets_round_no_limit(batch, folder, registry, columns, cells, cut):
    registry.mandates.set("0042", paraph.Mandate(["ana"], review_above=1000))
    for whose, name in ("account", "0042"), ("signer", "ana"), ("signer", "ben"), ("references", "ana.paraph"):
        text = f"file,{whose},{{}}\ngenuine.png,{name},{{}}\n".replace(",", columns[len("amount")])
        (folder / "items.csv").write_text(text.format(columns, cells), "utf-8")
        (row,) = batch(folder / "items.csv")
        refused = cut and name in ("0042", "ana")
        assert (row["error"], "cut at its comma" in row["message"]) == ("wrong_call" if refused else None, refused)


def test_references_need_no_registry(batch, table, home):
    assert batch(table(["file", "references", "account"], ["genuine.png", "ana.paraph", "0042"]))[0]["decision"]
    assert not home.exists()


def test_users_text_stays_text(table, workers, tmp_path):
    ids = ["007", "=1+1", "@SUM(A1)", "-2", '<script>"a",\nb', "Zoë"]
    items = table(["id", "file", "references"], *([each, "forged.png", "ana.paraph"] for each in ids))
    run_batch(items, tmp_path / "out.csv", workers=workers, digest=tmp_path / "digest.html")
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows] == ["007", "'=1+1", "'@SUM(A1)", "'-2", '<script>"a",\nb', "Zoë"]
    assert float(rows[0]["score"]) < 0
    assert "<script" not in (tmp_path / "digest.html").read_text("utf-8")


def test_the_digest_puts_doubtful_and_large_items_first(batch, table, tmp_path):
    items = table(
        ["id", "file", "references", "policy", "amount"],
        ["fine", "genuine.png", "ana.paraph", "", "9000"],
        ["lost", "missing.png", "ana.paraph", "", "9000"],
        ["small", "genuine.png", "ana.paraph", UNDECIDED, "9"],
        ["large", "genuine.png", "ana.paraph", UNDECIDED, "10"],
    )
    batch(items, digest=tmp_path / "digest.html")
    page = (tmp_path / "digest.html").read_text("utf-8")
    assert sorted(["fine", "lost", "small", "large"], key=lambda name: page.index(f"<b>{name}</b>")) == [
        *("large", "small", "lost", "fine")
    ]
    assert page.count("<img") == 2


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbfid,file\r\n007,Zo\xc3\xab.png\r\n",
        b"sep=;\nMonday, 5 January\n\n ID ; File ;note\n007; Zo\xc3\xab.png ;caf\xe9\n;;\n",
        "file\tid\r\nZoë.png\t007".encode("utf-16"),
        b',"id","file",\r,"007","Zo\xc3\xab.png",\r,"id","file",\r',
    ],
)
def test_csv_as_spreadsheets_save_it(tmp_path, data):
    (tmp_path / "table").write_bytes(data)
    assert [row for _, row in read_table(tmp_path / "table", ["file"], ["id"])] == [{"id": "007", "file": "Zoë.png"}]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no row names the columns"),
        (b"picture,signer\na.png,ana\n", "no row names the columns"),
        (b"file,id\na.png,1\n", "whose"),
        (b"file,signer,File\na.png,ana,b.png\n", "two columns"),
        (b"file,signer,amount\na.png,ana,1,200.00\n", "row 2 has more cells"),
        (b'file,signer\na.png,"ana\nb.png,ben\n', "row 2 opens a quote"),
        (b"file,signer\na.png,Zo\xeb\n", "row 2 is not UTF-8"),
        (b"PK\x03\x04 and no more", "not a workbook"),
    ],
)
def test_a_faulty_table_is_refused_before_anything_is_written(tmp_path, batch, data, cause):
    (tmp_path / "items.csv").write_bytes(data)
    with pytest.raises(paraph.ParaphError, match=f"items.csv: .*{cause}"):
        batch(tmp_path / "items.csv")
    assert not (tmp_path / "results.jsonl").exists()


def test_another_encoding_can_be_named(batch, folder):
    (folder / "items.csv").write_bytes("id;file;references\nZoë;genuine.png;ana.paraph".encode("cp1252"))
    assert batch(folder / "items.csv", encoding="cp1252")[0]["id"] == "Zoë"


@pytest.fixture
def workbook(folder):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Items")
    sheet["B2"] = "Monday's cheques"
    sheet.append([None, "ID", "File", "References", "Amount"])
    for name, amount in [("007", 0.1 + 0.2), (42, 1200), (123456789012, 1.234), (42, "€ 1.200,50")]:
        sheet.append([None, name, "genuine.png", "ana.paraph", amount])
    sheet["B7"].number_format = "000\\-000"
    book.save(folder / "items.xlsx")
    return folder / "items.xlsx"


def test_a_workbook_is_read_as_it_is_shown(batch, workbook):
    rows = batch(workbook)
    assert [row["id"] for row in rows] == ["007", "42", "123456789012", "000-042"]
    assert [Decimal(row["amount"]) for row in rows] == [Decimal(each) for each in ("0.3", "1200", "1.234", "1200.5")]
    assert {row["decision"] for row in rows} == {"accept"}


def test_a_merged_cell_is_in_each_of_its_rows(batch, folder):
    book = openpyxl.Workbook()
    for row in [
        ["id", "file", "references", "amount"],
        [1, "genuine.png", "ana.paraph", 5],
        [],
        [2, "genuine.png"],
        [3, "genuine.png"],
        [4, "genuine.png", "ana.paraph", "#N/A"],
    ]:
        book.active.append(row)
    for cells in ("A2:A3", "B2:B3", "C2:C5", "D2:D4"):
        book.active.merge_cells(cells)
    book.save(folder / "items.xlsx")
    rows = [(row["id"], row["decision"], row["amount"]) for row in batch(folder / "items.xlsx")]
    assert rows == [("1", "accept", "5"), ("2", "accept", "5"), ("3", "accept", None), ("4", "accept", "#N/A")]


def test_the_notes_name_sheets_and_columns_that_were_passed_over(workbook, workers, tmp_path):
    book = openpyxl.load_workbook(workbook)
    book["Items"]["F3"], book["Items"]["G3"] = "Account No", "Paid"
    book.copy_worksheet(book["Items"]).title = "Tuesday"
    book.create_sheet("Totals").append(["Sum", 5])
    book.save(workbook)
    column, sheet = run_batch(workbook, tmp_path / "out.csv", workers=workers).notes
    assert "'Account No' was passed over" in column
    assert "'Tuesday' was passed over" in sheet


def test_a_stray_cell_far_away_is_refused(workbook):
    book = openpyxl.load_workbook(workbook)
    book["Items"]["XFD1048576"] = "x"
    book.save(workbook)
    with pytest.raises(paraph.ParaphError, match="stray"):
        list(read_table(workbook, ["file"]))


def test_damaged_tables_give_rows_or_an_error(workbook, table, tmp_path):
    chance, refused = random.Random(0), 0
    for sound in (workbook.read_bytes(), table(["id", "file"], ["a,b", "c"], ["1", "2"]).read_bytes()):
        for _ in range(100):
            data = bytearray(sound)
            data[chance.randrange(len(data))] = chance.choice(b'\0",\n\xff9')
            (tmp_path / "damaged").write_bytes(data)
            try:
                list(read_table(tmp_path / "damaged", ["file"]))
            except paraph.ParaphError:
                refused += 1
    assert 0 < refused < 200


@given(
    st.integers(0, 10**12), st.sampled_from([",.", ".,", " ,", "'.", "\xa0,"]), st.sampled_from(["{}", "${}", "{} €"])
)
def test_an_amount_is_read_in_any_usual_writing(cents, marks, currency):
    amount = Decimal(cents).scaleb(-2)
    assert amount_of(currency.format(f"{amount:,}".translate(str.maketrans(",.", marks)))) == amount


@pytest.mark.parametrize(
    "text", ["1,234", "$1.234", "Rs.1,234", "-5", "(5)", "1.2E+03", "12,34,5", "1.234.56", "nan", "", True]
)
def test_an_amount_is_never_guessed(text):
    with pytest.raises(paraph.ParaphError):
        amount_of(text)
