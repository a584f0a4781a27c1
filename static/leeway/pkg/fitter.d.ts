/* tslint:disable */
/* eslint-disable */

/**
 * Results with their risks and verdicts.
 */
export class FilteredResults {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
    /**
     * As `leeway filter` prints them.
     */
    results: string;
    /**
     * The code of each warning.
     */
    warningCodes: string[];
    /**
     * What that command warns of.
     */
    warnings: string[];
}

/**
 * A profile's metrics on some labels.
 */
export class MeasuredProfile {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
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
     * As `leeway calibrate` prints it.
     */
    report: string;
}

/**
 * Fits a profile on COCO labels and results.
 */
export function calibrate(labels: string, results: string, options: string, progress: Function): MeasuredProfile;

/**
 * Measures a profile on COCO labels and results.
 */
export function evaluate(labels: string, results: string, profile: string, options: string, progress: Function): MeasuredProfile;

/**
 * Applies a profile to COCO results.
 */
export function filter(results: string, profile: string, options: string, progress: Function): FilteredResults;

/**
 * Fits, measures or filters, as the files' roles allow. With no file it takes a made-up detector's.
 */
export function run(paths: string[], roles: Uint8Array | number[], files: any, options: string, class_map: string, missing_labels: string, progress: Function): object;

/**
 * Tells files apart by their content. It gives the `roles`, and a `refusal` if some file can't be used.
 */
export function sort(paths: string[], files: any): object;

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly __wbg_filteredresults_free: (a: number, b: number) => void;
    readonly __wbg_get_filteredresults_results: (a: number) => [number, number];
    readonly __wbg_get_filteredresults_warningCodes: (a: number) => [number, number];
    readonly __wbg_get_filteredresults_warnings: (a: number) => [number, number];
    readonly __wbg_get_measuredprofile_html: (a: number) => [number, number];
    readonly __wbg_get_measuredprofile_profile: (a: number) => [number, number];
    readonly __wbg_get_measuredprofile_report: (a: number) => [number, number];
    readonly __wbg_measuredprofile_free: (a: number, b: number) => void;
    readonly __wbg_set_filteredresults_results: (a: number, b: number, c: number) => void;
    readonly __wbg_set_filteredresults_warningCodes: (a: number, b: number, c: number) => void;
    readonly __wbg_set_filteredresults_warnings: (a: number, b: number, c: number) => void;
    readonly __wbg_set_measuredprofile_html: (a: number, b: number, c: number) => void;
    readonly __wbg_set_measuredprofile_profile: (a: number, b: number, c: number) => void;
    readonly __wbg_set_measuredprofile_report: (a: number, b: number, c: number) => void;
    readonly calibrate: (a: number, b: number, c: number, d: number, e: number, f: number, g: any) => [number, number, number];
    readonly evaluate: (a: number, b: number, c: number, d: number, e: number, f: number, g: number, h: number, i: any) => [number, number, number];
    readonly filter: (a: number, b: number, c: number, d: number, e: number, f: number, g: any) => [number, number, number];
    readonly run: (a: number, b: number, c: number, d: number, e: any, f: number, g: number, h: number, i: number, j: number, k: number, l: any) => [number, number, number];
    readonly sort: (a: number, b: number, c: any) => any;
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
