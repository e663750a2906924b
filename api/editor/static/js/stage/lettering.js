// A layer's text as the browser sets it: its styles as CSS, its fonts, and a selection as two offsets.

import { inPixels } from "../scene/shares.js";
import { request } from "../service/http.js";
import { Problem } from "../service/problem.js";

/** @type {Set<string>} */
const asked = new Set();

/** A font that the browser cannot read is passed over, as any missing one is. @param {string} asset */
function familyOf(asset) {
  const family = asset.replace(":", "-");
  if (!asked.has(asset)) {
    asked.add(asset);
    request("GET", `/v1/assets/${asset}`)
      .then(({ body }) => document.fonts.add(new FontFace(family, body)))
      .catch((error) => Problem.caught(error) && asked.delete(asset));
  }
  return family;
}

/** A family is shown from the file that the layer keeps of it, or else from the browser's own. @param {Fields} fields */
export function familiesOf({ font, font_name, kept_fonts }) {
  /** @type {(wanted: Json) => string[]} */
  function named(wanted) {
    if (typeof wanted === "string") return [familyOf(wanted)];
    const kept = kept_fonts?.find((/** @type {Fields} */ { family }) => family === wanted.family);
    return [...(kept ? [familyOf(kept.file)] : []), JSON.stringify(wanted.family)];
  }
  const listed = [font ?? (font_name ? { family: font_name } : [])].flat();
  return [...listed.flatMap(named), "Inter", "sans-serif"].join();
}

/** A gradient is shown as its first colour. @param {Json} paint */
const colourOf = (paint) => (paint?.stops ? [paint.stops[0]].flat().at(-1) : paint);

/** @param {Fields} fields Those of a layer, with a span's over them. */
export const styleOf = ({
  size,
  weight,
  italic,
  underline,
  strike,
  color,
  background,
  letter_spacing,
  case: letters,
  ...fonts
}) => ({
  fontFamily: familiesOf(fonts),
  fontSize: `calc(${size ?? 32}px * var(--shrink))`,
  textTransform: letters?.replace(/er$/, "ercase") ?? "none",
  fontWeight: weight ?? 400,
  fontStyle: italic ? "italic" : "normal",
  letterSpacing: `calc(${letter_spacing ?? 0}px * var(--shrink))`,
  textDecoration: `${underline ? "underline" : ""} ${strike ? "line-through" : ""}`.trim(),
  color: colourOf(color) ?? "black",
  backgroundColor: colourOf(background) ?? "transparent",
});

/**
 * Outlines and shadows follow the letters, so the engine's go with them, unless they follow a background.
 * @type {(layer: Layer, canvas: Doc) => Fields}
 */
export function edgesOf({ background, outline, shadow, styles = [] }, canvas) {
  const styled = (/** @type {string} */ kind) =>
    styles.flatMap((/** @type {Fields} */ style) => style[kind] ?? []);
  const [[line], shadows] = inPixels(
    background ? [[], []] : [[outline ?? styled("stroke")].flat(), [shadow ?? styled("drop_shadow")].flat()],
    canvas,
  );
  // Half of a CSS stroke lies inside the letter, where the letter is painted over it.
  const isOutside = (line?.position ?? "outside") === "outside";
  /** @param {Fields} cast */
  const filterOf = ({ x = 0, y = 0, size = 0, blur = size / 2, color = "black" }) =>
    `drop-shadow(${x}px ${y}px ${blur}px ${color})`;
  return {
    webkitTextStroke: line ? `${line.width * (isOutside ? 2 : 1)}px ${colourOf(line.color) ?? "black"}` : "",
    paintOrder: isOutside ? "stroke" : "normal",
    filter: shadows.map(filterOf).join(" "),
  };
}

/** @type {(root: HTMLElement) => Point} */
export function rangeIn(root) {
  const selection = getSelection();
  if (!selection?.rangeCount || !root.contains(selection.anchorNode)) return [0, 0];
  const selected = selection.getRangeAt(0);
  const before = new Range();
  before.setStart(root, 0);
  before.setEnd(selected.startContainer, selected.startOffset);
  return [String(before).length, String(before).length + String(selected).length];
}

/** @type {(root: HTMLElement, range: Point) => void} */
export function selectIn(root, [start, end]) {
  /** @type {(offset: number) => [Node, number]} */
  function place(offset) {
    for (const { firstChild: text } of root.children) {
      if (!(text instanceof Text)) continue;
      if (offset <= text.length) return [text, offset];
      offset -= text.length;
    }
    return [root, Math.max(0, root.childNodes.length - 1)];
  }
  getSelection()?.setBaseAndExtent(...place(start), ...place(end));
}
