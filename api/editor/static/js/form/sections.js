// How the properties panel arranges fields, and what they start as.
// A field that is not named here comes under "More".

import { FLOW_FIELDS, overruled } from "../scene/flow.js";
import { kindOf } from "../scene/tree.js";
import { request, requestJson } from "../service/http.js";
import { state } from "../state.js";
import { asked } from "./asked.js";
import { FILE, schemas } from "./schema.js";

const PLACEMENT = ["x", "y", "anchor", "scale", "rotation", "pin"];
const OPTICS = ["lens", "fog", "camera"];
const BOXED = ["background", "padding"];
const FOOTAGE = ["start", "volume"];
const CONTENT = {
  image: ["image", "fit", "trim", "key", "crop"],
  fill: ["fill", "shape", "stroke"],
  text: [
    ...[
      "text",
      "font",
      "size",
      "weight",
      "color",
      "italic",
      "underline",
      "strike",
      "markup",
      "align",
      "case",
    ],
    ...["line_height", "letter_spacing", "max_lines", "curve", ...BOXED],
  ],
  qr: ["qr", "color", ...BOXED],
  layers: ["layout", ...BOXED],
  adjust: ["adjust"],
};
/** Those of one kind that come under "More". @type {Partial<Record<Kind, string[]>>} */
const RARE = {
  image: ["cutout", "focus", "sampling", "color_space", "render_pass"],
  text: ["valign", "lang", "features", "variations"],
  layers: ["order", ...OPTICS],
};
const COMMON = {
  Data: ["when", "repeat", "bind"],
  Placement: ["x", "y", "width", "height", ...FLOW_FIELDS, "rotation", "scale", "anchor"],
  Pins: ["pin"],
  Appearance: ["opacity", "blend", "clip", "radius", "blur", "depth"],
  Effects: ["shadow", "outline", "adjust", "mask"],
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
  ...FOOTAGE,
  ...[CONTENT, RARE, COMMON].flatMap(Object.values).flat(),
]);
const CANVAS = {
  Canvas: ["width", "height", "background"],
  Layout: ["layout", "padding"],
  Data: ["data", "bind"],
  Depth: OPTICS,
  Motion: ["duration", "fps"],
};

const mediaTypeOf = asked(async (/** @type {string} */ asset) =>
  (await request("HEAD", `/v1/assets/${asset}`)).header("Content-Type"),
);

/** @type {(title: string, session: Session) => boolean} */
export const startsOpen = (title, session) =>
  title === "Data"
    ? Boolean(session.doc.scene.data) || state.tables.has(session)
    : title !== "Limits" && title !== "More";

/**
 * @param {Layer} layer
 * @param {Scene} holder
 * @returns {[title: string, names: string[]][]}
 */
export function sectionsOf(layer, holder) {
  const [kind, names] = [kindOf(layer), Object.keys(schemas.Layer.properties)];
  const idle = [kind, ...overruled(layer, holder), ...(layer.corners ? PLACEMENT : [])];
  if (holder.order !== "listed") idle.push("state");
  const applying = (/** @type {string[]} */ own) => own.filter((name) => !idle.includes(name));
  const media = (layer.image && mediaTypeOf(layer.image)) ?? "";
  const footage = media.startsWith("video/") ? FOOTAGE : [];
  const leftOver = ["font_name", ...FOOTAGE].filter(
    (name) =>
      !footage.includes(name) && (layer[name] != null || (name === "start" && /gif|webp|avif/.test(media))),
  );
  return /** @type {[string, string[]][]} */ ([
    ["Content", [...CONTENT[kind], ...footage]],
    ...Object.entries(COMMON).map(([title, own]) => [title, applying(own)]),
    ["More", [...(RARE[kind] ?? []), ...leftOver, ...applying(names.filter((name) => !ARRANGED.has(name)))]],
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
