/* tslint:disable */
/* eslint-disable */

/**
 * Who reads the sentences.
 */
export enum Audience {
    /**
     * A programmer who calls the library.
     */
    Library = 0,
    /**
     * A visitor of the page.
     */
    Page = 1,
}

/**
 * Results with their risks and verdicts.
 */
export class FilteredResults {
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
     * The report's element.
     */
    article: string;
    /**
     * The main metrics, each followed by what it is.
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
     * As `leeway calibrate` prints it.
     */
    report: string;
    /**
     * That element's style sheet.
     */
    style: string;
}

/**
 * Fits a profile on COCO labels and results.
 */
export function calibrate(labels: string, results: string, options: string, audience: Audience, progress: Function): MeasuredProfile;

/**
 * Measures a profile on COCO labels and results.
 */
export function evaluate(labels: string, results: string, profile: string, options: string, audience: Audience, progress: Function): MeasuredProfile;

/**
 * Applies a profile to COCO results.
 */
export function filter(results: string, profile: string, options: string, audience: Audience, progress: Function): FilteredResults;

/**
 * The labels and the results of a made-up detector.
 */
export function sample(): string[];

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly __wbg_filteredresults_free: (a: number, b: number) => void;
    readonly __wbg_get_filteredresults_all: (a: number) => number;
    readonly __wbg_get_filteredresults_kept: (a: number) => number;
    readonly __wbg_get_filteredresults_results: (a: number) => [number, number];
    readonly __wbg_get_filteredresults_warningCodes: (a: number) => [number, number];
    readonly __wbg_get_filteredresults_warnings: (a: number) => [number, number];
    readonly __wbg_get_measuredprofile_article: (a: number) => [number, number];
    readonly __wbg_get_measuredprofile_findings: (a: number) => [number, number];
    readonly __wbg_get_measuredprofile_html: (a: number) => [number, number];
    readonly __wbg_get_measuredprofile_profile: (a: number) => [number, number];
    readonly __wbg_get_measuredprofile_report: (a: number) => [number, number];
    readonly __wbg_get_measuredprofile_style: (a: number) => [number, number];
    readonly __wbg_measuredprofile_free: (a: number, b: number) => void;
    readonly __wbg_set_filteredresults_all: (a: number, b: number) => void;
    readonly __wbg_set_filteredresults_kept: (a: number, b: number) => void;
    readonly __wbg_set_filteredresults_results: (a: number, b: number, c: number) => void;
    readonly __wbg_set_filteredresults_warningCodes: (a: number, b: number, c: number) => void;
    readonly __wbg_set_filteredresults_warnings: (a: number, b: number, c: number) => void;
    readonly __wbg_set_measuredprofile_article: (a: number, b: number, c: number) => void;
    readonly __wbg_set_measuredprofile_findings: (a: number, b: number, c: number) => void;
    readonly __wbg_set_measuredprofile_html: (a: number, b: number, c: number) => void;
    readonly __wbg_set_measuredprofile_profile: (a: number, b: number, c: number) => void;
    readonly __wbg_set_measuredprofile_report: (a: number, b: number, c: number) => void;
    readonly __wbg_set_measuredprofile_style: (a: number, b: number, c: number) => void;
    readonly calibrate: (a: number, b: number, c: number, d: number, e: number, f: number, g: number, h: any) => [number, number, number];
    readonly evaluate: (a: number, b: number, c: number, d: number, e: number, f: number, g: number, h: number, i: number, j: any) => [number, number, number];
    readonly filter: (a: number, b: number, c: number, d: number, e: number, f: number, g: number, h: any) => [number, number, number];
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
