// Plans and calibrates off the main thread. A message is a job as JSON text and then its files; replies are JSON text.

import { ready } from "./load.js";
import { work } from "./pkg/leeway_web.js";

addEventListener("message", (/** @type {MessageEvent<[string, ...(File | undefined)[]]>} */ event) => {
  const [job, ...files] = event.data;
  ready
    .then(() => {
      const [labels, results, profile] = files.map((file) => file && new FileReaderSync().readAsText(file));
      work(job, labels, results, profile, (/** @type {string} */ reply) => postMessage(reply));
    })
    .catch(reportError);
});
