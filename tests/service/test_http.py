import io
import json
import random
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from urllib.parse import quote

import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from registry_fixtures import ANA, BEN, UNDECIDED, genuine, known, signed
from starlette.applications import Starlette
from starlette.routing import Mount

import paraph
from paraph.service import create_app
from paraph.synthesis import Writer

one_database = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def files(*contents, field="file", name="signature.png"):
    return [(field, (name, content)) for content in contents]


def problem(reply):
    """The status and code of a reply that must be a problem."""
    assert reply.headers["content-type"] == "application/problem+json"
    assert reply.json()["status"] == reply.status_code
    assert "Traceback" not in reply.json()["detail"]
    return reply.status_code, reply.json()["code"]


def submit(client, content, **fields):
    return client.post("/v1/signers/ana/verify", files=files(content), data=fields)


def as_json(result):
    return json.loads(json.dumps(result.to_dict()))


def test_replies_have_the_librarys_fields(admin):
    expected = as_json(paraph.verify(genuine(0), known(ANA)))
    assert admin.post("/v1/verify", files=files(genuine(0)) + files(*known(ANA), field="ref")).json() == expected
    assert submit(admin, genuine(0)).json() == expected | {"signer": "ana", "entry": 4, "review": None}
    assert admin.post("/v1/identify", files=files(genuine(1))).json()[0]["signer"] == "ana"
    assert admin.post("/v1/find", files=files(genuine(0))).json() == list(map(as_json, paraph.find(genuine(0))))
    actions = [entry["action"] for entry in admin.get("/v1/audit?after=2").json()["items"]]
    assert actions == ["verdict", "verdict", "identified"]


@pytest.mark.parametrize("signer", ["007", "a/b/verify", "محمد 李 <b>&?#%'\""])
def test_a_signers_life(admin, signer):
    url = f"/v1/signers/{quote(signer, safe='')}"
    made = admin.post(f"{url}/references", files=files(*known(BEN, 2), name="../подпись.png"))
    assert (made.status_code, made.json()["id"]) == (201, signer)
    assert admin.get(url).json() == made.json()
    first, second = made.json()["references"]
    assert first["name"] == "подпись.png"
    assert Image.open(io.BytesIO(admin.get(f"/v1/references/{first['id']}/image").content)).format == "PNG"
    assert admin.delete(f"/v1/references/{first['id']}").json()["references"][0]["id"] == second["id"]
    assert admin.post(f"{url}/verify", files=files(signed(BEN, 5))).json()["references"] == 1
    assert admin.delete(url).status_code == 204
    assert problem(admin.get(url)) == (404, "not_found")


def test_a_review_from_submission_to_promotion(client):
    app, kim, lee = client("client"), client("reviewer", "kim"), client("reviewer", "lee")
    verdict = submit(app, genuine(0), policy=UNDECIDED).json()
    url = f"/v1/reviews/{verdict['review']}"
    (waiting,) = kim.get("/v1/reviews").json()["items"]
    assert waiting["verdict"].items() <= verdict.items()
    assert (kim.post("/v1/reviews/next").json(), lee.post("/v1/reviews/next").json()) == (waiting, None)
    assert app.get(f"{url}/outcome").json()["decision"] is None
    assert kim.post(url, json={"decision": "accept", "note": "一致"}).json()["settled_by"] == "kim"
    assert problem(lee.post(url, json={"decision": "reject"})) == (409, "conflict")
    assert app.get(f"{url}/outcome").json()["decision"] == "accept"
    assert problem(client("client").get(f"{url}/outcome")) == (403, "forbidden")
    assert kim.get("/v1/reviews").json()["items"] == []
    assert kim.get("/v1/reviews?state=settled&signer=ana").json()["items"][0]["note"] == "一致"
    assert kim.post(f"{url}/promote").json()["reference_count"] == 6


