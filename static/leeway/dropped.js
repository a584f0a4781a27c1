// The files of a drop, with those in its folders.

/** @type {WeakMap<File, string>} */
const PATHS = new WeakMap();

/**
 * A file's path from the folder that was dropped or chosen, or else its name.
 * @param {File} file
 * @returns {string}
 */
export function pathOf(file) {
  return PATHS.get(file) ?? (file.webkitRelativePath || file.name);
}

/**
 * Call it while the event is being handled, since the browser then empties the transfer.
 * @param {DataTransfer} transfer
 * @returns {Promise<File[]>}
 */
export async function filesOf(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const files = items.map(async (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    // A folder that can't be listed stands as one file, whose reader says that it can't be read.
    return (entry?.isDirectory && (await within(entry).catch(() => undefined))) || (file ? [file] : []);
  });
  return (await Promise.all(files)).flat();
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<File[]>} The files at any depth, but for hidden ones.
 */
async function within(entry) {
  if (entry.isFile) {
    /** @type {File} */
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    PATHS.set(file, entry.fullPath.slice(1));
    return [file];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {File[][]} */
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (some.length === 0) return found.flat();
    found.push(...(await Promise.all(some.filter(({ name }) => !name.startsWith(".")).map(within))));
  }
}
