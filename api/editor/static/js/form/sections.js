// How the properties panel arranges fields, and what they start as.
// A field that is not named here comes under "More".

import { FLOW_FIELDS, overruled } from "../scene/flow.js";
import { kindOf } from "../scene/tree.js";
import { requestJson } from "../service/http.js";
import { FILE, schemas } from "./schema.js";

const PLACEMENT = ["x", "y", "anchor", "scale", "rotation", "pin"];
const OPTICS = ["lens", "fog", "camera"];
const BOXED = ["background", "padding"];
const CONTENT = {
  image: ["image", "fit", "sampling", "trim", "cutout", "key", "focus", "crop"],
  fill: ["fill", "shape", "stroke"],
  text: [
    ...["text", "size", "weight", "color", "italic", "underline", "strike", "markup", "align", "valign"],
    ...["line_height", "letter_spacing", "max_lines", "case", "curve", "font", ...BOXED, "lang"],
    ...["features", "variations"],
  ],
  qr: ["qr", "color", ...BOXED],
  layers: ["layout", ...BOXED, "order", ...OPTICS],
  adjust: ["adjust"],
};
const COMMON = {
  Placement: ["x", "y", "width", "height", ...FLOW_FIELDS, "rotation", "scale", "anchor", "flip", "corners"],
  Pins: ["pin"],
  Appearance: ["opacity", "blend", "clip", "printed_on", "radius", "blur", "depth"],
  Effects: [
    ...["shadow", "outline", "styles", "adjust", "mask", "reflection"],
    ...["displace", "motion_blur", "noise"],
  ],
  Limits: ["min_width", "max_width", "min_height", "max_height"],
};
/**
 * The panel's head edits `id`, the list `layers` and the timeline `animate`. A `raster` is another program's
 * work, and `kept_fonts` and `kept_estimates` are the service's.
 */
const UNLISTED = ["id", "layers", "animate", "raster", "kept_fonts", "kept_estimates"];
const ARRANGED = new Set([
  ...UNLISTED,
  "font_name",
  ...Object.values(CONTENT).flat(),
  ...Object.values(COMMON).flat(),
]);
const CANVAS = {
  Canvas: ["width", "height", "background"],
  Layout: ["layout", "padding"],
  Depth: OPTICS,
  Motion: ["duration", "fps"],
};

/** These sections start closed. */
export const SELDOM = new Set(["Limits", "More"]);

/**
 * @param {Layer} layer
 * @param {Scene} holder
 * @returns {[title: string, names: string[]][]}
 */
export function sectionsOf(layer, holder) {
  const [kind, names] = [kindOf(layer), Object.keys(schemas.Layer.properties)];
  const idle = [kind, ...overruled(layer, holder), ...(layer.corners ? PLACEMENT : [])];
  const common = Object.entries(COMMON).map(([title, own]) => [
    title,
    own.filter((name) => !idle.includes(name)),
  ]);
  const more = names.filter((name) => !ARRANGED.has(name) && (name !== "state" || holder.order === "listed"));
  if (layer.font_name) more.push("font_name");
  return /** @type {[string, string[]][]} */ ([
    ["Content", CONTENT[kind].filter((name) => names.includes(name))],
    ...common,
    ["More", more],
  ]);
}

/** @returns {[title: string, names: string[]][]} */
export function canvasSections() {
  const arranged = [...UNLISTED, ...Object.values(CANVAS).flat()];
  const more = Object.keys(schemas.Scene.properties).filter((name) => !arranged.includes(name));
  return [...Object.entries(CANVAS), ["More", more]];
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
export const presetsFor = ({ width, height }, { image, depth, layers }) => ({
  shape: [
    [
      [width / 2, 0],
      [width, height],
      [0, height],
    ],
    { star: 5 },
  ],
  async crop() {
    const whole = await requestJson("POST", "/v1/layout", { json: { layers: [{ image }] } });
    return [[0, 0, whole.width, whole.height]];
  },
  range: [depth?.white === "near" ? [1, 0] : [0, 1]],
  focus: [layers?.[0]?.id],
  columns: [[]],
  rows: [[]],
  duration: [3],
  lens: [{ blur: Math.ceil(Math.max(width, height) / 50) }],
  fog: [{ color: "#dfe6f2", start: 0.4 }],
  depth: [{ map: FILE, white: "near" }],
  warp: [{ points: THIRDS.map((y) => THIRDS.map((x) => [x, y])) }],
  shadow: [{ y: 8, blur: 10, color: "#0006" }],
  stroke: [{ width: 4 }],
  star: [5],
  outline: [{ width: 4, color: "white" }],
  motion_blur: [{ length: 20 }],
  noise: [{ amount: 0.04 }],
  brightness: [1.2],
  contrast: [1.2],
  saturation: [0.5],
  hue: [90],
  invert: [1],
  sharpen: [1],
  matrix: [[0, 1, 2].map((row) => [0, 1, 2, 3].map((column) => Number(row === column)))],
  ...Object.fromEntries(
    ["rgb", "red", "green", "blue", "contour", "gloss"].map((curve) => [curve, STRAIGHT]),
  ),
});
