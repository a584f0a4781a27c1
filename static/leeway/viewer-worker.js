// Holds the Plan view's stage off the main thread: its scene, its corrections and its pictures.

import { serve, text } from "./jobs.js";
import init, { Viewer } from "./pkg/viewer.js";

/** The longest side that is kept of a photo. */
const SIDE = 2000;

/** @type {Promise<Viewer> | undefined} */
let started;

/** @returns {Promise<Viewer>} */
function viewer() {
  return (started ??= init({ module_or_path: fetch(new URL("./pkg/viewer_bg.wasm", import.meta.url)) }).then(() => new Viewer()));
}

/**
 * A picture, upright and on white, unless the browser can't decode it.
 * @param {Blob} file
 * @returns {Promise<ImageData | undefined>}
 */
async function pixels(file) {
  const bitmap = await createImageBitmap(file).catch(() => undefined);
  if (!bitmap) return undefined;
  const scale = Math.min(1, SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * scale));
  const canvas = new OffscreenCanvas(width, height);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  Object.assign(pen, { fillStyle: "#fff", imageSmoothingQuality: "high" }).fillRect(0, 0, width, height);
  pen.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return pen.getImageData(0, 0, width, height);
}

/** The last scene to be opened. A slow photo mustn't let an earlier one come after it. @type {Promise<void>} */
let opening = Promise.resolve();

serve({
  // A failure shows in the next job.
  start: async () => void viewer().catch(String),

  /**
   * @param {Blob} scene
   * @param {Blob | undefined} photo
   * @param {string[]} names
   * @param {boolean} isSecond
   */
  open(_, scene, photo, names, isSecond) {
    const open = async () => (await viewer()).open(text(scene), photo && (await pixels(photo)), names, isSecond);
    return (opening = opening.then(open, open));
  },

  /** @param {string} tick */
  async step(_, tick) {
    const stage = await viewer();
    const report = stage.step(tick);
    const picture = stage.draw();
    if (picture instanceof ImageData) return { report, bitmap: await createImageBitmap(picture), renderer: "software" };
    return { report, bitmap: picture, renderer: "webgl2" };
  },

  scene: () => viewer().then((stage) => ({ revision: stage.revision(), scene: stage.scene() })),
  showPlan: async (_, /** @type {number} */ revision, /** @type {string} */ plan) => (await viewer()).show_plan(revision, plan),
  showMap: async (_, /** @type {string} */ cells) => (await viewer()).show_map(cells),
  showTrial: async (_, /** @type {string} */ trial) => (await viewer()).show_trial(trial),
});
