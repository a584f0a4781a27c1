// Plans and calibrates off the main thread. Large answers cross as blobs, which the page never has to copy.

import { serve, text } from "./jobs.js";
import { modules } from "./load.js";

const { planner, fitter } = modules(fetch);

/**
 * @param {string | undefined} content
 * @param {string} type
 * @returns {Blob | undefined}
 */
function blob(content, type = "application/json") {
  return content === undefined ? undefined : new Blob([content], { type });
}

serve({
  rank: async (_, /** @type {string} */ scene, /** @type {string | undefined} */ robot, /** @type {string} */ method, /** @type {number} */ factor) =>
    (await planner()).rank(scene, robot, method, factor),
  rerank: async (_, /** @type {string} */ method, /** @type {number} */ factor) => (await planner()).rerank(method, factor),
  measured: async () => (await planner()).measured(),
  advice: async () => (await planner()).advice(),
  staged: async () => (await planner()).staged(),
  map: async () => (await planner()).map(),
  trial: async (_, /** @type {number} */ truths) => (await planner()).trial(truths),
  sample: async () => (await fitter()).sample().map((content) => blob(content)),

  /**
   * Labels without a profile fit one, labels with a profile measure it, and the results are filtered by either.
   * @param {string} options
   * @param {(Blob | undefined)[]} files
   */
  async fit(progress, options, ...files) {
    const wasm = await fitter();
    const [labels, results = "", given] = files.map((file) => file && text(file));
    /** @type {import("./pkg/fitter.js").MeasuredProfile | undefined} */
    let fit;
    if (labels !== undefined && given !== undefined) fit = wasm.evaluate(labels, results, given, options, wasm.Audience.Page, progress);
    else if (labels !== undefined) fit = wasm.calibrate(labels, results, options, wasm.Audience.Page, progress);
    const { profile, report, html, article, style, findings = [] } = fit ?? {};
    const filtered = wasm.filter(results, profile ?? given ?? "", options, wasm.Audience.Page, progress);
    const { kept, all, warnings } = filtered;
    const saves = [blob(profile), blob(html, "text/html"), blob(report), blob(filtered.results)];
    [fit, filtered].forEach((answer) => answer?.free());
    return { saves, report, article, style, findings, kept, all, warnings };
  },
});
