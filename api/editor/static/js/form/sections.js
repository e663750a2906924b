// How the properties panel arranges fields, and what they start as.
// A field that is not named here comes under "More".

import { kindOf } from "../scene/tree.js";
import { requestJson } from "../service/http.js";

const PLACEMENT = ["x", "y", "anchor", "scale", "rotation"];
const CONTENT = {
  image: ["image", "fit", "sampling", "focus", "crop"],
  fill: ["fill", "shape"],
  text: ["text", "size", "weight", "color", "align", "valign", "line_height", "letter_spacing", "font"],
  layers: ["order"],
  adjust: ["adjust"],
};
const COMMON = {
  Placement: ["x", "y", "width", "height", "rotation", "scale", "anchor", "flip", "corners"],
  Appearance: ["opacity", "blend", "clip", "radius", "blur", "depth"],
  Effects: ["shadow", "outline", "adjust", "mask", "reflection", "displace"],
};
/** The list edits `layers`, and the panel's head `id`. */
const ARRANGED = new Set(["id", "layers", ...Object.values({ ...CONTENT, ...COMMON }).flat()]);

/**
 * @param {Layer} layer
 * @param {string[]} names Every field in the schema.
 * @returns {[title: string, names: string[]][]}
 */
export function sectionsOf(layer, names) {
  const kind = kindOf(layer);
  const applies = (/** @type {string} */ name) =>
    names.includes(name) && name !== kind && !(layer.corners && PLACEMENT.includes(name));
  const common = Object.entries(COMMON).map(([title, own]) => [title, own.filter(applies)]);
  const more = names.filter((name) => !ARRANGED.has(name));
  return /** @type {[string, string[]][]} */ ([["Content", CONTENT[kind]], ...common, ["More", more]]);
}

const THIRDS = [0, 0.333, 0.667, 1];
const STRAIGHT = [
  [
    [0, 0],
    [255, 255],
  ],
];

/**
 * First values that show what a field does.
 * @type {(box: {width: number, height: number}, fields: Fields) => Field["presets"]}
 */
export const presetsFor = ({ width, height }, { image }) => ({
  shape: [
    [
      [width / 2, 0],
      [width, height],
      [0, height],
    ],
  ],
  async crop() {
    const whole = await requestJson("POST", "/v1/layout", { json: { layers: [{ image }] } });
    return [[0, 0, whole.width, whole.height]];
  },
  warp: [{ points: THIRDS.map((y) => THIRDS.map((x) => [x, y])) }],
  shadow: [{ y: 8, blur: 10, color: "#0006" }],
  outline: [{ width: 4, color: "white" }],
  adjust: [[]],
  brightness: [1.2],
  contrast: [1.2],
  saturation: [0.5],
  hue: [90],
  invert: [1],
  matrix: [[0, 1, 2].map((row) => [0, 1, 2, 3].map((column) => Number(row === column)))],
  ...Object.fromEntries(["rgb", "red", "green", "blue"].map((channel) => [channel, STRAIGHT])),
});