@one_database
def test_a_trace_in_review_is_drawn_with_its_evidence(admin, registry):
    writer = Writer(ANA)
    registry.enroll("pad", [writer.sign(number) for number in range(3)])
    review = registry.verify(writer.forge(0), "pad", UNDECIDED).review
    plain, marked = (admin.get(f"/v1/reviews/{review}/{view}").content for view in ("image", "evidence"))
    assert Image.open(io.BytesIO(plain)).size == Image.open(io.BytesIO(marked)).size


def test_lists_are_paged(admin):
    for signer in ("ben", "cy"):
        admin.post(f"/v1/signers/{signer}/references", files=files(signed(BEN, 0)))
        submit(admin, genuine(0), policy=UNDECIDED)
    for url in ("/v1/signers", "/v1/reviews", "/v1/audit"):
        pages = [admin.get(url, params={"limit": 1}).json()]
        while pages[-1]["next"]:
            pages.append(admin.get(url, params={"limit": 1, "after": pages[-1]["next"]}).json())
        assert len(pages) > 1
        assert [page["items"][0] for page in pages] == admin.get(url).json()["items"]


def test_a_retry_gets_the_first_answer_and_a_resubmission_is_a_replay(client):
    app = client("client")
    app.headers["Idempotency-Key"] = "cheque-1"
    first = submit(app, genuine(0)).json()
    assert (first["decision"], submit(app, genuine(0)).json()) == ("accept", first)
    assert problem(submit(app, genuine(1))) == (409, "conflict")
    app.headers["Idempotency-Key"] = "cheque-2"
    assert submit(app, genuine(0)).json()["reasons"][0]["code"] == "replay"


@one_database
def test_after_many_failures_a_client_learns_nothing(client, admin):
    app = client("client")
    for _ in range(10):
        assert submit(app, signed(BEN, 0)).json()["decision"] == "reject"
    hidden = [submit(app, each).json() | {"entry": 0, "review": 0} for each in (signed(BEN, 1), genuine(0))]
    assert hidden[0] == hidden[1]
    assert (hidden[0]["decision"], hidden[0]["score"]) == ("review", None)
    assert submit(admin, genuine(1)).json()["score"] > 0


@one_database
def test_every_route_needs_a_key_and_its_role(client, registry):
    clients = {role: client(role, role) for role in ("client", "reviewer", "admin")}
    anyone, staff = set(clients), {"reviewer", "admin"}
    expected = dict.fromkeys(["verify", "find", "get_signer", "key_holder", "review_outcome"], anyone)
    expected |= {name: {"client", "admin"} for name in ("add_references", "verify_signer")}
    expected |= {name: {"admin"} for name in ("delete_signer", "retire_reference", "list_entries")}
    paths = clients["admin"].get("/openapi.json").json()["paths"]
    for path in filter(lambda path: path.startswith("/v1"), paths):
        for method, operation in paths[path].items():
            url = re.sub("{.*?}", "9", path)
            for header in ("", "Bearer", "Bearer wrong", "Basic " + clients["admin"].headers["Authorization"][7:]):
                refused = clients["admin"].request(method, url, headers={"Authorization": header})
                assert problem(refused) == (401, "unauthorized")
            let_in = {role for role, each in clients.items() if each.request(method, url).status_code != 403}
            if operation["tags"][0] in ("Signers", "Judging", "Reviews", "Audit"):
                assert let_in == expected.get(operation["operationId"], staff), path
    registry.keys.revoke("admin")
    assert problem(clients["admin"].get("/v1/me")) == (401, "unauthorized")


