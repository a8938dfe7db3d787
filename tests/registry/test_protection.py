import hashlib
import os
import random
import shutil
import stat

import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st
from registry_fixtures import ANA, BEN, UNDECIDED, genuine, known, signed

import paraph
from paraph.registry import Caller, tables, upkeep
from paraph.registry.keyring import Keyring


def failure(call, *arguments, **options):
    with pytest.raises(paraph.ParaphError) as caught:
        call(*arguments, **options)
    return caught.value.code


def sealed_values(registry):
    columns = [column for table in tables.metadata.sorted_tables for column in tables.sealed_columns(table)]
    return [row[0] for column in columns for row in registry.store.rows(sa.select(column))]


def test_nothing_on_disk_shows_a_signature_and_erasing_erases(home):
    def on_disk():
        return b"".join(path.read_bytes() for path in home.iterdir())

    with paraph.Registry() as registry:
        registry.enroll("ana", known(ANA))
        registry.verify(genuine(0), "ana", UNDECIDED)
        key = registry.keys.create("client")
        assert not any(mark in on_disk() for mark in (b"\x89PNG", b"\x93NUMPY", b"paraph.json", key[-20:].encode()))
        for path in (home, home / "encryption.key", *home.glob("registry.db"), *home.glob("*-wal")):
            assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
        before = sealed_values(registry)
        registry.signers.delete("ana")
        erased = set(before) - set(sealed_values(registry))
        assert len(erased) == 9
        assert not any(value[20:60] in on_disk() for value in erased)


def test_a_missing_or_wrong_key_is_an_error_and_never_a_fresh_start(registry, home):
    path = home / "encryption.key"
    key = path.read_text()
    path.unlink()
    assert (failure(paraph.Registry), path.exists()) == ("wrong_key", False)
    for wrong in ("", "nonsense", "\xff", key[:20], os.urandom(32).hex()):
        path.write_text(wrong, "latin-1")
        assert failure(paraph.Registry) == "wrong_key"
    path.write_text(f"\ufeff{key.upper()}\r\n")
    with paraph.Registry() as again:
        assert again.signers.get("ana").reference_count == 5


def test_rotation_leaves_nothing_that_the_old_key_opens(registry, home, monkeypatch):
    review = registry.verify(genuine(0), "ana", UNDECIDED).review
    old = shutil.copy(home / "encryption.key", home / "old.key")
    with paraph.Registry() as other:
        with monkeypatch.context() as crash, pytest.raises(ZeroDivisionError):  # noqa: PT012
            crash.setattr(upkeep, "_reseal", lambda *_: 1 / 0)
            other.rotate_key()
        registry.enroll("ben", signed(BEN, 0))
        other.rotate_key()
    registry.verify(genuine(1), "ana")  # an instance that was open all along
    assert failure(paraph.Registry, key_file=old) == "wrong_key"
    (home / "new.key").write_text((home / "encryption.key").read_text().split()[-1])
    with paraph.Registry(key_file=home / "new.key") as rotated:
        assert rotated.verify(genuine(2), "ana").decision == "accept"
        assert rotated.reviews.signature(review).ink.any()
        assert rotated.enroll("ben", signed(BEN, 1))
        assert len({value[:8] for value in sealed_values(rotated)}) == 1
        rotated.audit.check()


@pytest.mark.parametrize("prepared", [False, True])
def test_rotation_after_restoring_an_older_backup_makes_a_new_key(home, tmp_path, prepared):
    with paraph.Registry() as registry:
        if prepared:
            registry.prepare_key()
        registry.export(tmp_path / "export")
        used = registry.rotate_key()
    with paraph.Registry(tmp_path / "new") as restored:
        restored.restore(tmp_path / "export", home / "encryption.key")
        assert restored.rotate_key() != used


def test_a_prepared_key_must_be_at_hand_and_is_used_once(registry, home):
    stale = shutil.copy(home / "encryption.key", home / "stale.key")
    registry.prepare_key()
    with paraph.Registry(key_file=stale) as other:
        assert failure(other.rotate_key) == "wrong_key"
        other.enroll("ben", signed(BEN, 0))
    assert registry.rotate_key() != registry.rotate_key()
    assert len((home / "encryption.key").read_text().split()) == 3


def test_one_signers_template_cannot_be_moved_to_another(registry):
    registry.enroll("ben", known(BEN))
    with registry.store.database.connect() as db:
        db.execute(sa.text("UPDATE templates SET template = (SELECT template FROM templates WHERE signer = 'ben')"))
    assert failure(registry.verify, signed(BEN, 10), "ana") == "tampered"


