// The queue, and the page on which one review is settled.

import { call, get, path } from "./api.js";
import { badge, button, h, named, notify, pagedTable, picture, score, signerLink } from "./parts.js";
import { singly, urlOf, verdictCard, when } from "./parts.js";
import { viewer } from "./viewer.js";

const opener = (review) => h("a", { href: `#/reviews/${review.id}` }, `#${review.id} `, named(review.file));
const RULES = { any_one: "Any one signer", two: "Two different signers", person: "A person decides" };
/** In threes with thin spaces, which no country reads as a fraction. */
const sum = (amount) => amount.replace(/^\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, "\u202f"));
const whose = ({ signer, item }) =>
  h("span", {}, signerLink(signer), item && [" for ", named(item.account), item.amount && ` · ${sum(item.amount)}`]);
const COLUMNS = {
  open: {
    Item: opener,
    Signer: whose,
    Why: (review) => review.verdict.reasons[0].code.replaceAll("_", " "),
    Score: (review) => score(review.verdict.score),
    Submitted: (review) => when(review.submitted),
  },
  settled: {
    Item: opener,
    Signer: whose,
    Decision: (review) => badge(review.decision),
    By: (review) => named(review.settled_by),
    Settled: (review) => when(review.settled),
  },
};

/** Go to the next review that no colleague has open, or else back to the queue. */
async function openNext(after) {
  const next = await call("POST", `reviews/next?after=${after}`);
  location.hash = next ? `#/reviews/${next.id}` : "#/reviews";
  return next;
}

const focusPage = () => document.querySelector("main").focus({ preventScroll: true });

/** The keys work on any keyboard layout, and never while someone is typing. */
function withShortcuts(page, shortcuts) {
  page.onshortcut = (event) => {
    if (event.key === "Escape") return focusPage();
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.type === "text") return;
    const key = (/^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
    if (!Object.hasOwn(shortcuts, key) || (key === "enter" && event.target.matches("a, button"))) return;
    event.preventDefault();
    shortcuts[key]();
  };
  return page;
}

export async function queuePage(state) {
  const open = state === "open";
  const list = await pagedTable(`reviews?state=${state}`, COLUMNS[state], open ? "Nothing is waiting." : "None yet.");
  const begin = async () => (await openNext(0)) || notify("Nothing is waiting that a colleague has not opened.");
  const start = button(["Start reviewing", h("kbd", {}, "S")], begin, { class: "primary" });
  const title = h("div", { class: "title" }, h("h1", {}, open ? "Queue" : "Settled"), open && start);
  return withShortcuts(h("div", {}, title, list), open ? { s: () => start.click() } : {});
}

async function comparison(review) {
  const load = async ({ id, name }) => ({ name, image: await picture(path`references/${id}/image`, name) });
  const signer = await get(path`signers/${review.signer}`);
  const references = await Promise.all(signer.references.filter(({ counts }) => counts).map(load));
  try {
    const questioned = await picture(`reviews/${review.id}/image`, "The questioned signature");
    return viewer(questioned, references, () => picture(`reviews/${review.id}/evidence`, "The evidence"));
  } catch (error) {
    if (error.code !== "not_found") throw error;
    return { element: h("p", { class: "card empty" }, error.message), shortcuts: {} };
  }
}

async function promote(review) {
  const signer = await call("POST", `reviews/${review.id}/promote`);
  const remarks = signer.reasons.map(({ message }) => message);
  notify([`References that count for ${signer.id}: ${signer.reference_count}.`, ...remarks].join(" "));
}

/** What a mandate asks of the item, beside what it has. */
function itemCard({ signer, item: { account, amount, rule, needed, found, signed_by } }) {
  const short = found.length < needed;
  const names = signed_by.flatMap((name) => [" and ", named(name)]).slice(1);
  const facts = {
    Account: named(account),
    Amount: amount ? sum(amount) : "Not given",
    Rule: RULES[rule],
    Signatures: h("span", { class: short && "badge reject" }, `${found.length} found, ${needed} needed`),
    Recognised: names.length ? names : "Nobody",
  };
  const fact = ([name, value]) => h("div", {}, h("dt", { class: "quiet" }, name), h("dd", {}, value));
  const other = found.length > 1 ? ". If its other signature has a review too, both must be accepted." : ".";
  return h(
    "section",
    { class: "card", "aria-label": "Item" },
    h("dl", { class: "facts" }, Object.entries(facts).map(fact)),
    h("p", { class: "quiet" }, "Accepting passes the item as it is. Compared below with ", signerLink(signer), other),
  );
}