def test_bad_requests_are_problems(admin):
    blank = io.BytesIO()
    Image.new("L", (300, 100), 255).save(blank, "PNG")
    multipart = {"Content-Type": "multipart/form-data; boundary=x"}
    as_json = {"Content-Type": "application/json"}
    replies = {
        (422, "unreadable"): [submit(admin, b""), submit(admin, b"\0no picture"), submit(admin, genuine(0)[:200])],
        (422, "no_signature"): [submit(admin, blank.getvalue())],
        (400, "wrong_call"): [
            admin.post("/v1/signers/ana/verify"),
            admin.post("/v1/signers/ana/verify", data={"file": "/a/path.png"}),
            admin.post("/v1/signers/ana/verify", content=b"nonsense", headers=multipart),
            admin.post("/v1/signers/ana/verify?policy=lax", files=files(genuine(0))),
            submit(admin, genuine(0), region="1,2"),
            admin.post("/v1/signers/ben/references", files=files(genuine(0)), data={"method": "none"}),
            admin.get("/v1/signers/a%00b"),
            admin.get("/v1/signers/%FF"),
            admin.get("/v1/audit?limit=0"),
            admin.get(f"/v1/reviews/{2**63}"),
            admin.post("/v1/reviews/1", json={"decision": "review"}),
            admin.post("/v1/reviews/1", content=rb'{"decision": "accept", "note": "\ud800"}', headers=as_json),
            admin.post("/v1/reviews/1", content=b"\xff{", headers=as_json),
            admin.delete("/v1/signers/ana", headers={"Idempotency-Key": "k" * 300}),
        ],
        (404, "not_found"): [
            admin.get(url) for url in ("/v1/no", "/no", f"/v1/reviews/{2**62}/image", "/v1/references/%00/image")
        ],
        (405, "wrong_call"): [admin.put("/v1/audit")],
    }
    for expected, each in replies.items():
        assert list(map(problem, each)) == [expected] * len(each)
    assert "signature.png" in replies[422, "unreadable"][0].json()["detail"]


def test_no_text_causes_a_server_error(admin):
    @given(st.text(max_size=300))
    def check(text):
        assert admin.get(f"/v1/signers/{quote(text, safe='')}").status_code < 500
        for url, name in {
            "/v1/signers": "prefix",
            "/v1/reviews": "signer",
            "/v1/audit": "signer",
            "/v1/me": text,
        }.items():
            assert admin.get(url, params={name: text}).status_code < 500
        assert admin.get("/v1/signers", params={"after": text}).status_code == 200

    check()


@one_database
def test_no_damaged_upload_causes_a_server_error(admin):
    request = admin.build_request("POST", "/v1/signers/ana/verify", files=files(genuine(0)), data={"page": 1})
    body, chance = request.read(), random.Random(0)
    for _ in range(60):
        damaged = bytearray(body)
        for _ in range(3):
            damaged[chance.randrange(-60, 400)] = chance.randrange(256)
        reply = admin.post(request.url, content=bytes(damaged), headers=request.headers)
        assert reply.status_code == 200 or problem(reply)[0] < 500


@one_database
def test_an_upload_past_the_limit_is_refused_whether_or_not_it_states_its_length(serve):
    admin = serve(max_upload_mb=0.1)("admin")
    assert problem(submit(admin, bytes(200_000))) == (413, "too_large")
    chunks = (bytes(50_000) for _ in range(4))
    assert problem(admin.post("/v1/reviews/1", content=chunks)) == (413, "too_large")


@one_database
def test_each_key_has_its_own_rate(serve):
    client = serve(rate_limit=3)
    eager = client("client")
    replies = [eager.get("/v1/me") for _ in range(4)]
    assert [reply.status_code for reply in replies[:3]] == [200] * 3
    assert (problem(replies[3]), 0 < int(replies[3].headers["Retry-After"]) <= 20) == ((429, "rate_limited"), True)
    assert client("client").get("/v1/me").status_code == 200


