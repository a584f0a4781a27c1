// Short jobs on large files, each of which would hold up the main thread for a few frames.

import { serve, text } from "./jobs.js";

serve({
  /**
   * An upright picture of at most `side` pixels a side.
   * @param {Blob} file
   * @param {number} side
   */
  async shrink(_, file, side) {
    const whole = await createImageBitmap(file);
    const scale = Math.min(1, side / Math.max(whole.width, whole.height));
    const canvas = new OffscreenCanvas(Math.ceil(whole.width * scale), Math.ceil(whole.height * scale));
    canvas.getContext("2d")?.drawImage(whole, 0, 0, canvas.width, canvas.height);
    return canvas.transferToImageBitmap();
  },

  /** @param {ImageBitmap} picture */
  png(_, picture) {
    const canvas = new OffscreenCanvas(picture.width, picture.height);
    canvas.getContext("2d")?.drawImage(picture, 0, 0);
    return canvas.convertToBlob();
  },

  /**
   * What the page reads of a profile, as JSON. It is empty for any other file.
   * @param {Blob} file
   */
  async outline(_, file) {
    try {
      const { model, results, evidence } = JSON.parse(text(file));
      return JSON.stringify({ model, results: results && {}, evidence: { ...evidence, scores: [] } });
    } catch {
      return "";
    }
  },
});
