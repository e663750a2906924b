// What the form calls things, where the schema's own name would not do.

/** @type {Record<string, string>} */
const CAPTIONS = {
  id: "Name",
  srgb: "sRGB",
  linear: "Linear",
  msaa: "4 samples",
  rgb: "RGB",
  rect: "Rectangle",
  valign: "Vertical align",
  antialias: "Edges",
  qr: "QR code",
  dpi: "Pixels per inch",
  fps: "Frames a second",
  align_self: "Own alignment",
  cutout: "Cut out the subject",
  key: "Clear a plain colour",
  trim: "Trim the margin",
  strike: "Strike through",
  lang: "Language",
};
const CORNERS = ["Top left", "Top right", "Bottom right", "Bottom left"];

/** The items of a tuple, by its field's name and its length. @type {Record<string, string[]>} */
const PARTS = {
  "crop 4": ["X", "Y", "Width", "Height"],
  "corners 4": CORNERS,
  "depth 4": CORNERS,
  "radius 4": CORNERS,
  "padding 2": ["Vertical", "Horizontal"],
  "padding 4": ["Top", "Right", "Bottom", "Left"],
  "gap 2": ["Rows", "Columns"],
  "range 2": ["Near", "Far"],
  "stops 2": ["Position", "Colour"],
  ...Object.fromEntries(["rgb", "red", "green", "blue"].map((curve) => [`${curve} 2`, ["In", "Out"]])),
};

/** The forms that a value can take, by field and form, or by form alone. @type {Record<string, string>} */
const FORMS = {
  "depth number": "Flat",
  "depth tuple": "By corner",
  "depth object": "From a map",
  "depth choice": "From the photo",
  "font object": "Installed",
  "radius tuple 4": "By corner",
  "shape list": "Polygon",
  "stops tuple": "With position",
  "anchor tuple": "Point",
  "focus tuple": "Point",
  "focus choice": "The subject",
  "focus number": "Depth",
  "padding tuple 2": "Two ways",
  "padding tuple 4": "Each side",
  "gap tuple": "Two ways",
  "cutout object": "By a matte",
  "key object": "In detail",
  "duration number": "Seconds",
  "duration choice": "Automatic",
  number: "Number",
  tuple: "X and Y",
  list: "Several",
  choice: "Named",
  color: "Solid",
  asset: "One file",
  layer: "A layer",
  boolean: "On or off",
  text: "Text",
};

/** @param {string} name */
export const captionOf = (name) =>
  Object.hasOwn(CAPTIONS, name)
    ? CAPTIONS[name]
    : name[0].toUpperCase() + name.slice(1).replace(/[_-]/g, " ");

/** @param {Field} field */
export const idOf = ({ path }) => `field-${path.join("-").replaceAll(" ", "_")}`;

/** @param {Field} field */
export const labelOf = ({ path: [first, ...rest] }) =>
  [captionOf(first), ...rest.map((name) => captionOf(name).toLowerCase())].join(" ");

/** An item of a list goes by the list's name. @param {Field} field */
const nameOf = ({ path }) => path.findLast((name) => !/^\d+$/.test(name));

/** @type {(field: Field, length: number) => string[]} */
export const itemsOf = (field, length) =>
  PARTS[`${nameOf(field)} ${length}`] ??
  (length === 2 ? ["X", "Y"] : Array.from({ length }, (_, at) => `${at + 1}`));

/** @type {(field: Field, shape: string, branch: Json) => string} */
export function formOf(field, shape, { title, prefixItems }) {
  const key = `${nameOf(field)} ${shape}`;
  const isItself = title?.toLowerCase() === nameOf(field);
  return (
    FORMS[`${key} ${prefixItems?.length}`] ??
    FORMS[key] ??
    FORMS[shape] ??
    (isItself || !title
      ? "One"
      : title.replace(/(?<=.)[A-Z]/g, (/** @type {string} */ letter) => ` ${letter.toLowerCase()}`))
  );
}
