// Bytes as text, for the page, its workers and the library.

/** @type {Record<string, string | undefined>} */
const BYTE_ORDER_MARKS = { "255,254": "utf-16le", "254,255": "utf-16be" };

/**
 * An error that says what is wrong with an input, as those of the wasm modules do.
 * @param {string} code
 * @param {string} message
 * @returns {Error & {code: string}}
 */
export function refusal(code, message) {
  return Object.assign(new Error(message), { code });
}

/**
 * The encoding that XML declares. A declaration that can be read as ASCII isn't in UTF-16, whatever it says.
 * @param {Uint8Array} bytes
 * @returns {string | undefined}
 */
function declared(bytes) {
  const label = String.fromCharCode(...bytes.subarray(0, 100)).match(/^\s*<\?xml[^>]*encoding=["']([^"']+)/)?.[1];
  try {
    // Python writes its own name for ISO-8859-1.
    const { encoding } = new TextDecoder(label?.replace(/^latin-1$/i, "latin1"));
    return encoding.startsWith("utf-16") ? undefined : encoding;
  } catch {
    return undefined;
  }
}

/**
 * Decodes by the byte-order mark, or else XML's declaration, or else as UTF-8. Throws at anything else, since a replacement character would make
 * different names the same.
 * @param {Uint8Array} bytes
 * @param {string} name What the error calls the file.
 * @returns {string}
 */
export function decode(bytes, name) {
  const encoding = BYTE_ORDER_MARKS[bytes.subarray(0, 2).join()] ?? declared(bytes) ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (why) {
    if (!(why instanceof TypeError)) throw why;
    const line = new TextDecoder(encoding).decode(bytes).split("\uFFFD", 1)[0].split("\n").length;
    throw refusal("bad_encoding", `${name}: line ${line} is not valid ${encoding.toUpperCase()}; save the file as UTF-8`);
  }
}
