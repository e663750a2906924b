// Which of the given files a table or a scene means by a name. A browser tells only the end of a file's path.

/**
 * Letter case, the kind of slash and how accents are spelt make no difference.
 *
 * @param {string} path
 */
const keyOf = (path) =>
  path
    .normalize("NFC")
    .toLowerCase()
    .split(/[/\\]/)
    .filter((part) => !/^\.{0,2}$/.test(part))
    .join("/");

/** `a/b/c`, `b/c` and `c`. @param {string} key */
const endsOf = (key) => key.split("/").map((_, at, parts) => parts.slice(at).join("/"));

/**
 * A file goes to the longest name that its path ends with, or else to the names that end with its path.
 * Of a name's files, the last given counts, and then the one in the fewest folders.
 *
 * @template {{path: string, turn?: number}} T
 * @param {Iterable<string>} names
 * @param {T[]} files Those that were given together have the same `turn`.
 * @returns {Map<string, T | null>} Null where it cannot be told which file is meant.
 */
export function match(names, files) {
  const spellings = Map.groupBy(names, keyOf);
  const longer = Map.groupBy(
    [...spellings.keys()].flatMap((key) => endsOf(key).map((end) => ({ key, end }))),
    ({ end }) => end,
  );
  const claims = files.flatMap((file) => {
    const ends = endsOf(keyOf(file.path));
    const own = ends.find((end) => spellings.has(end));
    const keys = own === undefined ? (longer.get(ends[0]) ?? []).map(({ key }) => key) : [own];
    return keys.map((key) => ({ key, file, isShared: keys.length > 1, folders: ends.length }));
  });
  /** @type {(a: (typeof claims)[0], b: (typeof claims)[0]) => number} */
  const better = (a, b) =>
    Number(a.isShared) - Number(b.isShared) ||
    (b.file.turn ?? 0) - (a.file.turn ?? 0) ||
    a.folders - b.folders;
  const found = new Map();
  for (const [key, rivals] of Map.groupBy(claims, ({ key }) => key)) {
    const [best, next] = rivals.sort(better);
    const isClear = !best.isShared && (!next || better(best, next) < 0);
    for (const name of spellings.get(key) ?? []) found.set(name, isClear ? best.file : null);
  }
  return found;
}
