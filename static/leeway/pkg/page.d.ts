/* tslint:disable */
/* eslint-disable */

/**
 * One element's demo.
 */
export class Demo {
    free(): void;
    [Symbol.dispose](): void;
    /**
     * These attributes have changed. The first call shows a view.
     */
    change(names: string[]): void;
    /**
     * `root` holds the markup, within `host`. `site` is the manifest that lies at `base`, which ends in a slash.
     * `life` is aborted when the element leaves its document.
     */
    constructor(host: Element, root: Element, base: string, site: string, life: AbortSignal);
    /**
     * The element has left its document.
     */
    stop(): void;
    /**
     * Gives dropped or pasted files to the view that is shown.
     */
    take(files: File[]): void;
}

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly __wbg_demo_free: (a: number, b: number) => void;
    readonly demo_change: (a: number, b: number, c: number) => void;
    readonly demo_new: (a: any, b: any, c: number, d: number, e: number, f: number, g: any) => [number, number, number];
    readonly demo_stop: (a: number) => void;
    readonly demo_take: (a: number, b: number, c: number) => void;
    readonly wasm_bindgen__convert__closures_____invoke__h6be9e5bf1008ace7: (a: number, b: number, c: number, d: number, e: number, f: number) => void;
    readonly wasm_bindgen__convert__closures_____invoke__h5afd61f2f7b48383: (a: number, b: number, c: any, d: any) => void;
    readonly wasm_bindgen__convert__closures_____invoke__ha8aae170dad29534: (a: number, b: number, c: any) => [number, number];
    readonly wasm_bindgen__convert__closures_____invoke__h41bbf68466752790: (a: number, b: number, c: any) => void;
    readonly wasm_bindgen__convert__closures_____invoke__h41bbf68466752790_7: (a: number, b: number, c: any) => void;
    readonly wasm_bindgen__convert__closures_____invoke__h424666ffcb51b3c2: (a: number, b: number) => void;
    readonly wasm_bindgen__convert__closures_____invoke__h51947018bf91ec85: (a: number, b: number) => void;
    readonly __wbindgen_malloc: (a: number, b: number) => number;
    readonly __wbindgen_realloc: (a: number, b: number, c: number, d: number) => number;
    readonly __wbindgen_free: (a: number, b: number, c: number) => void;
    readonly __wbindgen_exn_store: (a: number) => void;
    readonly __externref_table_alloc: () => number;
    readonly __wbindgen_externrefs: WebAssembly.Table;
    readonly __wbindgen_destroy_closure: (a: number, b: number) => void;
    readonly __externref_drop_slice: (a: number, b: number) => void;
    readonly __externref_table_dealloc: (a: number) => void;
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
