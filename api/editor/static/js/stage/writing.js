// Typing on the canvas. The browser sets the letters meanwhile, so that the caret is always where they are;
// the engine draws the rest of the layer, and takes over again at the end.

import { nameOfKey } from "../keys.js";
import { html, nothing, render } from "../lit.js";
import { notify } from "../notices.js";
import { same } from "../scene/edits.js";
import { flows, paddingOf } from "../scene/flow.js";
import { boxOnto } from "../scene/geometry.js";
import { plainOf, restyled, reworded, sliced, spansOf } from "../scene/spans.js";
import { finder, holderOf, kindOf } from "../scene/tree.js";
import { layerOf, placeOf, state, update, watch } from "../state.js";
import { element, iconButton } from "../widgets.js";
import { toStage } from "./camera.js";
import { familiesOf, rangeIn, selectIn, styleOf } from "./lettering.js";

const BOLD = 700;
const LEAST_BOLD = 600;

/** @type {{name: string, icon: IconName, label: string, key?: string}[]} */
const STYLES = [
  { name: "weight", icon: "bold", label: "Bold", key: "Ctrl B" },
  { name: "italic", icon: "italic", label: "Italic", key: "Ctrl I" },
  { name: "underline", icon: "underline", label: "Underline", key: "Ctrl U" },
  { name: "strike", icon: "strikethrough", label: "Strike through" },
];

const [frame, letters] = [element("writing"), element("letters")];
/** What `letters` was last filled from. @type {Json} */
let filled;
let isComposing = false;

/** The layer that is being typed in. */
const layer = () => state.doc?.layers.get(state.writing?.id ?? "");

/** Starts on the selected layer, if it is a text. */
export function startWriting() {
  const [id, other] = state.selection;
  if (!state.session || id === undefined || other !== undefined || kindOf(layerOf(id)) !== "text") return;
  update({ writing: state.session.reference(id), hovered: null });
  filled = undefined;
  draw();
  letters.focus({ preventScroll: true });
  selectIn(letters, [0, plainOf(layerOf(id).text).length]);
}

function stop() {
  if (!state.writing) return;
  state.session?.endRun();
  update({ writing: null });
}

/** @type {(change: (text: Json) => Json, range: Point, run?: string) => void} */
function rewrite(change, range, run) {
  const id = layer()?.id;
  if (id === undefined) return;
  const words = letters.textContent;
  /** The words stay where they were typed, to be mended. @param {import("../service/problem.js").Problem} problem */
  function onRefusal({ message, document }) {
    if (layer()?.id === id) filled = layer()?.text;
    notify({ subject: `“${words}” was not stored.`, text: document.cause ?? message, failed: true });
  }
  state.session?.edit(
    (scene) => {
      const { layer } = finder(scene)(id);
      layer.text = change(layer.text);
    },
    { run, onRefusal },
  );
  if (isComposing) return;
  filled = undefined;
  draw();
  selectIn(letters, range);
}

/** @type {(words: string, caret: number) => void} */
const type = (words, caret) => rewrite((text) => reworded(text, words, caret), [caret, caret], "writing");

/** Browsers differ in how they would write a line break, or what is pasted. @param {string} words */
function insert(words) {
  const [[start, end], old] = [rangeIn(letters), letters.textContent ?? ""];
  type(old.slice(0, start) + words + old.slice(end), start + words.length);
}

/** The selection, or all of the text. @returns {Point} */
function styledRange() {
  const [start, end] = rangeIn(letters);
  return start < end ? [start, end] : [0, Infinity];
}

/** @type {(fields: Fields, name: string) => boolean} */
const has = (fields, name) => (name === "weight" ? fields.weight >= LEAST_BOLD : Boolean(fields[name]));

/** @type {(own: Layer, name: string) => boolean} */
function isOn(own, name) {
  const spans = sliced(own.text, ...styledRange());
  return spans.length > 0 && spans.every((span) => has({ ...own, ...span }, name));
}

/** @param {string} name */
function toggle(name) {
  const own = layer();
  if (!own) return;
  const [wanted, range] = [!isOn(own, name), styledRange()];
  const value = has(own, name) === wanted ? null : name === "weight" ? (wanted ? BOLD : 400) : wanted;
  rewrite((text) => restyled(text, range, { [name]: value }), rangeIn(letters));
}

