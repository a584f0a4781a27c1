// Detects off the main thread, with an exported site's own model.

import { serve, text } from "./jobs.js";
import init, { Detector, preview } from "./pkg/detector.js";

/** @typedef {{reading: string, network: string, profile: string, bytes: number}} Files */

/** @type {Detector | undefined} */
let detector;

/**
 * @param {Files} files
 * @param {import("./jobs.js").Progress} progress
 * @returns {Promise<Detector>}
 */
async function load({ reading, network, profile, bytes }, progress) {
  let done = 0;
  const download = async (/** @type {string} */ path) => {
    // The site may have been exported again with another model.
    const cache = path.endsWith(".wasm") ? "default" : "no-cache";
    const { ok, status, body } = await fetch(new URL(`../${path}`, import.meta.url), { credentials: "omit", cache });
    if (!ok) throw new TypeError(`${path} answered ${status}`);
    const counter = new TransformStream({
      transform(/** @type {Uint8Array} */ chunk, out) {
        progress(`Fetching the detector, ${Math.ceil(bytes / 1e6)} MB`, (done += chunk.length), bytes);
        out.enqueue(chunk);
      },
    });
    return new Response(body?.pipeThrough(counter)).blob();
  };
  const files = await Promise.all(["leeway/pkg/detector_bg.wasm", reading, network, profile].map(download));
  await init({ module_or_path: files[0].arrayBuffer() });
  return new Detector(text(files[1]), await bytesOf(files[2]), text(files[3]));
}

/**
 * @param {Blob} file
 * @returns {Promise<Uint8Array>}
 */
async function bytesOf(file) {
  return new Uint8Array(await file.arrayBuffer());
}

serve({
  /**
   * @param {string} files
   * @param {string} name
   * @param {Blob} image
   * @param {Blob | undefined} profile
   */
  async detect(progress, files, name, image, profile) {
    detector ??= await load(JSON.parse(files), progress);
    progress("Detecting in this browser", 0, 0);
    return detector.detect(name, await bytesOf(image), profile && text(profile));
  },

  preview: async (_, /** @type {Blob} */ image) => new Blob([preview(await bytesOf(image)).slice()]),
});