@one_database
def test_overload_is_refused_at_once_and_health_still_answers(serve, registry, monkeypatch):
    entered, released, attempt = threading.Event(), threading.Event(), registry.attempt

    def slowly(*arguments, **options):
        entered.set()
        released.wait(30)
        return attempt(*arguments, **options)

    monkeypatch.setattr(registry, "attempt", slowly)
    with serve(max_pending=1)("admin") as admin, ThreadPoolExecutor() as pool:
        first = pool.submit(submit, admin, genuine(0))
        entered.wait(30)
        refused, health = submit(admin, genuine(1)), admin.get("/healthz")
        released.set()
        assert (problem(refused), health.status_code) == ((503, "overloaded"), 200)
        assert (first.result().status_code, submit(admin, genuine(1)).status_code) == (200, 200)


def test_simultaneous_requests_each_get_their_own_answer(serve, registry):
    sent = [genuine(number) for number in range(4)] + [signed(BEN, number) for number in range(4)]
    with serve(threads=1)("admin") as admin, ThreadPoolExecutor(8) as pool:
        verdicts = [reply.json() for reply in pool.map(lambda each: submit(admin, each), sent)]
    digests = {entry.number: entry.details.get("digest") for entry in registry.audit.entries()}
    assert [digests[verdict["entry"]] for verdict in verdicts] == [sha256(each).hexdigest() for each in sent]


@one_database
def test_metrics_count_without_naming_anyone(admin):
    submit(admin, genuine(0), policy=UNDECIDED)
    metrics = admin.get("/metrics", headers={"Authorization": ""}).text
    assert 'paraph_requests_total{route="verify_signer",status="200"} 1' in metrics
    assert 'paraph_verdicts_total{decision="review"} 1' in metrics
    assert "paraph_reviews_waiting 1" in metrics
    assert not re.search(r"\bana\b", metrics)


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_it_answers_503_while_postgres_is_down_and_recovers(admin, postgres):
    postgres.stop()
    try:
        replies = [submit(admin, genuine(0)), admin.get("/healthz")]
        assert admin.get("/metrics").status_code == 200
    finally:
        postgres.start()
    assert list(map(problem, replies)) == [(503, "unavailable")] * 2
    assert str(postgres.folder) not in replies[1].text
    assert submit(admin, genuine(0)).json()["decision"] == "accept"


@one_database
def test_it_keeps_its_gate_when_mounted_in_another_application(registry):
    outer = TestClient(Starlette(routes=[Mount("/signatures", create_app(registry))]))
    assert problem(outer.get("/signatures/v1/me")) == (401, "unauthorized")
    outer.headers["Authorization"] = f"Bearer {registry.keys.create('client', 'app')}"
    assert outer.get("/signatures/v1/me").json()["name"] == "app"


@one_database
def test_no_part_of_a_request_is_passed_over(admin):
    url, one = "/v1/signers/ana/verify", files(signed(ANA, 10))
    assert problem(admin.post(url, files=files(signed(BEN, 0)) + one)) == (400, "wrong_call")
    for query in ("page=2", "region=0,0,9,9"):
        assert problem(admin.post(f"{url}?{query}", files=one)) == (400, "wrong_call")


@one_database
@pytest.mark.parametrize("route", ["signers/ana/verify", "accounts/0042/verify", "verify"])
def test_a_field_that_is_unknown_misplaced_or_repeated_gets_no_verdict(admin, registry, route):
    registry.mandates.set("0042", paraph.Mandate(["ana"]))
    sent = files(genuine(0)) + (files(*known(ANA), field="ref") if route == "verify" else [])
    before = registry.audit.check()
    for cause, more in {
        "no field 'Policy'": {"data": {"Policy": "strict"}},
        "one policy": {"data": {"policy": ["strict", "lenient"]}},
        "policy as a multipart field": {"params": {"policy": "strict"}},
        "no query parameter 'polcy'": {"params": {"polcy": "strict"}},
    }.items():
        reply = admin.post(f"/v1/{route}", files=sent, **more)
        assert (problem(reply), cause in reply.text) == ((400, "wrong_call"), True)
    assert registry.audit.check() == before


