// Files as a person gives them: dropped or chosen, loose or in folders.

/** @typedef {{path: string, file: File}} Given */

const CLUTTER = /(^|\/)(\.[^/]*|thumbs\.db|desktop\.ini)(\/|$)/i;
const LONGEST_NAME = 200;

/** @param {Given} given */
export const isInFolder = ({ path }) => path.includes("/");

/** @param {File} file */
export const stemOf = ({ name }) => name.replace(/(?<=.)\.\w{1,5}$/, "").slice(0, LONGEST_NAME);

/** @type {(files: Iterable<File>) => Given[]} */
export const givenAs = (files) =>
  [...files]
    .map((file) => ({ path: file.webkitRelativePath || file.name, file }))
    .filter((given) => !isInFolder(given) || !CLUTTER.test(given.path));

/** Call it during the drop's event, after which the browser withholds them. @param {DataTransfer} transfer */
export async function dropped({ items }) {
  const found = [...items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry) : givenAs(file ? [file] : []);
  });
  return (await Promise.all(found)).flat();
}

/** @type {(entry: FileSystemEntry) => Promise<Given[]>} */
async function filesIn(entry) {
  if (entry.isFile) {
    /** @type {File} */
    const file = await new Promise((...ends) => /** @type {FileSystemFileEntry} */ (entry).file(...ends));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((...ends) => reader.readEntries(...ends));
    if (!some.length) return found.flat();
    found.push(...(await Promise.all(some.filter(({ name }) => !CLUTTER.test(name)).map(filesIn))));
  }
}
