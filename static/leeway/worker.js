// Ranks plans off the main thread. Jobs and replies are JSON text.

import init, { work } from "./pkg/leeway_web.js";

const ready = init();

addEventListener("message", (/** @type {MessageEvent<string>} */ event) => {
  ready.then(() => work(event.data, (/** @type {string} */ reply) => postMessage(reply))).catch(reportError);
});
