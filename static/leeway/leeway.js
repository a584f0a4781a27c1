// Defines <leeway-demo>. Nothing else is fetched until one comes near the screen; its views are in the page's wasm module.

import { filesOf } from "./dropped.js";

const SITE = new URL("..", import.meta.url).href;
const ATTRIBUTES = ["api", "view", "src", "scene", "profile", "budget", "front", "method", "sigma", "robot", "theme", "loading"];
/** Those that set one control of Detect or of Calibrate. */
ATTRIBUTES.push("model", "views", "label", "rejected", "iou", "per-class", "current-threshold", "gate", "category-ids");
ATTRIBUTES.push("class-map", "group-by", "missing-results", "missing-labels");

/** The element until it has loaded, about as tall as it will be. */
const WAITING = new CSSStyleSheet();
WAITING.replaceSync(`:host { display: grid; grid-template-columns: minmax(0, auto) } :host([hidden]) { display: none }
  .waiting { display: grid; place-content: center; gap: 1em; min-height: 640px; padding: 0 1em; text-align: center }`);

/**
 * @param {string} attribute
 * @returns {string} Its property's name.
 */
function property(attribute) {
  return attribute.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
}

/**
 * The manifest is never taken from the cache unchecked, since the site may have been exported again.
 * @param {string} path
 * @returns {Promise<Response>}
 */
async function get(path) {
  const response = await fetch(SITE + path, { credentials: "omit", cache: path === "site.json" ? "no-cache" : "default" });
  if (response.status === 403) throw new Error((await response.json()).error);
  if (!response.ok) throw new Error(`${SITE + path} answered ${response.status}`);
  return response;
}

/** @returns {Promise<{Demo: typeof import("./pkg/page.js").Demo, site: string, markup: string, sheet: CSSStyleSheet}>} */
async function load() {
  const paths = ["site.json", "leeway/demo.html", "leeway/plan.html", "leeway/demo.css", "leeway/plan.css"];
  const texts = paths.map(async (path) => (await get(path)).text());
  const [page, wasm, site, frame, plan, ...styles] = await Promise.all([import("./pkg/page.js"), get("leeway/pkg/page_bg.wasm"), ...texts]);
  await page.default({ module_or_path: wasm });
  const markup = frame.replace("<!-- plan.html -->", () => plan);
  return { Demo: page.Demo, site, markup, sheet: await new CSSStyleSheet().replace(styles.join("\n")) };
}

/** @type {ReturnType<typeof load> | undefined} */
let loaded;

class LeewayDemo extends HTMLElement {
  static observedAttributes = ATTRIBUTES;

  #root = this.attachShadow({ mode: "open" });
  /** @type {import("./pkg/page.js").Demo | undefined} */
  #demo;
  /** Lasts while the element is in a document. @type {AbortController | undefined} */
  #stay;
  /** Settles once the demo has started, or has failed to. @type {Promise<void> | undefined} */
  #starting;
  #isVisible = false;
  /** @type {string[]} */
  #changed = [];

  static {
    for (const name of ATTRIBUTES) {
      Object.defineProperty(this.prototype, property(name), {
        /** @this {LeewayDemo} @returns {string | null} */
        get() {
          return this.getAttribute(name);
        },
        /** @this {LeewayDemo} @param {string | null | undefined} value */
        set(value) {
          if (value === null || value === undefined) this.removeAttribute(name);
          else this.setAttribute(name, value);
        },
      });
    }
  }

