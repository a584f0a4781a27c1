// The library's functions, over the wasm modules. index.d.ts describes them.

import { modules } from "./load.js";
import { decode, refusal } from "./text.js";

/** @import * as Leeway from "./index.js" */

/**
 * @param {Leeway.Json<unknown>} input
 * @param {string} name
 * @returns {string}
 */
function text(input, name) {
  if (input === undefined) throw refusal("missing_argument", "an argument is missing");
  if (input instanceof Uint8Array) return decode(input, `the ${name}`);
  return typeof input === "string" ? input.replace(/^\uFEFF/, "") : JSON.stringify(input);
}

/**
 * JSON would write NaN as null, which reads as an option that wasn't given.
 * @param {Record<string, unknown>} options
 * @returns {string}
 */
function flags({ iou, categoryIds, scaling, ...rest }) {
  for (const [name, value] of Object.entries(rest)) {
    if (typeof value === "number" && !Number.isFinite(value)) throw refusal("bad_options", `the options: ${name} is ${value}`);
  }
  const snakeCase = (/** @type {unknown} */ choice) => choice?.toString().replaceAll("-", "_");
  return JSON.stringify({ ...rest, iou: iou?.toString(), categoryIds: snakeCase(categoryIds), scaling: snakeCase(scaling) });
}

/**
 * @param {import("./load.js").Read} read
 * @returns {Pick<typeof Leeway, "plan" | "fuse" | "calibrate" | "evaluate" | "filter">}
 */
export function library(read) {
  const { planner, fitter } = modules(read);
  return {
    async plan(scene, { from, robot, ...options } = {}) {
      const earlier = from === undefined ? undefined : text(from, "plan");
      const prepared = robot === undefined ? undefined : text(robot, "robot");
      return JSON.parse((await planner()).plan(text(scene, "scene"), flags(options), earlier, prepared));
    },

    async fuse(scenes) {
      const list = Array.isArray(scenes) ? `[${scenes.map((scene) => text(scene, "scene")).join()}]` : text(scenes, "scenes");
      return JSON.parse((await planner()).fuse(list));
    },

    async calibrate(labels, results, { onProgress = () => {}, ...options } = {}) {
      const wasm = await fitter();
      const fit = wasm.calibrate(text(labels, "labels"), text(results, "results"), flags(options), onProgress);
      const answer = { profile: JSON.parse(fit.profile ?? ""), report: JSON.parse(fit.report), reportHtml: fit.html };
      fit.free();
      return answer;
    },

    async evaluate(labels, results, profile, { onProgress = () => {}, ...options } = {}) {
      const files = /** @type {const} */ ([text(labels, "labels"), text(results, "results"), text(profile, "profile")]);
      const wasm = await fitter();
      const fit = wasm.evaluate(...files, flags(options), onProgress);
      const answer = { report: JSON.parse(fit.report), reportHtml: fit.html };
      fit.free();
      return answer;
    },

    async filter(results, profile, { onProgress = () => {}, ...options } = {}) {
      const wasm = await fitter();
      const filtered = wasm.filter(text(results, "results"), text(profile, "profile"), flags(options), onProgress);
      const rows = JSON.parse(filtered.results);
      const answer = { rows: rows.annotations ?? rows, warnings: filtered.warnings, warningCodes: filtered.warningCodes };
      filtered.free();
      return answer;
    },
  };
}
