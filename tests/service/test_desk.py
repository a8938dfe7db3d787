"""The desk, in Chromium, against a real `paraph serve`. Set PARAPH_SCREENSHOTS to a folder to see each last page."""

import os
import re
import shutil
from itertools import count
from pathlib import Path

import httpx2
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from registry_fixtures import ANA, BEN, UNDECIDED, genuine, known, need, signed
from servers import Server

import paraph
from paraph.synthesis import Writer

MARKUP = "<img src=x>李/%2F & محمد"
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
numbers = count(1000)
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home = tmp_path_factory.mktemp("desk")
    with (
        pytest.MonkeyPatch.context() as patch,
        paraph.Registry(home, database_url=f"sqlite:///{home}/registry.db") as registry,
    ):
        patch.delenv("PARAPH_DATABASE_URL", raising=False)
        with Server("--workers", "0", PARAPH_HOME=home) as server:
            registry.enroll(MARKUP, known(ANA))
            server.registry = registry
            yield server
            assert "Traceback" not in server.output


@pytest.fixture(scope="module")
def browser():
    need(chromium := shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def page(browser, site, request):
    """A page that must load nothing from elsewhere and raise no error."""
    faults = []
    with browser.new_context(base_url=site.url, viewport={"width": 1280, "height": 860}) as context:
        page = context.new_page()
        page.set_default_timeout(30_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: site.url in sent.url or sent.url.startswith("data:") or faults.append(sent.url))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        if folder := os.environ.get("PARAPH_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{request.node.name}.png"), full_page=True)
    assert faults == []


def sign_in(page, key):
    page.goto("/")
    page.get_by_label("Your key").fill(key)
    page.keyboard.press("Enter")


def queue(site, items):
    for review in site.registry.reviews.page():
        site.registry.reviews.settle(review.id, "accept")
    return [site.registry.verify(signed(ANA, next(numbers)), MARKUP, UNDECIDED).review for _ in range(items)]


def as_files(contents):
    return [{"name": f"{n}<b>.png", "mimeType": "image/png", "buffer": each} for n, each in enumerate(contents)]


def test_the_first_start_says_how_to_get_in_and_a_taken_port_is_named(site, command):
    assert "paraph keys create --role admin" in site.output
    assert httpx2.get(f"{site.url}/v1/me", trust_env=False).status_code == 401
    second = command("serve", "--port", site.url.rpartition(":")[2])
    assert (second.returncode, "--port" in second.stderr) == (2, True)


def test_signing_in_and_out(page, site):
    sign_in(page, "nothing 李")
    expect(page.get_by_role("status")).to_contain_text("unknown or revoked")
    sign_in(page, site.registry.keys.create("client", "app"))
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Try it", "API"])
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_reviews_are_settled_from_the_keyboard(page, site):
    reviews, (first, second, third) = site.registry.reviews, queue(site, 3)
    sign_in(page, site.registry.keys.create("reviewer", "kim"))
    expect(page.get_by_role("link", name=MARKUP)).to_have_count(3)
    page.keyboard.press("s")
    expect(page.get_by_text(f"#{first} ·")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("Reference 2 of")).to_be_visible()
    page.keyboard.press("r")
    page.keyboard.press("n")
    page.keyboard.type("a <b>slow</b> stroke")
    page.keyboard.press("Enter")
    expect(page.get_by_text(f"#{second} ·")).to_be_visible()
    settled = reviews.get(first)
    assert (settled.decision, settled.note, settled.settled_by) == ("reject", "a <b>slow</b> stroke", "kim")

    reviews.settle(second, "reject")  # a colleague is quicker
    page.keyboard.press("a")
    page.keyboard.press("Enter")
    expect(page.get_by_text(f"#{third} ·")).to_be_visible()
    assert reviews.get(second).decision == "reject"

    page.keyboard.press("a")
    page.get_by_label("Also keep it as a reference").check()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing is waiting.")).to_be_visible()
    assert len(site.registry.signers.get(MARKUP).references) == 6
    page.get_by_role("link", name="Settled").click()
    page.get_by_role("link", name=f"#{first} ").click()
    expect(page.get_by_text("a <b>slow</b> stroke")).to_be_visible()


