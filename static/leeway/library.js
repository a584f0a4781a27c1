// The library's functions, over the wasm modules. index.d.ts describes them.

import { modules } from "./load.js";
import { decode } from "./text.js";

/** @import * as Leeway from "./index.js" */

/**
 * @param {Leeway.Json<unknown>} input
 * @param {string} name
 * @returns {string}
 */
function text(input, name) {
  if (input === undefined) throw new Error("an argument is missing");
  if (input instanceof Uint8Array) return decode(input, `the ${name}`);
  return typeof input === "string" ? input.replace(/^\uFEFF/, "") : JSON.stringify(input);
}

/**
 * JSON would write NaN as null, which reads as an option that wasn't given.
 * @param {Record<string, unknown>} options
 * @returns {string}
 */
function flags({ iou, categoryIds, ...rest }) {
  for (const [name, value] of Object.entries(rest)) {
    if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`the options: ${name} is ${value}`);
  }
  return JSON.stringify({ ...rest, iou: iou?.toString(), categoryIds: categoryIds?.toString().replace("-", "_") });
}

/**
 * @param {import("./load.js").Read} read
 * @returns {Pick<typeof Leeway, "plan" | "calibrate" | "evaluate" | "filter">}
 */
export function library(read) {
  const { planner, fitter } = modules(read);
  return {
    async plan(scene, { from, ...options } = {}) {
      const method = options.method ?? (options.lambda === undefined ? "robust" : "uap");
      const parked = from === undefined ? undefined : text(from, "plan");
      return JSON.parse((await planner()).plan(text(scene, "scene"), flags({ ...options, method }), parked));
    },

    async calibrate(labels, results, { onProgress = () => {}, ...options } = {}) {
      const fit = (await fitter()).calibrate(text(labels, "labels"), text(results, "results"), flags(options), onProgress);
      const answer = { profile: JSON.parse(fit.profile ?? ""), report: JSON.parse(fit.figures), reportHtml: fit.html };
      fit.free();
      return answer;
    },

    async evaluate(labels, results, profile, { onProgress = () => {}, ...options } = {}) {
      const files = /** @type {const} */ ([text(labels, "labels"), text(results, "results"), text(profile, "profile")]);
      const fit = (await fitter()).evaluate(...files, flags(options), onProgress);
      const answer = { report: JSON.parse(fit.figures), reportHtml: fit.html };
      fit.free();
      return answer;
    },

    async filter(results, profile, { onProgress = () => {}, ...options } = {}) {
      const filtered = (await fitter()).filter(text(results, "results"), text(profile, "profile"), flags(options), onProgress);
      const rows = JSON.parse(filtered.results);
      const answer = { rows: rows.annotations ?? rows, warnings: filtered.warnings };
      filtered.free();
      return answer;
    },
  };
}