  /** @returns {void} */
  connectedCallback() {
    if (this.#stay) return;
    // A property that was set before this class was defined hides the class's own.
    for (const name of ATTRIBUTES.map(property).filter((name) => Object.hasOwn(this, name))) {
      const value = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    const { signal } = (this.#stay = new AbortController());
    this.#root.adoptedStyleSheets = [WAITING];
    this.#wait("Loading Leeway…", document.createElement("progress"));
    const watcher = new IntersectionObserver((entries) => this.#see(entries.at(-1)?.isIntersecting ?? false), { rootMargin: "200px" });
    watcher.observe(this);
    signal.addEventListener("abort", () => watcher.disconnect());
    document.addEventListener("paste", (event) => this.#paste(event), { signal });
    for (const type of /** @type {const} */ (["dragenter", "dragover", "dragleave", "drop"])) {
      this.addEventListener(type, (event) => this.#drag(event), { signal });
    }
    if (this.getAttribute("loading") === "eager") this.#start();
  }

  /** An element that is only moved keeps its state. @returns {void} */
  disconnectedCallback() {
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#stay?.abort();
      this.#demo?.stop();
      this.#demo?.free();
      this.#stay = this.#demo = this.#starting = undefined;
    });
  }

  /**
   * @param {string} name
   * @returns {void}
   */
  attributeChangedCallback(name) {
    if (name === "loading" && this.getAttribute(name) === "eager") this.#start();
    if (this.#demo && this.#changed.push(name) === 1) {
      queueMicrotask(() => {
        const names = this.#changed.splice(0);
        this.#demo?.change(names);
      });
    }
  }

  /**
   * @param {boolean} isVisible
   * @returns {void}
   */
  #see(isVisible) {
    this.#isVisible = isVisible;
    if (isVisible) this.#start();
  }

  /** @returns {Promise<void>} */
  async #start() {
    if (this.#stay) await (this.#starting ??= this.#open(this.#stay));
  }

  /**
   * @param {AbortController} stay
   * @returns {Promise<void>}
   */
  async #open(stay) {
    try {
      const { Demo, site, markup, sheet } = await (loaded ??= load());
      if (stay.signal.aborted) return;
      this.#root.adoptedStyleSheets = [WAITING, sheet];
      this.#root.innerHTML = markup;
      this.#demo = new Demo(this, /** @type {Element} */ (this.#root.firstElementChild), SITE, site, stay.signal);
      this.dispatchEvent(new CustomEvent("load"));
      this.#demo.change([]);
    } catch (why) {
      loaded = undefined;
      const cause = why instanceof Error ? why.message : why;
      console.warn(`Leeway can't start: ${cause}. It needs WebAssembly SIMD, and a security policy that allows its files.`);
      const message = "Leeway can't start. Check your connection, or try a newer browser.";
      const again = Object.assign(document.createElement("button"), { textContent: "Try again" });
      again.onclick = () => ((this.#starting = undefined), this.#start());
      this.#wait(message, again);
      this.dispatchEvent(new CustomEvent("error", { detail: { message } }));
    }
  }

  /**
   * @param {string} message
   * @param {HTMLElement} control
   * @returns {void}
   */
  #wait(message, control) {
    const box = Object.assign(document.createElement("div"), { className: "waiting", role: "status" });
    control.ariaLabel = control.textContent || message;
    control.style.justifySelf = "center";
    box.append(message, control);
    this.#root.replaceChildren(box);
  }

  /**
   * Takes files and folders that are dropped anywhere on the element, also before it has loaded.
   * @param {DragEvent} event
   * @returns {Promise<void>}
   */
  async #drag(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    this.#root.getElementById("drop-here")?.toggleAttribute("hidden", ["dragleave", "drop"].includes(event.type));
    if (event.type !== "drop") return;
    const [files] = await Promise.all([filesOf(event.dataTransfer), this.#start()]);
    if (files.length) this.#demo?.take(files);
  }

  /**
   * Takes pasted files if the focus is here, or if nothing has it and this is the one that the visitor can mean.
   * @param {ClipboardEvent} event
   * @returns {void}
   */
  #paste(event) {
    const files = [...(event.clipboardData?.files ?? [])];
    const isAlone = document.querySelectorAll("leeway-demo").length === 1;
    const isMeant = document.activeElement === document.body && (this.matches(":hover") || (isAlone && this.#isVisible));
    if (this.#demo && files.length && (event.composedPath().includes(this) || isMeant)) {
      event.preventDefault();
      this.#demo.take(files);
    }
  }
}

if (!customElements.get("leeway-demo")) customElements.define("leeway-demo", LeewayDemo);

export {};
