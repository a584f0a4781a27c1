/* tslint:disable */
/* eslint-disable */

/**
 * Results with their risks and verdicts.
 */
export class Filtered {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
    /**
     * How many there are.
     */
    all: number;
    /**
     * How many rows the gate keeps.
     */
    kept: number;
    /**
     * As `leeway filter` prints them.
     */
    results: string;
    /**
     * What that command warns of.
     */
    warnings: string[];
}

/**
 * A profile's figures on some labels.
 */
export class Measured {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
    /**
     * The report's element.
     */
    article: string;
    /**
     * As `leeway calibrate` prints them.
     */
    figures: string;
    /**
     * The main figures, each followed by what it is.
     */
    findings: string[];
    /**
     * The report's file.
     */
    html: string;
    /**
     * The profile, if it was fitted on them.
     */
    get profile(): string | undefined;
    /**
     * The profile, if it was fitted on them.
     */
    set profile(value: string | null | undefined);
    /**
     * That element's style sheet.
     */
    style: string;
}

/**
 * As `leeway calibrate --detections`.
 */
export function calibrate(labels: string, results: string, options: string, progress: Function): Measured;

/**
 * As `leeway evaluate --detections`.
 */
export function evaluate(labels: string, results: string, profile: string, options: string, progress: Function): Measured;

/**
 * As `leeway filter`.
 */
export function filter(results: string, profile: string, options: string, progress: Function): Filtered;

/**
 * The labels and the results of a made-up detector.
 */
export function sample(): string[];

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly __wbg_filtered_free: (a: number, b: number) => void;
    readonly __wbg_get_filtered_all: (a: number) => number;
    readonly __wbg_get_filtered_kept: (a: number) => number;
    readonly __wbg_get_filtered_results: (a: number) => [number, number];
    readonly __wbg_get_filtered_warnings: (a: number) => [number, number];
    readonly __wbg_get_measured_article: (a: number) => [number, number];
    readonly __wbg_get_measured_figures: (a: number) => [number, number];
    readonly __wbg_get_measured_findings: (a: number) => [number, number];
    readonly __wbg_get_measured_html: (a: number) => [number, number];
    readonly __wbg_get_measured_profile: (a: number) => [number, number];
    readonly __wbg_get_measured_style: (a: number) => [number, number];
    readonly __wbg_measured_free: (a: number, b: number) => void;
    readonly __wbg_set_filtered_all: (a: number, b: number) => void;
    readonly __wbg_set_filtered_kept: (a: number, b: number) => void;
    readonly __wbg_set_filtered_results: (a: number, b: number, c: number) => void;
    readonly __wbg_set_filtered_warnings: (a: number, b: number, c: number) => void;
    readonly __wbg_set_measured_article: (a: number, b: number, c: number) => void;
    readonly __wbg_set_measured_figures: (a: number, b: number, c: number) => void;
    readonly __wbg_set_measured_findings: (a: number, b: number, c: number) => void;
    readonly __wbg_set_measured_html: (a: number, b: number, c: number) => void;
    readonly __wbg_set_measured_profile: (a: number, b: number, c: number) => void;
    readonly __wbg_set_measured_style: (a: number, b: number, c: number) => void;
    readonly calibrate: (a: number, b: number, c: number, d: number, e: number, f: number, g: any) => [number, number, number];
    readonly evaluate: (a: number, b: number, c: number, d: number, e: number, f: number, g: number, h: number, i: any) => [number, number, number];
    readonly filter: (a: number, b: number, c: number, d: number, e: number, f: number, g: any) => [number, number, number];
    readonly sample: () => [number, number];
    readonly __wbindgen_malloc: (a: number, b: number) => number;
    readonly __wbindgen_realloc: (a: number, b: number, c: number, d: number) => number;
    readonly __wbindgen_free: (a: number, b: number, c: number) => void;
    readonly __wbindgen_exn_store: (a: number) => void;
    readonly __externref_table_alloc: () => number;
    readonly __wbindgen_externrefs: WebAssembly.Table;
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
