// A worker's end of the line.

import { decode } from "./text.js";

/** @typedef {(what: string, done: number, all: number) => void} Progress */

/**
 * Does the jobs that the page asks for. A plain Error is the Rust code's refusal of its input. After any other, such as
 * a trap or a failed download, the page ends this worker. An answer's bitmaps are moved, and not copied.
 * @param {Record<string, (progress: Progress, ...args: any[]) => Promise<unknown>>} jobs
 * @returns {void}
 */
export function serve(jobs) {
  addEventListener("message", async (/** @type {MessageEvent<[string, unknown[]]>} */ { data: [job, args], ports }) => {
    const [port] = ports;
    try {
      const answer = await jobs[job]((...progress) => port.postMessage({ progress }), ...args);
      const bitmaps = answer instanceof Object ? Object.values(answer).filter((it) => it instanceof ImageBitmap) : [];
      port.postMessage({ answer }, bitmaps);
    } catch (why) {
      port.postMessage(why instanceof Error && why.name === "Error" ? { refusal: why.message } : { fault: `${why}` });
    }
  });
}

/**
 * A file as text, by its byte-order mark or else as UTF-8.
 * @param {Blob} file
 * @returns {string}
 */
export function text(file) {
  return decode(new Uint8Array(new FileReaderSync().readAsArrayBuffer(file)), file instanceof File ? file.name : "the file");
}
