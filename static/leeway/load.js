// Starts the planner's and the fitter's wasm modules, each when it is first needed.

import initFitter, * as fitter from "./pkg/fitter.js";
import initPlanner, * as planner from "./pkg/planner.js";

/** A module of one function, which takes a vector and gives `f32x4.relaxed_madd` of it, itself and itself. */
const FUSED = Uint8Array.of(
  ...[0, 97, 115, 109, 1, 0, 0, 0, 1, 6, 1, 96, 1, 123, 1, 123, 3, 2, 1, 0],
  ...[10, 13, 1, 11, 0, 32, 0, 32, 0, 32, 0, 253, 133, 2, 11],
);

/** The planner is faster with fused multiply-adds, which an engine has if it has relaxed SIMD. Bundlers read these URLs. */
const PLANNER = WebAssembly.validate(FUSED)
  ? new URL("./pkg/planner_fused.wasm", import.meta.url)
  : new URL("./pkg/planner_bg.wasm", import.meta.url);
const FITTER = new URL("./pkg/fitter_bg.wasm", import.meta.url);

/** @typedef {(file: URL) => Promise<Response | BufferSource>} Read */

/**
 * Calls `make` once, or again after a failure.
 * @template T
 * @param {() => Promise<T>} make
 * @returns {() => Promise<T>}
 */
export function once(make) {
  /** @type {Promise<T> | undefined} */
  let made;
  return () => (made ??= make().catch((why) => ((made = undefined), Promise.reject(why))));
}

/**
 * @param {Read} read
 * @returns {{planner: () => Promise<typeof planner>, fitter: () => Promise<typeof fitter>}}
 */
export function modules(read) {
  return {
    planner: once(() => initPlanner({ module_or_path: read(PLANNER) }).then(() => planner)),
    fitter: once(() => initFitter({ module_or_path: read(FITTER) }).then(() => fitter)),
  };
}
