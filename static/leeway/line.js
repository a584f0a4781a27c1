// The page's end of the line to a worker.

/** @typedef {(what: string, done: number, all: number) => void} OnProgress */
/** @typedef {{progress: Parameters<OnProgress>} | {answer: unknown} | {refusal: string} | {fault: string}} Reply */

const STOPPED = "The work stopped. The connection may have failed, or a file may be too large for a browser.";

/** @type {Record<string, string>} */
const STARTERS = {};

/**
 * A page may only start a worker from its own origin, so another's script is imported by a blob.
 * @param {string} script
 * @returns {string}
 */
function starter(script) {
  const { href, origin } = new URL(script, import.meta.url);
  if (origin === self.origin) return href;
  return (STARTERS[href] ??= URL.createObjectURL(new Blob([`import ${JSON.stringify(href)};`], { type: "text/javascript" })));
}

/** A worker that starts with its first job, and again after it has been closed. */
export class Line {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Set<(why: string) => void>} */
  #waiting = new Set();
  #script;

  /** @param {string} script */
  constructor(script) {
    this.#script = script;
  }

  /**
   * Has the worker do a job. It rejects with a sentence. An abort while the job runs closes the line.
   * @param {string} job
   * @param {unknown[]} args
   * @param {AbortSignal} signal
   * @param {OnProgress} onProgress
   * @returns {Promise<unknown>}
   */
  async ask(job, args, signal, onProgress) {
    signal.throwIfAborted();
    const { port1, port2 } = new MessageChannel();
    const cancel = () => this.close("Cancelled.");
    /** @type {(why: string) => void} */
    let fail = () => {};
    try {
      return await new Promise((resolve, reject) => {
        this.#waiting.add((fail = reject));
        signal.addEventListener("abort", cancel);
        port1.onmessage = (/** @type {MessageEvent<Reply>} */ { data }) => {
          if ("progress" in data) onProgress(...data.progress);
          else if ("answer" in data) resolve(data.answer);
          else if ("refusal" in data) reject(data.refusal);
          else this.#fail(`Leeway's worker stopped: ${data.fault}`, STOPPED);
        };
        (this.#worker ??= this.#start()).postMessage([job, args], [port2]);
      });
    } finally {
      this.#waiting.delete(fail);
      signal.removeEventListener("abort", cancel);
      port1.close();
    }
  }

  /** @returns {Worker} */
  #start() {
    const worker = new Worker(starter(this.#script), { type: "module" });
    const advice = `Leeway's worker didn't start. This page's security policy needs worker-src blob: ${new URL(import.meta.url).origin}`;
    worker.onerror = () => this.#fail(advice, "The work didn't start. Check your connection, and try again.");
    return worker;
  }

  /**
   * @param {string} advice For the page's developer.
   * @param {string} why For its visitor.
   * @returns {void}
   */
  #fail(advice, why) {
    console.warn(advice);
    this.close(why);
  }

  /**
   * Ends the worker, and fails its jobs.
   * @param {string} why
   * @returns {void}
   */
  close(why) {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#waiting.forEach((fail) => fail(why));
  }
}
