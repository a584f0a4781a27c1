/* tslint:disable */
/* eslint-disable */

/**
 * The last plan's [`Advice`].
 */
export function advice(): string;

/**
 * Refuses a text that is no prepared robot.
 */
export function checkRobot(robot: string): void;

/**
 * As `leeway fuse`, for a list of scenes.
 */
export function fuse(scenes: string): string;

/**
 * The first of these parts that the robot has a fair chance to open, or else the likeliest.
 */
export function likeliest(scene: string, robot: string | null | undefined, parts: Uint32Array | number[]): number | undefined;

/**
 * The last plan's odds from each place on the floor.
 */
export function map(): string;

/**
 * The last plan's answer for the errors as they were measured, whatever was supposed.
 */
export function measured(): string;

/**
 * As `leeway plan`, for a prepared robot or else the built-in one.
 */
export function plan(scene: string, options: string, from?: string | null, robot?: string | null): string;

/**
 * Plans for a scene's picked part in the page's words, for a prepared robot or else the built-in one. The part's errors
 * are supposed to be `factor` times as large.
 */
export function rank(scene: string, robot: string | null | undefined, method: string, factor: number): string;

/**
 * The last plan again, with this method and this factor.
 */
export function rerank(method: string, factor: number): string;

/**
 * The last plan as a [`StagedPlan`].
 */
export function staged(): string;

/**
 * The last plan beside the one that trusts the estimate, against this many truths: a `Trial`, or null without a plan.
 */
export function trial(truths: number): string;

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly advice: () => [number, number, number, number];
    readonly checkRobot: (a: number, b: number) => [number, number];
    readonly fuse: (a: number, b: number) => [number, number, number, number];
    readonly likeliest: (a: number, b: number, c: number, d: number, e: number, f: number) => [number, number, number];
    readonly map: () => [number, number, number, number];
    readonly measured: () => [number, number, number, number];
    readonly plan: (a: number, b: number, c: number, d: number, e: number, f: number, g: number, h: number) => [number, number, number, number];
    readonly rank: (a: number, b: number, c: number, d: number, e: number, f: number, g: number) => [number, number, number, number];
    readonly rerank: (a: number, b: number, c: number) => [number, number, number, number];
    readonly staged: () => [number, number, number, number];
    readonly trial: (a: number) => [number, number, number, number];
    readonly __wbindgen_externrefs: WebAssembly.Table;
    readonly __externref_table_dealloc: (a: number) => void;
    readonly __wbindgen_free: (a: number, b: number, c: number) => void;
    readonly __wbindgen_malloc: (a: number, b: number) => number;
    readonly __wbindgen_realloc: (a: number, b: number, c: number, d: number) => number;
    readonly __wbindgen_start: () => void;
}

export type SyncInitInput = BufferSource | WebAssembly.Module;

/**
 * Instantiates the given `module`, which can either be bytes or
 * a precompiled `WebAssembly.Module`.
 *
 * @param {{ module: SyncInitInput }} module - Passing `SyncInitInput` directly is deprecated.
 *
 * @returns {InitOutput}
 */
export function initSync(module: { module: SyncInitInput } | SyncInitInput): InitOutput;

/**
 * If `module_or_path` is {RequestInfo} or {URL}, makes a request and
 * for everything else, calls `WebAssembly.instantiate` directly.
 *
 * @param {{ module_or_path: InitInput | Promise<InitInput> }} module_or_path - Passing `InitInput` directly is deprecated.
 *
 * @returns {Promise<InitOutput>}
 */
export default function __wbg_init (module_or_path: { module_or_path: InitInput | Promise<InitInput> } | InitInput | Promise<InitInput>): Promise<InitOutput>;
