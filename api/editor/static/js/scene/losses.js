// What a rearranged scene no longer has, in words. What moves on the canvas is plain to see, and is not listed.

import { flows } from "./flow.js";
import { distance, tidy, within } from "./geometry.js";
import { atSize } from "./sizes.js";
import { measure, stillOf } from "./stills.js";
import { finder, holdersOf, kindOf, quoted, walk } from "./tree.js";

/** In pixels. A text's box may differ by one each way, while its letters stay. */
const UNSEEN = 1.5;
/** A canvas of other proportions, which stands for all that the scene does not name. */
const PROBE = [1.5, 1.25];

/** The layers with a shape of their own. @param {Doc} doc */
const shapesIn = ({ layers }) =>
  [...layers.values()]
    .filter((layer) => kindOf(layer) !== "adjust" && (!layer.layers || layer.background))
    .map(({ id }) => id);

/** @type {(before: Doc, after: Doc) => string[]} */
const displaced = (before, after) =>
  shapesIn(before).filter((id) => {
    const [was = [], is] = [before, after].map(({ placed }) => placed.get(id)?.corners);
    return is && was.some((corner, at) => distance(corner, is[at]) > UNSEEN);
  });

/** @type {(doc: Doc, id: string) => boolean} */
function isOnCanvas({ placed, width, height }, id) {
  const [x, y] = within(placed.get(id)?.corners ?? Array(4).fill([0, 0]), [0.5, 0.5]);
  return x >= 0 && y >= 0 && x <= width && y <= height;
}

/** What layers had of their own that a row or column now overrules. @type {(old: Scene, scene: Scene, sizes: string[]) => string[]} */
function overruledIn(old, scene, sizes) {
  const places = (/** @type {Fields | undefined} */ fields) =>
    Object.entries(fields ?? {}).some(([path, value]) => value && /^(x|y|pin|corners)\b/.test(path));
  const flowing = new Set(
    holdersOf(scene).flatMap((holder) =>
      holder.layers.filter((layer) => flows(layer, holder)).map(({ id }) => id),
    ),
  );
  const find = finder(old);
  const joined = walk(old.layers).filter(
    (layer) => flowing.has(layer.id) && !flows(layer, find(layer.id).holder),
  );
  return joined.flatMap(({ id, animate }) => [
    ...(places(animate) ? [`“${id}” loses the keyframes of its position.`] : []),
    ...sizes.flatMap((name) => {
      const [was, is] = [old, scene].map((one) => one.sizes[name].overrides?.[id]);
      return [was, was?.animate].some(places) && ![is, is?.animate].some(places)
        ? `“${id}” loses its own position in the size “${name}”.`
        : [];
    }),
  ]);
}

/**
 * @param {Doc} open The scene as it was.
 * @param {Scene} scene As it would be.
 * @param {object} scope
 * @param {string | null} scope.name That of the size on show.
 * @param {Fields} scope.onShow That size.
 * @param {(string | null)[]} scope.others The other sizes that should look as they did. Null is the scene's own.
 * @param {(scene: Scene) => number[]} scope.times The moments to compare.
 * @param {boolean} scope.isProbed Whether layers should go on following the canvas to any size.
 */
export async function lossesOf(open, scene, { name, onShow, others, times, isProbed }) {
  const versions = [open.scene, scene];
  /** @type {(one: string | null, unnamed?: Fields) => Scene[]} */
  const bothAt = (one, unnamed) =>
    versions.map((version) => atSize(version, one ? version.sizes[one] : unnamed));
  /** @type {(both: Scene[], time: number) => Promise<Doc[]>} */
  const measured = (both, time) => Promise.all(both.map((sized) => measure(stillOf(sized, time), open)));

  const losses = overruledIn(open.scene, scene, Object.keys(scene.sizes ?? {}));
  const [before, after] = await measured(bothAt(name, onShow), open.view.time);
  const told = new Set(displaced(before, after));
  const off = [...told].filter((id) => isOnCanvas(before, id) && !isOnCanvas(after, id));
  if (off.length) losses.push(`${quoted(off)} will lie off the canvas.`);

  /** @type {(ids: string[], how: string) => void} */
  function tell(ids, how) {
    const fresh = ids.filter((id) => !told.has(id) && !losses.some((loss) => loss.startsWith(`“${id}”`)));
    for (const id of fresh) told.add(id);
    if (fresh.length) losses.push(`${quoted(fresh)} will ${how}.`);
  }
  for (const [at, one] of [name, ...others].entries()) {
    const both = bothAt(one, at ? {} : onShow);
    const where = !at ? "" : one ? ` in the size “${one}”` : " in the scene's own size";
    for (const time of times(both[0])) {
      const [was, is] = await measured(both, time);
      tell(displaced(was, is), `lie elsewhere${where}${time || !at ? ` at ${tidy(time)} s` : ""}`);
    }
  }
  if (isProbed && !name) {
    const [width, height] = [before.width, before.height].map((side, axis) => Math.round(side * PROBE[axis]));
    const [was, is] = await measured(bothAt(null, { width, height }), open.view.time);
    const following = displaced(before, was);
    tell(
      displaced(was, is).filter((id) => following.includes(id)),
      "no longer follow the canvas to a size that the scene does not name",
    );
  }
  return losses;
}
