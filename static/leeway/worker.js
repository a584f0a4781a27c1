// Plans off the main thread.

import { serve } from "./jobs.js";
import { modules } from "./load.js";

const { planner } = modules(fetch);

serve({
  rank: async (_, /** @type {string} */ scene, /** @type {string | undefined} */ robot, /** @type {string} */ method, /** @type {number} */ factor) =>
    (await planner()).rank(scene, robot, method, factor),
  likeliest: async (_, /** @type {string} */ scene, /** @type {string | undefined} */ robot, /** @type {Uint32Array} */ parts) =>
    (await planner()).likeliest(scene, robot, parts),
  checkRobot: async (_, /** @type {string} */ robot) => (await planner()).checkRobot(robot),
  rerank: async (_, /** @type {string} */ method, /** @type {number} */ factor) => (await planner()).rerank(method, factor),
  measured: async () => (await planner()).measured(),
  advice: async () => (await planner()).advice(),
  staged: async () => (await planner()).staged(),
  map: async () => (await planner()).map(),
  trial: async (_, /** @type {number} */ truths) => (await planner()).trial(truths),
});
