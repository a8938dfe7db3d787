import shutil
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from registry_fixtures import ANA, BEN, UNDECIDED, codes, genuine, known, signed

import paraph
from paraph import template
from paraph.methods.scan_matcher import ScanMatcher
from paraph.registry import Caller, Role, tables
from paraph.registry.inputs import NamedBytes
from paraph.synthesis import Writer


def actions(registry):
    return [entry.action for entry in registry.audit.entries()]


def test_a_registered_signer_is_judged_as_their_references_are(registry):
    verdict, plain = registry.verify(genuine(0), "ana"), paraph.verify(genuine(0), known(ANA))
    assert verdict.decision == "accept"
    assert plain.to_dict().items() <= verdict.to_dict().items()
    assert registry.verify(signed(BEN, 0), "ana").decision == "reject"
    assert paraph.Template.load(registry.signers.template_bytes("ana")).references[0].name == "reference 1"


def test_references_are_added_once_and_retired(registry):
    enrolled = registry.enroll("ana", [signed(ANA, 5), signed(ANA, 0)])
    assert (len(enrolled.references), codes(enrolled)) == (6, ["duplicate_reference"])
    first, *rest = registry.signers.get("ana").references
    assert registry.signers.retire(first.id).references == tuple(rest)
    verdict = registry.verify(genuine(0), "ana")
    assert verdict.references == 5
    assert "duplicate_reference" not in codes(verdict)
    with pytest.raises(paraph.ParaphError, match="no reference"):
        registry.signers.retire(first.id)


def test_the_last_reference_stays(registry):
    (only,) = registry.signers.enroll("ben", signed(BEN, 0)).references
    with pytest.raises(paraph.ParaphError, match="last reference"):
        registry.signers.retire(only.id)


def test_a_reference_without_time_counts_again_when_it_is_needed(registry):
    untimed, *timed = map(Writer(76, "latin").sign, range(4))
    signer = registry.signers.enroll("ben", [paraph.Trace(untimed.x, untimed.y, stroke=untimed.stroke), *timed])
    assert [reference.counts for reference in signer.references] == [False, True, True, True]
    assert codes(signer) == ["untimed_reference"]
    signer = registry.signers.retire(signer.references[-1].id)
    assert [reference.counts for reference in signer.references] == [True] * 3


def test_a_misfiled_reference_is_kept_aside_until_it_is_retired(registry):
    signer = registry.signers.enroll("ana", signed(BEN, 0))
    assert [reference.counts for reference in signer.references] == [True] * 5 + [False]
    assert codes(signer) == ["outlier_reference"]
    assert codes(registry.signers.retire(signer.references[-1].id)) == []


def test_bad_input_enrolls_nothing(registry):
    with pytest.raises(paraph.ParaphError, match="reference 2") as failure:
        registry.enroll("ben", [signed(BEN, 0), b"\0no picture"])
    assert failure.value.code == "unreadable"
    assert [signer.id for signer in registry.signers] == ["ana"]


def test_traces_are_kept(registry):
    writer = Writer(3)
    registry.enroll("pad", [writer.sign(number) for number in range(5)])
    assert registry.verify(writer.sign(9), "pad").mode != "scan"


def test_ids_in_any_script_stay_text_and_page_in_one_order(registry):
    names = ["007", "7", "Zoë", "ana'; DROP TABLE signers;--", "a%", "a/b", "محمد", "李", "🖋"]
    for name in names:
        registry.signers.enroll(name, signed(BEN, 0))
    first = registry.signers.page(limit=4)
    listed = [signer.id for signer in first + registry.signers.page(after=first[-1].id)]
    assert listed == sorted([*names, "ana"])
    assert [signer.id for signer in registry.signers.page(prefix="a%")] == ["a%"]
    assert registry.signers.get(unicodedata.normalize("NFD", " Zoë")).id == "Zoë"
    for name in ["", " ", "..", "a\0b", "a\nb", "\udce9", "x" * 201, 7]:
        with pytest.raises(paraph.ParaphError, match="signer's id"):
            registry.signers.enroll(name, signed(BEN, 0))


def test_deleting_a_signer_leaves_only_their_audit_entries(registry):
    registry.verify(genuine(0), "ana", UNDECIDED)
    registry.signers.delete("ana")
    for table in tables.metadata.sorted_tables:
        if table not in (tables.audit, tables.state):
            assert registry.store.rows(sa.select(table)) == []
    assert actions(registry) == ["enrolled", "verdict", "deleted"]
    with pytest.raises(paraph.ParaphError, match="no signer"):
        registry.verify(genuine(0), "ana")


def test_instances_see_each_others_changes_and_lose_none(registry):
    registry.verify(genuine(0), "ana")
    with paraph.Registry() as other, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: (registry, other)[n % 2].signers.enroll("ana", signed(ANA, n)), range(5, 9)))
    assert registry.verify(genuine(1), "ana").references == 9
    assert registry.audit.check()[0] == 7


def test_first_starts_at_the_same_moment_agree_on_one_key(database):
    with ThreadPoolExecutor(3) as pool:
        registries = list(pool.map(lambda _: paraph.Registry(), range(3)))
    for registry in registries:
        with registry:
            registry.keys.create("client")
            assert len(registry.store.keyring.read()) == 1
            registry.audit.check()


