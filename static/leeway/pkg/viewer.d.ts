/* tslint:disable */
/* eslint-disable */

/**
 * A stage and its renderer.
 */
export class Viewer {
    free(): void;
    [Symbol.dispose](): void;
    /**
     * The last step's picture, if it gave one: a bitmap from WebGL2, or else pixels.
     */
    draw(): ImageBitmap | ImageData | undefined;
    /**
     * With nothing on its stage.
     */
    constructor();
    /**
     * Opens a scene with its photo, or adds it as a second look. An error names the files by these names.
     */
    open(scene: string, photo: ImageData | null | undefined, names: string[], is_second: boolean): void;
    /**
     * The revision of what [`Self::scene`] gives.
     */
    revision(): number;
    /**
     * The scene to plan for and to save.
     */
    scene(): string;
    /**
     * Takes that plan's `map`.
     */
    show_map(cells: string): void;
    /**
     * Takes the planner's `staged` plan for this revision.
     */
    show_plan(revision: number, plan: string): void;
    /**
     * Takes that plan's `trial`.
     */
    show_trial(trial: string): void;
    /**
     * From a `Tick` to a `Report`.
     */
    step(tick: string): string;
}

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly __wbg_viewer_free: (a: number, b: number) => void;
    readonly viewer_draw: (a: number) => [number, number, number];
    readonly viewer_new: () => number;
    readonly viewer_open: (a: number, b: number, c: number, d: number, e: number, f: number, g: number) => [number, number];
    readonly viewer_revision: (a: number) => number;
    readonly viewer_scene: (a: number) => [number, number, number, number];
    readonly viewer_show_map: (a: number, b: number, c: number) => [number, number];
    readonly viewer_show_plan: (a: number, b: number, c: number, d: number) => [number, number];
    readonly viewer_show_trial: (a: number, b: number, c: number) => [number, number];
    readonly viewer_step: (a: number, b: number, c: number) => [number, number, number, number];
    readonly __wbindgen_malloc: (a: number, b: number) => number;
    readonly __wbindgen_realloc: (a: number, b: number, c: number, d: number) => number;
    readonly __wbindgen_free: (a: number, b: number, c: number) => void;
    readonly __externref_table_alloc: () => number;
    readonly __wbindgen_externrefs: WebAssembly.Table;
    readonly __wbindgen_exn_store: (a: number) => void;
    readonly __externref_table_dealloc: (a: number) => void;
    readonly __externref_drop_slice: (a: number, b: number) => void;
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
