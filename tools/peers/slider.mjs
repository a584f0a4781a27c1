// Times a wasm bundle's planner and release 0.1.0's at moves of the sigma slider, in turn, and prints each scene's medians in seconds.
//
//     node tools/peers/slider.mjs BUNDLE RELEASED_BUNDLE SCENE...
//
// Each bundle's folder must lie in a package of type "module". Every move is to a sigma that is new.
// The medians are of a move, of 0.1.0's move, and of the full plan that follows a move back to the measured sigma.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

/** @typedef {{rank(...given: unknown[]): string, rerank(...given: unknown[]): string}} Planner */

/** The factors on the part's sigma. */
const FACTORS = [0.5, 0.7, 0.9, 1.1, 1.3, 1.6, 2];

/**
 * @param {string} folder
 * @returns {Promise<Planner>}
 */
async function load(folder) {
  const planner = await import(pathToFileURL(join(folder, "planner.js")).href);
  await planner.default({ module_or_path: readFileSync(join(folder, "planner_bg.wasm")) });
  return planner;
}

/**
 * @param {() => unknown} work
 * @returns {number}
 */
function seconds(work) {
  const began = performance.now();
  work();
  return (performance.now() - began) / 1e3;
}

/**
 * @param {Planner[]} planners
 * @param {string} file
 * @returns {number[]} The medians.
 */
function measure([ours, released], file) {
  const scene = readFileSync(file, "utf8");
  const { sigma } = JSON.parse(scene).parts[0];
  ours.rank(scene, undefined, "robust", 1);
  released.rank(scene, "{}");
  const moves = FACTORS.map((factor) => {
    const scaled = Object.fromEntries(["out", "right", "up", "yaw", "radius"].map((axis) => [axis, factor * sigma[axis]]));
    return [
      seconds(() => ours.rerank("robust", factor)),
      seconds(() => released.rerank(JSON.stringify({ ...sigma, ...scaled }), '"robust"')),
      seconds(() => ours.rerank("robust", 1)),
    ];
  });
  return [0, 1, 2].map((side) => moves.map((move) => move[side]).sort((a, b) => a - b)[FACTORS.length >> 1]);
}

const planners = await Promise.all(process.argv.slice(2, 4).map(load));
const scenes = process.argv.slice(4);
// The engine optimises a function only once it has run for a while.
measure(planners, scenes[0]);
console.log(JSON.stringify(scenes.map((file) => measure(planners, file))));