def test_a_new_model_enrolls_stored_references_again_once(registry, monkeypatch):
    monkeypatch.setattr(template, "__version__", "99")
    for number in (10, 11):
        verdict = registry.verify(signed(ANA, number), "ana")
    assert verdict.model.startswith("99/")
    assert actions(registry) == ["enrolled", "reenrolled", "verdict", "verdict"]


def test_writes_under_an_idempotency_key_happen_once(registry):
    def twice(key, write, *arguments):
        first = write(*arguments, by=Caller("app", idempotency_key=key))
        assert write(*arguments, by=Caller("app", idempotency_key=key)) == first
        return first

    ben = twice("1", registry.signers.enroll, "ben", known(BEN, 2))
    twice("2", registry.signers.retire, ben.references[0].id)
    verdict = twice("3", registry.verify, signed(BEN, 5), "ben", UNDECIDED)
    twice("4", registry.reviews.settle, verdict.review, "accept")
    twice("5", registry.signers.delete, "ben")
    assert actions(registry)[1:] == ["enrolled", "retired", "verdict", "reviewed", "deleted"]
    with pytest.raises(paraph.ParaphError, match="different request"):
        registry.signers.delete("ana", by=Caller("app", idempotency_key="5"))


def test_erasing_erases_the_answers_under_idempotency_keys(registry, tmp_path):
    def exported(name):
        registry.export(tmp_path / name)
        return (tmp_path / name).read_bytes()

    def by(key):
        return Caller("app", idempotency_key=key)

    def enroll():
        files = [NamedBytes(each, f"passport-{number}.png") for number, each in enumerate(known(BEN, 3))]
        return registry.signers.enroll("ben", files, by=by("enroll"))

    ben, cheque = enroll(), NamedBytes(signed(BEN, 5), "cheque.png")
    verdict = registry.verify(cheque, "ben", UNDECIDED, by=by("verify"))
    registry.reviews.settle(verdict.review, "accept", by=by("settle"))
    registry.mandates.set("0042", paraph.Mandate(["ana", "ben"]), by=by("mandate"))
    registry.mandates.verify(signed(BEN, 6), "0042", by=by("item"))
    others = registry.verify(signed(ANA, 5), "ana", by=by("ana"))

    registry.signers.retire(ben.references[0].id)
    assert b"passport-0" not in exported("retired")
    assert registry.verify(signed(BEN, 5), "ben", UNDECIDED, by=by("verify")) == verdict

    for _ in range(2):
        registry.signers.delete("ben", by=by("delete"))
    left = exported("deleted")
    assert not any(trace in left for trace in (b"passport", b"cheque.png", b'"signer": "ben"'))
    assert registry.verify(signed(ANA, 5), "ana", by=by("ana")) == others
    assert enroll() == registry.signers.get("ben")
    assert registry.mandates.set("0042", paraph.Mandate(["ana", "ben"]), by=by("mandate")) == registry.mandates.get(
        "0042"
    )


def test_a_database_holds_any_name_or_is_refused(postgres):
    with pytest.raises(paraph.ParaphError, match=r"LATIN1.*UTF8"):
        paraph.Registry(database_url=postgres.new_database("LATIN1"))
    with paraph.Registry(database_url=postgres.new_database("SQL_ASCII")) as registry:
        registry.enroll("Łukasz", NamedBytes(signed(BEN, 0), "李.png"))
        review = registry.verify(signed(BEN, 1), "Łukasz", UNDECIDED).review
        registry.mandates.set("Łódź", paraph.Mandate(["Łukasz"], review_above=0))
        (item,) = registry.mandates.verify(signed(BEN, 2), "Łódź", 1).reviews
        assert registry.reviews.settle(review, "accept", "一致").note == "一致"
        assert registry.reviews.get(item).item.account == "Łódź"
        assert [signer.id for signer in registry.signers.page(prefix="Ł")] == ["Łukasz"]


def test_a_client_adds_references_only_to_its_own_signers(registry):
    app = Caller("app", Role.CLIENT)
    for number in range(2):
        registry.signers.enroll("ben", signed(BEN, number), by=app)
    with pytest.raises(paraph.ParaphError, match="someone else"):
        registry.signers.enroll("ana", signed(BEN, 3), by=app)


def test_identify(registry):
    registry.enroll("ben", known(BEN))
    best, other = registry.identify(genuine(0))
    assert (best.signer, best.match, other.signer, other.match) == ("ana", True, "ben", False)


def test_the_migrations_make_the_schema(registry):
    with registry.store.database.connect() as db:
        assert compare_metadata(MigrationContext.configure(db), tables.metadata) == []
        db.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(paraph.ParaphError, match="newer Paraph"):
        paraph.Registry()


def test_the_remedy_for_references_that_disagree_works(registry):
    signer = registry.signers.enroll("cy", [signed(ANA, 0), signed(BEN, 0)])
    assert "paraph signers retire" in signer.reasons[0].message
    assert "references_disagree" not in codes(registry.signers.retire(signer.references[1].id))


def test_naming_a_signers_method_again_keeps_its_options(registry, tmp_path):
    weights = shutil.copy(ScanMatcher().path, tmp_path / "mine.onnx")
    registry.enroll("ben", known(BEN), options={"weights": str(weights)})
    assert registry.enroll("ben", signed(BEN, 7), method="default").method.options["weights"] == str(weights)
