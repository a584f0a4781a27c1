// Starts the wasm bundle, in the page and in the worker alike.

import init from "./pkg/leeway_web.js";

/** A module of one function, which takes a vector and gives `f32x4.relaxed_madd` of it, itself and itself. */
const FUSED = Uint8Array.of(
  ...[0, 97, 115, 109, 1, 0, 0, 0, 1, 6, 1, 96, 1, 123, 1, 123, 3, 2, 1, 0],
  ...[10, 13, 1, 11, 0, 32, 0, 32, 0, 32, 0, 253, 133, 2, 11],
);

const name = WebAssembly.validate(FUSED) ? "leeway_web_fused" : "leeway_web_bg";

/** The planner is faster with fused multiply-adds, which a browser has if it has relaxed SIMD. */
export const ready = init({ module_or_path: new URL(`pkg/${name}.wasm`, import.meta.url) });
