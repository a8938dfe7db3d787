// Try Paraph on dropped files or on signatures made on the spot.

import { path, session, upload } from "./api.js";
import { pad } from "./pad.js";
import { button, dropZone, h, named, singly, urlOf, verdictCard } from "./parts.js";

/** Gathers signatures from files and from a pad. Unless `multiple`, it holds only the latest of either. */
function collector(title, hint, multiple, onChange) {
  const [list, surface] = [h("ul", { class: "row chosen" }), pad(`${title}: sign here`, makeRoom)];
  const files = new Map();
  let signed = 0;

  function makeRoom() {
    onChange();
    if (!multiple) [...files.keys()].forEach(remove);
  }

  function clear() {
    makeRoom();
    surface.clear();
  }

  function choose(chosen) {
    multiple ? onChange() : clear();
    chosen.forEach((file) => add({ file }));
  }

  function add({ file, src = urlOf(file) }) {
    // Browsers cannot show every format that Paraph reads.
    const image = h("img", { src, alt: "", onerror: () => image.remove() });
    const drop = button("✕", () => remove(item), { "aria-label": `Remove ${file.name}` });
    const item = h("li", {}, image, named(file.name), drop);
    files.set(item, file);
    list.append(item);
  }

  function remove(item) {
    onChange();
    files.delete(item);
    item.remove();
  }

  function keepSigned() {
    const taken = surface.take(`signed-${signed + 1}.json`);
    if (!taken) return;
    signed++;
    add(taken);
  }

  const label = multiple ? "Drop files here, or choose them" : "Drop a file here, or choose one";
  const element = h(
    "section",
    { class: "card collector", "aria-label": title },
    h("h2", {}, title),
    h("p", { class: "quiet" }, hint),
    dropZone(label, multiple, choose),
    surface.element,
    h("div", { class: "row" }, multiple && button("Keep, and sign again", keepSigned), button("Clear", clear)),
    list,
  );

  /** Everything given so far, with what is still on the pad. */
  function gathered() {
    keepSigned();
    if (!files.size) throw new Error(`${title}: drop a file, or sign on the pad.`);
    return [...files.values()];
  }

  return { element, gathered };
}

function enrolForm(known) {
  const id = h("input", { type: "text", required: true, maxlength: 200, dir: "auto" });
  const enrol = singly(async () => {
    const signer = await upload(path`signers/${id.value}/references`, { file: known.gathered() });
    location.hash = path`#/signers/${signer.id}`;
  });
  const label = h("label", { class: "inline" }, "Or keep the known ones as signer", id);
  return h("form", { class: "row", onsubmit: enrol }, label, h("button", {}, "Enroll"));
}

export function tryPage() {
  const known = collector("Known signatures", "Five work well: scans, photos, or signed on the pad below.", true, forget);
  const questioned = collector("Questioned signature", "A crop, a whole cheque or page, or signed below.", false, forget);
  const policy = h("select", { onchange: forget }, ["balanced", "strict", "lenient"].map((name) => h("option", {}, name)));
  const result = h("div", { "aria-live": "polite" });

  /** A verdict goes when its question changes. The page keeps its height, or the pad would slide under the pen. */
  function forget() {
    page.style.minHeight = `${page.offsetHeight}px`;
    result.replaceChildren();
  }

  async function verify() {
    const place = h("div"); // forgotten with the rest, so that a late answer is not shown
    result.replaceChildren(place);
    const fields = { ref: known.gathered(), file: questioned.gathered(), policy: policy.value, picture: true };
    place.append(verdictCard(await upload("verify", fields)));
    if (!place.isConnected) return;
    page.style.minHeight = "";
    result.scrollIntoView({ block: "nearest" });
  }

  const verifying = [button("Verify", verify, { class: "primary" }), h("label", { class: "inline" }, "Policy", policy)];
  const page = h(
    "div",
    {},
    h("div", { class: "title" }, h("h1", {}, "Try it"), h("p", { class: "quiet" }, "Verifying here keeps no picture.")),
    h("div", { class: "pair" }, known.element, questioned.element),
    h("div", { class: "row apart" }, h("div", { class: "row" }, verifying), session.holder.role === "admin" && enrolForm(known)),
    result,
  );
  return page;
}