@one_database
def test_other_routes_pass_over_nothing_either(admin):
    assert "/v1/accounts/" in submit(admin, genuine(0), amount="90000.00").json()["detail"]
    replies = [
        admin.post("/v1/signers/ben/references", files=files(signed(BEN, 0)), data={"metod": "default"}),
        admin.post("/v1/identify", files=files(genuine(0), genuine(1))),
        admin.post("/v1/find", files=files(genuine(0)), data={"page": 2}),
        admin.put("/v1/accounts/0042/mandate?review_above=5", json={"signers": ["ana"]}),
        admin.get("/v1/reviews?status=settled"),
    ]
    assert list(map(problem, replies)) == [(400, "wrong_call")] * len(replies)


@one_database
def test_another_region_is_another_request(admin, registry):
    registry.mandates.set("0042", paraph.Mandate(["ana"]))
    for url in ("/v1/signers/ana/verify", "/v1/accounts/0042/verify", "/v1/verify"):
        admin.headers["Idempotency-Key"] = url
        sent = files(signed(ANA, 10)) + (files(signed(ANA, 0), field="ref") if url == "/v1/verify" else [])
        replies = [admin.post(url, files=sent, data={"region": f"0,0,{side},9000"}) for side in (9000, 9000, 9001)]
        assert [reply.status_code for reply in replies] == [200, 200, 409]


@pytest.mark.parametrize(
    ("signer", "content", "repeat"),
    [("ana", 1, False), ("ana", 0, True), ("nobody", 1, False), ("ana", None, False)],
    ids=["a verdict", "a retry", "an unknown signer", "a bad file"],
)
def test_a_key_that_was_just_revoked_elsewhere_gets_no_answer(client, registry, monkeypatch, signer, content, repeat):
    monkeypatch.setattr("paraph.service.callers.MEMORY", 3600)  # however slow the machine is
    kim, once = client("client", "kim"), {"Idempotency-Key": "1"}
    assert kim.post("/v1/signers/ana/verify", files=files(genuine(0)), headers=once).status_code == 200
    with paraph.Registry() as elsewhere:
        elsewhere.keys.revoke("kim")
    before, sent = registry.audit.check(), files(b"" if content is None else genuine(content))
    refused = kim.post(f"/v1/signers/{signer}/verify", files=sent, headers=once if repeat else {})
    assert (problem(refused), refused.headers["WWW-Authenticate"]) == ((401, "unauthorized"), "Bearer")
    assert registry.audit.check() == before


def test_a_verdict_is_on_the_signer_as_they_are_now(admin):
    assert submit(admin, genuine(0)).json()["references"] == 5
    with paraph.Registry() as elsewhere:
        elsewhere.signers.enroll("ana", [signed(ANA, 5)])
        verdict = submit(admin, genuine(1)).json()
        assert (verdict["references"], verdict["entry"]) == (6, elsewhere.audit.check()[0])
        assert "replay" not in [reason["code"] for reason in verdict["reasons"]]

        elsewhere.signers.delete("ana")
        assert problem(submit(admin, b"")) == (404, "not_found")
        elsewhere.signers.enroll("ana", known(BEN, 3))
        assert submit(admin, signed(BEN, 9)).json()["references"] == 3
        elsewhere.signers.delete("ana")
        assert problem(submit(admin, signed(BEN, 10))) == (404, "not_found")


@one_database
def test_a_mandates_limit_is_read_as_any_other_amount(admin):
    def put(limit):
        return admin.put("/v1/accounts/0042/mandate", json={"signers": ["ana"], "review_above": limit})

    for limit, read in {"1,000.00": "1000.00", "1.234,50 €": "1234.50", 1000: "1000", 1.125: "1.125", 0: "0"}.items():
        assert (
            put(limit).json()["review_above"] == admin.get("/v1/accounts/0042/mandate").json()["review_above"] == read
        )
    assert "thousands or a fraction" in put("10.000").json()["detail"]
    assert {problem(put(limit)) for limit in ("10.000", "1e3", "", -1, True)} == {(400, "wrong_call")}
