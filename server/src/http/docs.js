// Starts Swagger UI on the API's document.

/** Of a longer answer only this much is shown, since a scene or a profile would stall the tab. */
const SHOWN_CHARACTERS = 20_000;
const RAW_BODY = "application/octet-stream";

/**
 * Shows the start of a long answer, with a link that saves all of it.
 * @param {unknown} Original
 * @param {{React: any}} system
 * @returns {(props: {content?: unknown, url: string}) => unknown}
 */
function longAnswers(Original, { React }) {
  const element = React.createElement;
  return (props) => {
    const { content, url } = props;
    const isLong = typeof content === "string" && content.length > SHOWN_CHARACTERS;
    const href = React.useMemo(() => (isLong ? URL.createObjectURL(new Blob([content])) : ""), [content]);
    React.useEffect(() => () => URL.revokeObjectURL(href), [href]);
    if (!isLong) return element(Original, props);
    const route = new URL(url).pathname.split("/").at(-1);
    const download = content.startsWith("#") ? `${route}.txt` : `${route}.json`;
    return element(
      "div",
      { className: "long-answer" },
      element("h5", null, "Response body"),
      element("p", null, `This is the start of ${Math.ceil(content.length / 1000)} KB. `, element("a", { href, download }, "Download it all")),
      element("pre", { className: "microlight", tabIndex: 0 }, `${content.slice(0, SHOWN_CHARACTERS / 5)}…`),
    );
  };
}

/**
 * Swagger UI copies a parsed answer into structures of its own, value by value, and then shows only the text.
 * @param {Record<string, unknown>} response
 * @returns {Record<string, unknown>}
 */
function textAlone(response) {
  return Object.assign(response, { body: undefined, obj: undefined });
}

/** @returns {Promise<void>} */
async function start() {
  const spec = await (await fetch("openapi.json")).json();
  // Swagger UI opens on a body's first type. A raw body holds one file, where the form takes each that a route may need.
  for (const { post } of Object.values(spec.paths)) {
    const types = post?.requestBody.content ?? {};
    const raw = types[RAW_BODY];
    if (raw && delete types[RAW_BODY]) types[RAW_BODY] = raw;
  }
  spec.servers = [{ url: new URL(".", location.href).href.replace(/\/$/, "") }];
  Reflect.get(window, "SwaggerUIBundle")({
    spec,
    dom_id: "#api",
    validatorUrl: null,
    responseInterceptor: textAlone,
    plugins: [() => ({ wrapComponents: { responseBody: longAnswers } })],
  });
}

start();
