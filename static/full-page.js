// The demo as a page of its own. Its address keeps the view and its settings, and the whole window takes drops.

import "./leeway/leeway.js";

/** A link must not choose where a visitor's photos go, or what judges them. */
const NEVER = ["api", "profile", "loading"];
/** These may name only the site's own samples, which a later export may have taken away. */
const ADDRESSES = ["src", "scene"];
/** Browsers limit how often an address may change. */
const WRITE_MS = 350;

const demo = /** @type {HTMLElement} */ (document.querySelector("leeway-demo"));
const site = new URL(".", location.href).href;
/** @type {string[]} */
const names = Reflect.get(demo.constructor, "observedAttributes").filter((/** @type {string} */ name) => !NEVER.includes(name));

/** @returns {Promise<void>} */
async function restore() {
  const saved = new URLSearchParams(location.hash.slice(1));
  const hasAddress = ADDRESSES.some((name) => saved.has(name));
  const manifest = hasAddress ? await (await fetch("site.json", { cache: "no-cache" })).text() : "";
  for (const [name, value] of saved) {
    const isKnown = !ADDRESSES.includes(name) || manifest.includes(JSON.stringify(value));
    if (names.includes(name) && isKnown) demo.setAttribute(name, value);
  }
}

/** What is on screen, as the address's fragment. */
let fragment = "";
let isTouched = false;
let isWaiting = false;

/** @returns {void} */
function remember() {
  if (!isTouched || isWaiting || location.hash.slice(1) === fragment) return;
  history.replaceState(null, "", `#${fragment}`);
  isWaiting = true;
  setTimeout(() => ((isWaiting = false), remember()), WRITE_MS);
}

demo.addEventListener("settings", (event) => {
  /** @type {[string, string][]} */
  const attributes = Object.entries(/** @type {CustomEvent} */ (event).detail.attributes);
  const short = attributes.filter(([name]) => names.includes(name)).map(([name, value]) => [name, value.replace(site, "")]);
  fragment = new URLSearchParams(short).toString().replaceAll("%2F", "/").replaceAll("%3D", "=");
  remember();
});
// The address stays as the visitor found it until they do something.
for (const type of ["click", "input", "drop", "keydown"]) demo.addEventListener(type, () => (isTouched = true), true);
addEventListener("hashchange", () => location.reload());

for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (event.composedPath().includes(demo)) return;
    const { dataTransfer } = /** @type {DragEvent} */ (event);
    if (!demo.dispatchEvent(new DragEvent(type, { dataTransfer, cancelable: true }))) event.preventDefault();
  });
}

restore();