/** A or R only chooses. Enter settles, so that one stray key cannot. */
function decisionForm(review) {
  const choices = { accept: "A", reject: "R" };
  const choice = ([value, key]) =>
    h("label", {}, h("input", { type: "radio", name: "decision", value, required: true }), badge(value), h("kbd", {}, key));
  const note = h("input", { type: "text", name: "note", maxlength: 2000, dir: "auto", autocomplete: "off" });
  const keep = h("input", { type: "checkbox", disabled: true });
  const skip = button(["Skip", h("kbd", {}, "S")], () => openNext(review.id));

  async function settle() {
    const decision = form.decision.value;
    try {
      await call("POST", `reviews/${review.id}`, { decision, note: note.value });
      notify(`Review ${review.id}: ${decision}ed.`);
      if (decision === "accept" && keep.checked) await promote(review).catch((error) => notify(error.message, true));
    } catch (error) {
      if (error.code !== "conflict") throw error;
      notify(error.message, true);
    }
    await openNext(review.id);
  }

  const allowKeeping = () => (keep.disabled = form.decision.value !== "accept");
  const legend = review.item ? "Your decision on the item" : "Your decision";
  const form = h(
    "form",
    { class: "card decide", onsubmit: singly(settle), onchange: allowKeeping },
    h("fieldset", { class: "row" }, h("legend", {}, legend), Object.entries(choices).map(choice)),
    h("label", {}, h("span", {}, "Note", h("kbd", { "aria-hidden": "true" }, "N")), note),
    !review.item && h("label", { class: "inline" }, keep, "Also keep it as a reference"),
    h("div", { class: "row" }, h("button", { class: "primary" }, "Settle", h("kbd", {}, "Enter")), skip),
  );
  const choose = (value) => () => {
    form.decision.value = value;
    allowKeeping();
    focusPage(); // or Enter would press whichever button was clicked last
    form.scrollIntoView({ block: "nearest" });
  };
  const shortcuts = {
    a: choose("accept"),
    r: choose("reject"),
    n: () => note.focus(),
    s: () => skip.click(),
    enter: () => form.requestSubmit(),
  };
  return { element: form, shortcuts };
}

function settledCard(review) {
  const element = h(
    "section",
    { class: "card decide" },
    h("h2", {}, badge(review.decision), " by ", named(review.settled_by)),
    h("p", { class: "quiet" }, when(review.settled)),
    h("p", { dir: "auto" }, review.note),
    review.decision === "accept" && !review.item && h("div", {}, button("Keep it as a reference", () => promote(review))),
  );
  return { element, shortcuts: {} };
}

export async function reviewPage(id) {
  const review = await get(path`reviews/${id}`);
  const [compared, decided] = [await comparison(review), review.decision ? settledCard(review) : decisionForm(review)];
  const saveReport = async () =>
    h("a", { href: urlOf(await get(`reviews/${review.id}/report`)), download: `review-${review.id}.html` }).click();
  const page = h(
    "div",
    {},
    h(
      "div",
      { class: "title" },
      h("h1", {}, review.item ? "May this item pass?" : ["Did ", signerLink(review.signer), " sign this?"]),
      h("p", { class: "quiet" }, `#${review.id} · `, named(review.file), " · ", when(review.submitted)),
      button("Save report", saveReport),
    ),
    review.item && itemCard(review),
    compared.element,
    h("div", { class: "pair" }, verdictCard(review.verdict), decided.element),
  );
  return withShortcuts(page, { ...compared.shortcuts, ...decided.shortcuts });
}
