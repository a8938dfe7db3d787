import json
import sqlite3
from contextlib import closing

import pytest
from registry_fixtures import ANA, BEN, genuine, known

from paraph import cli


@pytest.fixture
def run(monkeypatch, capsys):
    """`paraph` in this process, which spares each call a second of imports. Gives the exit code and both outputs."""

    def call(*arguments):
        monkeypatch.setattr("sys.argv", ["paraph", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code or 0, *capsys.readouterr()

    return call


@pytest.fixture
def people(tmp_path):
    for signer, contents in {"007": known(ANA), "李": known(BEN, 2), "broken": [b"\0"], ".git": [b"\0"]}.items():
        (folder := tmp_path / "people" / signer).mkdir(parents=True)
        for number, content in enumerate(contents):
            (folder / f"{number}.png").write_bytes(content)
    return tmp_path / "people"


def test_import_verify_retire_and_delete(run, people, tmp_path):
    for _ in range(2):
        code, out, err = run("signers", "import", people)
        assert (code, out, "broken/0.png" in err) == (3, "Signers enrolled: 2. Failed: 1.\n", True)
    assert [line.split("\t")[:2] for line in run("signers")[1].splitlines()] == [["007", "5"], ["李", "2"]]
    (cheque := tmp_path / "cheque.png").write_bytes(genuine(0))
    assert run("verify", cheque, "--signer", "007")[0] == 0
    reference = json.loads(run("signers", "show", "李", "--json")[1])["references"][0]["id"]
    assert reference not in run("signers", "retire", reference)[1]
    assert run("signers", "delete", "007")[0] == 0
    assert [signer["id"] for signer in json.loads(run("signers", "list", "--json")[1])] == ["李"]
    assert run("verify", cheque, "--signer", "007")[0] == run("signers", "import", tmp_path / "none")[0] == 3
    actions = [entry["action"] for entry in json.loads(run("audit", "--signer", "007", "--json")[1])]
    assert actions == ["enrolled", "enrolled", "verdict", "deleted"]


def test_rotate_export_and_restore(run, people, home, tmp_path, monkeypatch):
    run("enroll", people / "007", "--signer", "ana")
    assert run("keys", "rotate", "--prepare")[0] == run("keys", "rotate")[0] == 0
    assert len((home / "encryption.key").read_text().split()) == 2
    code, _, err = run("signers", "export", tmp_path / "export")
    assert (code, f"from {home / 'registry.db'}. Signers: 1." in err) == (0, True)
    monkeypatch.setenv("PARAPH_HOME", str(tmp_path / "new"))
    assert "--key" in run("signers", "restore", tmp_path / "export")[2]
    assert run("signers", "restore", tmp_path / "export", "--key", home / "encryption.key")[0] == 0
    assert "4.png" in run("signers", "show", "ana")[1]


def test_a_registry_that_does_not_exist_is_not_made_by_looking(run, database, home, tmp_path, examples, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "items.csv").write_text(f"file,signer\n{examples / 'genuine.png'},ana\n")
    place = str(home) if database == "sqlite" else "postgresql"
    for call in (
        *("signers", "signers export out.db", "signers delete ana", "audit --check", "mandates list"),
        *("keys list", "keys rotate", "keys rotate --prepare", "batch items.csv -o out.csv --workers 1"),
    ):
        code, out, err = run(*call.split())
        assert (code, out, place in err, "there is no registry" in err) == (3, "", True, True), call
    assert not home.exists()
    assert not (tmp_path / "out.db").exists()


def test_keys_and_the_audit_check(run, home):
    code, key, _ = run("keys", "create", "--role", "reviewer", "--name", "kim")
    assert (code, len(key.split())) == (0, 1)
    assert run("keys", "create", "--role", "boss")[0] == 2
    assert run("keys", "create", "--role", "admin", "--name", "kim")[0] == 3
    assert [run("keys", "revoke", "kim")[0] for _ in range(2)] == [0, 3]
    assert "kim  (revoked" in run("keys", "list")[1]
    assert key.strip() not in run("audit")[1]
    assert run("audit", "--check")[0] == 0
    with closing(sqlite3.connect(home / "registry.db", autocommit=True)) as db:
        db.execute("UPDATE audit SET actor = 'nobody' WHERE number = 2")
    code, _, err = run("audit", "--check")
    assert (code, "entry 2" in err) == (3, True)
