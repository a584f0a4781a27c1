// Tells the Calibrate view's files apart, and fits, measures and filters, off the main thread. Large answers cross as
// blobs, which the page never has to copy.

import { serve } from "./jobs.js";
import init, { run, sort } from "./pkg/fitter.js";
import { decode } from "./text.js";

/** The files of the next job. @type {File[]} */
const files = [];
/** @type {string[]} */
const paths = [];

/** What the fitter reads those by. */
const contents = {
  size: (/** @type {number} */ place) => files[place].size,
  text: (/** @type {number} */ place) => decode(contents.start(place, files[place].size), paths[place]),

  /**
   * @param {number} place
   * @param {number} bytes
   * @returns {Uint8Array}
   */
  start(place, bytes) {
    try {
      return new Uint8Array(new FileReaderSync().readAsArrayBuffer(files[place].slice(0, bytes)));
    } catch {
      throw new Error(`${paths[place]} can't be read: it may have changed or moved. Choose it again`);
    }
  },
};

/** @returns {Promise<unknown>} */
function ready() {
  return (started ??= init({ module_or_path: new URL("./pkg/fitter_bg.wasm", import.meta.url) }));
}

/** A failure ends this worker, so none is kept. @type {Promise<unknown> | undefined} */
let started;

/**
 * @param {BlobPart | undefined} content
 * @param {string} type
 * @returns {Blob | undefined}
 */
function blob(content, type = "application/json") {
  return content === undefined ? undefined : new Blob([content], { type });
}

serve({
  /**
   * Takes some of the next job's files, from the place `start` on.
   * @param {number} start
   * @param {File[]} some
   * @param {string[]} theirPaths
   */
  async hold(_, start, some, theirPaths) {
    files.splice(start, Infinity, ...some);
    paths.splice(start, Infinity, ...theirPaths);
  },

  sort: () => ready().then(() => sort(paths, contents)),

  /**
   * @param {Uint8Array} roles
   * @param {string} options
   * @param {string} classMap
   * @param {string} missingLabels
   */
  async run(progress, roles, options, classMap, missingLabels) {
    await ready();
    const outcome = /** @type {Record<string, any>} */ (run(paths, roles, contents, options, classMap, missingLabels, progress));
    const { profile, html, rows, keptRows, ...shown } = outcome;
    return { ...shown, saves: [blob(profile), blob(html, "text/html"), blob(shown.report), blob(rows), blob(keptRows)] };
  },
});