/** @param {KeyboardEvent} event */
function keydown(event) {
  if (event.isComposing) return;
  const key = nameOfKey(event);
  const style = STYLES.find((one) => one.key === key);
  if (style) toggle(style.name);
  else if (key === "Escape" || key === "Ctrl Enter") element("stage").focus();
  else if (key === "Enter") insert("\n");
  else if (/^Ctrl (Shift )?[ZY]$/.test(key)) state.session?.travel(key === "Ctrl Z" ? "undo" : "redo");
  else return;
  event.preventDefault();
}

function drawBar() {
  const own = layer();
  const buttons = STYLES.map(
    ({ name, icon, label, key }) =>
      own && iconButton(icon, label, () => toggle(name), { pressed: isOn(own, name), hint: key }),
  );
  render(
    own
      ? html`${buttons}${iconButton("check", "Done", () => element("stage").focus(), { hint: "Escape" })}`
      : nothing,
    element("styles"),
  );
  element("styles").hidden = !own;
}

/** @param {Layer} own */
function fill(own) {
  const range = document.activeElement === letters ? rangeIn(letters) : null;
  const spans = spansOf(own.text).map((span) => {
    const node = Object.assign(document.createElement("span"), { textContent: span.text });
    Object.assign(node.style, styleOf({ ...own, background: null, ...span }));
    return node;
  });
  // Without the break, a last line that is empty would have no place for the caret.
  letters.replaceChildren(...spans, document.createElement("br"));
  filled = own.text;
  if (range) selectIn(letters, range);
}

function draw() {
  const [own, { doc }] = [layer(), state];
  frame.hidden = !own;
  if (own && doc) {
    if (!same(filled, own.text) && !isComposing) fill(own);
    const { width, height, corners } = placeOf(own.id);
    const wraps = own.width || own.max_width || own.pin || flows(own, holderOf(doc, own.id));
    const [[left, right], [top, bottom]] = [paddingOf(own, 0), paddingOf(own, 1)];
    const [a, b, c, d, e, f, g, h, i] = boxOnto([width, height], corners.map(toStage));
    Object.assign(frame.style, {
      width: `${width}px`,
      height: `${height}px`,
      padding: `${top}px ${right}px ${bottom}px ${left}px`,
      transform: `matrix3d(${[a, d, 0, g, b, e, 0, h, 0, 0, 1, 0, c, f, 0, i]})`,
      alignContent: { middle: "center", bottom: "end" }[String(own.valign)] ?? "start",
    });
    Object.assign(letters.style, styleOf({ ...own, background: null, underline: false, strike: false }), {
      fontFamily: familiesOf(own),
      lineHeight: own.line_height ?? 1.2,
      textAlign: own.align ?? "start",
      whiteSpace: wraps ? "pre-wrap" : "pre",
    });
    // As the engine does, it shrinks to fit a height that is given.
    for (let shrink = 1; shrink > 0.1; shrink *= 0.96) {
      letters.style.setProperty("--shrink", String(shrink));
      if (!own.height || letters.offsetHeight <= height - top - bottom + 1) break;
    }
  }
  drawBar();
}

/** Leaves the letters out of the engine's picture. @returns {Change[]} */
export function unwritten() {
  const own = layer();
  if (!own) return [];
  const text = spansOf(own.text).map((span) => ({
    ...span,
    color: "transparent",
    background: "transparent",
  }));
  return [{ id: own.id, fields: { text } }];
}

export function mountWriting() {
  letters.addEventListener("keydown", keydown);
  letters.addEventListener("beforeinput", (event) => {
    if (!/^insert(Paragraph|LineBreak)$/.test(event.inputType)) return;
    event.preventDefault();
    insert("\n");
  });
  letters.addEventListener("paste", (event) => {
    event.preventDefault();
    insert(event.clipboardData?.getData("text/plain").replace(/\r\n?/g, "\n") ?? "");
  });
  const read = () => type(letters.textContent ?? "", rangeIn(letters)[1]);
  letters.addEventListener("input", read);
  letters.addEventListener("compositionstart", () => {
    isComposing = true;
  });
  letters.addEventListener("compositionend", () => {
    isComposing = false;
    read();
  });
  // Going to another window is no end.
  letters.addEventListener("blur", () => document.activeElement === letters || stop());
  element("styles").addEventListener("mousedown", (event) => event.preventDefault());
  document.addEventListener("selectionchange", drawBar);
  watch(["session"], stop);
  watch(["doc", "camera", "writing"], draw);
}