@pytest.mark.parametrize(
    ("keys", "note"), [("a r", ""), ("Enter r Escape", ""), ("r ArrowRight ArrowDown", ""), ("r n a Escape", "a")]
)
def test_enter_settles_as_was_chosen_last(page, site, keys, note):
    (review,) = queue(site, 1)
    sign_in(page, site.registry.keys.create("reviewer"))
    page.get_by_role("link", name=f"#{review} ").click()
    page.get_by_role("button", name="Fit").click()
    for key in [*keys.split(), "Enter"]:
        page.keyboard.press(key)
    expect(page.get_by_text("Nothing is waiting.")).to_be_visible()
    settled = site.registry.reviews.get(review)
    assert (settled.decision, settled.note) == ("reject", note)


def test_a_mandates_review_asks_about_the_item(page, site):
    registry, _ = site.registry, queue(site, 0)
    registry.enroll("ben", known(BEN))
    try:
        registry.mandates.set("<b>0042", paraph.Mandate([MARKUP, "ben"], two_above=1000))
        (review,) = registry.mandates.verify(genuine(0, BEN), "<b>0042", "25000.00").reviews
        sign_in(page, registry.keys.create("reviewer"))
        expect(page.get_by_role("cell", name="ben for <b>0042 · 25 000.00")).to_be_visible()
        page.get_by_role("link", name=f"#{review} ").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("May this item pass?")
        facts = ["<b>0042", "25 000.00", "Two different signers", "1 found, 2 needed", "ben"]
        expect(page.get_by_role("definition")).to_have_text(facts)
        expect(page.get_by_text("as a reference")).to_have_count(0)
    finally:
        registry.signers.delete("ben")


def test_zoom_overlay_evidence_and_report(page, site):
    (review,) = queue(site, 1)
    sign_in(page, site.registry.keys.create("reviewer"))
    page.get_by_role("link", name=f"#{review} ").click()
    questioned = page.get_by_alt_text("The questioned signature", exact=True)
    width = questioned.bounding_box()["width"]
    page.keyboard.press("+")
    assert questioned.bounding_box()["width"] == pytest.approx(1.5 * width, rel=0.01)
    for key in "foe":
        page.keyboard.press(key)
    expect(page.get_by_alt_text("The evidence")).to_be_visible()
    expect(page.locator(".sheet").first.locator("img")).to_have_count(2)
    with page.expect_download() as report:
        page.get_by_role("button", name="Save report").click()
    assert "<html" in report.value.path().read_text()


def test_every_page_fits_a_phone(page, site):
    (review,) = queue(site, 1)
    page.set_viewport_size({"width": 360, "height": 740})
    sign_in(page, site.registry.keys.create("admin"))
    for link, heading in [
        ("Try it", "Try it"),
        ("Signers", "Signers"),
        (MARKUP, "History"),
        ("Queue", "Queue"),
        (f"#{review} ", "sign this"),
    ]:
        page.get_by_role("link", name=link).click()
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, heading


def test_dropped_files_are_verified_enrolled_and_erased(page, site):
    sign_in(page, site.registry.keys.create("admin"))
    page.get_by_role("link", name="Try it").click()
    page.get_by_label("Drop files here").set_input_files(as_files(known(ANA)))
    page.get_by_label("Drop a file here").set_input_files(as_files([b"\0"]))
    page.get_by_role("button", name="Verify").click()
    expect(page.get_by_role("status")).to_contain_text("0<b>.png: ")
    dropped = page.evaluate_handle(
        "bytes => { const d = new DataTransfer(); d.items.add(new File([new Uint8Array(bytes)], 'q.png')); return d }",
        list(genuine(0)),
    )
    page.get_by_text("Drop a file here").dispatch_event("drop", {"dataTransfer": dropped})
    page.get_by_role("button", name="Verify").click()
    expect(page.get_by_label("Verdict")).to_contain_text("✓ Accept")

    page.get_by_label("as signer").fill("Zoë/1")
    page.get_by_role("button", name="Enroll").click()
    page.get_by_role("button", name="Retire").first.click()
    expect(page.get_by_role("button", name="Retire")).to_have_count(4)
    page.get_by_label("Verify a signature").set_input_files(as_files([signed(BEN, 0)]))
    expect(page.get_by_label("Verdict")).to_contain_text("✕ Reject")
    page.get_by_role("button", name="Delete signer").click()
    expect(page.get_by_role("heading", name="Signers")).to_be_visible()
    assert [signer.id for signer in site.registry.signers] == [MARKUP]


