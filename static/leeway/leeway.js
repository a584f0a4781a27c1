// Defines <leeway-demo>. Its views are in the wasm bundle.

import { ready } from "./load.js";
import { mount } from "./pkg/leeway_web.js";

class LeewayDemo extends HTMLElement {
  /** @returns {Promise<void>} */
  async connectedCallback() {
    if (this.shadowRoot) return;
    const root = this.attachShadow({ mode: "open" });
    try {
      await ready;
      mount(root, new URL("..", import.meta.url).href);
    } catch (error) {
      root.textContent = `Leeway can't start. It needs a browser with WebAssembly SIMD. (${error})`;
    }
  }
}

customElements.define("leeway-demo", LeewayDemo);