def test_sealed_values_open_only_unchanged(tmp_path):
    keyring = Keyring(tmp_path / "key")
    keyring.add()

    @given(st.binary(), st.text(), st.integers(0))
    def check(data, context, place):
        sealed = bytearray(keyring.seal(keyring.newest(), data, context))
        assert keyring.unseal(bytes(sealed), context) == data
        assert failure(keyring.unseal, bytes(sealed[: place % len(sealed)]), context) in ("tampered", "wrong_key")
        sealed[place % len(sealed)] ^= 1
        assert failure(keyring.unseal, bytes(sealed), context) in ("tampered", "wrong_key")

    check()


def test_the_log_says_who_judged_what_and_how(registry):
    verdict = registry.verify(genuine(0), "ana", "strict", by=Caller("tëller"))
    (entry,) = registry.audit.page(newest_first=True, limit=1, signer="ana")
    assert (entry.number, entry.actor, entry.action) == (verdict.entry, "tëller", "verdict")
    expected = {"model": verdict.model, "policy": "strict", "digest": hashlib.sha256(genuine(0)).hexdigest()}
    assert expected.items() <= entry.details.items()
    assert registry.audit.check() == (2, entry.hash)


@pytest.mark.parametrize(
    "statements",
    [
        ["UPDATE audit SET actor = 'someone' WHERE number = 2"],
        ["UPDATE audit SET details = '{' WHERE number = 3"],
        ["DELETE FROM audit WHERE number = 2"],
        ["DELETE FROM audit"],
        ["DELETE FROM audit WHERE number = 3", "UPDATE state SET entries = 2, link = (SELECT max(hash) FROM audit)"],
    ],
)
def test_a_changed_log_fails_its_check_and_later_writes_do_not_mend_it(database, statements):
    with paraph.Registry() as registry:
        for _ in range(3):
            registry.keys.create("client")
        with registry.store.database.connect() as db:
            for statement in statements:
                db.execute(sa.text(statement))
        assert failure(registry.audit.check) == "tampered"
        registry.keys.create("client")
        assert failure(registry.audit.check) == "tampered"


def test_an_export_restores_everything_in_either_database(registry, home, tmp_path, request, monkeypatch):
    registry.enroll("李", signed(BEN, 0))
    review, key = registry.verify(genuine(0), "ana", UNDECIDED).review, registry.keys.create("admin", "kim")
    registry.export(export := tmp_path / "export")
    assert b"\x89PNG" not in export.read_bytes()
    assert (failure(registry.export, export), failure(registry.restore, export)) == ("unwritable", "conflict")
    if registry.store.database.sqlite:
        monkeypatch.setenv("PARAPH_DATABASE_URL", request.getfixturevalue("postgres").new_database())
    else:
        monkeypatch.delenv("PARAPH_DATABASE_URL")
    with paraph.Registry(tmp_path / "new") as restored:
        assert failure(restored.restore, export) == "wrong_key"
        restored.restore(export, home / "encryption.key")
        assert list(restored.audit.entries())[:-1] == list(registry.audit.entries())
        assert restored.signers.get("李") == registry.signers.get("李")
        assert restored.keys.holder(key).name == "kim"
        restored.reviews.settle(review, "accept")
        assert restored.reviews.promote(review).reference_count == 6
        restored.audit.check()


def test_a_damaged_export_restores_nothing(home, tmp_path):
    with paraph.Registry() as registry:
        registry.enroll("ana", known(ANA, 2))
        registry.export(export := tmp_path / "export")
        ciphertext = max(sealed_values(registry), key=len)[-40:]
    whole, chance = export.read_bytes(), random.Random(0)
    damaged = [b"", b"no export", whole.replace(ciphertext, bytes(40)), whole.replace(b"enrolled", b"enrollee")]
    damaged += [whole[: chance.randrange(len(whole) // 2)] for _ in range(4)]
    with paraph.Registry(tmp_path / "new", key_file=home / "encryption.key") as restored:
        for data in damaged:
            export.write_bytes(data)
            assert failure(restored.restore, export) in ("unreadable", "tampered")
            assert restored.signers.count() == 0


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"database_url": "mysql://me:secret@localhost/x"}, "wrong_call"),
        ({"database_url": "secret"}, "wrong_call"),
        ({"retention_days": "soon"}, "wrong_call"),
        ({"retention": 3}, "wrong_call"),
        ({"database_url": "postgresql://me:secret@/x?host={folder}"}, "unavailable"),
        ({"database_url": "sqlite:///{folder}/notes.txt"}, "unavailable"),
        ({"home": "{folder}/notes.txt"}, "unavailable"),
    ],
)
def test_wrong_settings_are_named_without_their_passwords(settings, code, tmp_path):
    (tmp_path / "notes.txt").write_text("no database " * 100)
    with pytest.raises(paraph.ParaphError) as caught:
        paraph.Registry(**{name: str(value).format(folder=tmp_path) for name, value in settings.items()})
    assert caught.value.code == code
    assert "secret" not in caught.value.message
