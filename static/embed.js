// The demo in a frame, with its attributes in the query. `api` isn't among them: a link could then send a visitor's
// photos, or this origin's own files, to any server.

import "./leeway/leeway.js";

const query = new URLSearchParams(location.search);
const demo = document.createElement("leeway-demo");
for (const name of Reflect.get(demo.constructor, "observedAttributes")) {
  const value = query.get(name);
  if (value !== null && name !== "api") demo.setAttribute(name, value);
}
document.documentElement.dataset.theme = query.get("theme") ?? "auto";
document.querySelector("main")?.append(demo);