def test_signing_on_the_pad(page, site):
    def sign(label, trace):
        """As pointer events, with the trace's own times."""
        box, devtools = page.get_by_label(label).bounding_box(), page.context.new_cdp_session(page)
        zoom = 0.8 * min(box["width"] / np.ptp(trace.x), box["height"] / np.ptp(trace.y))
        x, y = box["x"] + 20 + zoom * (trace.x - trace.x.min()), box["y"] + 20 + zoom * (trace.y - trace.y.min())
        began = page.evaluate("Date.now()") / 1000
        for stroke in np.unique(trace.stroke):
            points = np.flatnonzero(trace.stroke == stroke)[:: len(x) // 60]
            events = [
                ("mousePressed", points[0]),
                *(("mouseMoved", i) for i in points[1:]),
                ("mouseReleased", points[-1]),
            ]
            for kind, i in events:
                event = {"type": kind, "x": x[i], "y": y[i], "button": "left", "timestamp": began + trace.t[i]}
                devtools.send("Input.dispatchMouseEvent", event)

    sign_in(page, site.registry.keys.create("client"))
    sign("Known signatures: sign here", Writer(ANA).sign(0))
    page.get_by_role("button", name="Keep, and sign again").click()
    sign("Questioned signature: sign here", Writer(ANA).sign(1))
    with page.expect_response("**/v1/verify") as reply:
        page.get_by_role("button", name="Verify").click()
    assert (reply.value.json()["mode"], reply.value.json()["references"]) == ("time", 1)
    expect(page.get_by_label("Verdict").get_by_role("img")).to_be_visible()


def test_the_verdict_shown_is_on_what_was_given_last(page, site):
    def choose():
        page.get_by_label("Drop a file here").set_input_files(as_files([genuine(0)]))

    def scribble():
        pad.scroll_into_view_if_needed()
        box = pad.bounding_box()
        page.mouse.move(box["x"] + 50, box["y"] + box["height"] - 20)
        page.mouse.down()
        page.mouse.move(box["x"] + 300, box["y"] + box["height"] - 40, steps=5)
        page.mouse.up()
        assert pad.bounding_box() == box

    sign_in(page, site.registry.keys.create("client"))
    questioned, verify = page.get_by_role("region", name="Questioned"), page.get_by_role("button", name="Verify")
    pad, verdict = questioned.get_by_label("sign here"), page.get_by_label("Verdict")
    page.get_by_label("Drop files here").set_input_files(as_files(known(ANA)))
    scribble()
    for change in (choose, scribble, questioned.get_by_role("button", name="Clear").click):
        choose()
        verify.click()
        expect(verdict).to_contain_text("✓ Accept")
        change()
        expect(verdict).to_have_count(0)
    verify.click()
    expect(page.get_by_role("status")).to_contain_text("Questioned signature: drop a file")

    held = []
    page.route("**/v1/verify", lambda route: held.append(route))
    choose()
    with page.expect_response("**/v1/verify"):
        verify.click()
        page.get_by_label("Policy").select_option("strict")
        while not held:
            page.wait_for_timeout(10)
        held.pop().continue_()
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    expect(verdict).to_have_count(0)


def test_the_api_is_documented_offline(page):
    page.goto("/docs")
    page.get_by_text(re.compile("^Verify Signer")).click()
    expect(page.get_by_text("Idempotency-Key").first).to_be_visible()
