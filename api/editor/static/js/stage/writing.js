// Typing on the canvas. The browser sets the letters meanwhile, so that the caret is always where they are;
// the engine draws the rest of the layer, and takes over again at the end.

import { fieldOf } from "../form/binding.js";
import { mistakeOf, unmark } from "../form/mistakes.js";
import { isCommand, isForPage, isTravel, nameOfKey } from "../keys.js";
import { html, nothing, render } from "../lit.js";
import { same } from "../scene/edits.js";
import { flows, paddingOf } from "../scene/flow.js";
import { boxOnto } from "../scene/geometry.js";
import { plainOf, restyled, reworded, sliced, spansOf } from "../scene/spans.js";
import { assign, holderOf, kindOf } from "../scene/tree.js";
import { layerOf, placeOf, session, state, update, watch } from "../state.js";
import { inTurn } from "../turns.js";
import { element, iconButton } from "../widgets.js";
import { toStage } from "./camera.js";
import { edgesOf, familiesOf, rangeIn, selectIn, styleOf } from "./lettering.js";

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
/** Styles that were chosen at a caret, for what is typed there next. @type {{at: number, fields: Fields} | null} */
let chosen = null;

/** The layer that is being typed in. Words that the service refused stay in it, to be mended. @returns {Layer | undefined} */
function layer() {
  const own = state.doc?.layers.get(state.writing?.id ?? "");
  const refused = own && mistakeOf(fieldOf(session(), own.id, "text"))?.text;
  return own && refused ? { ...own, text: reworded(own.text, refused) } : own;
}

/** Starts on the selected layer, if it is a text. */
export function startWriting() {
  const [id, other] = state.selection;
  if (!state.session || id === undefined || other !== undefined || kindOf(layerOf(id)) !== "text") return;
  if (layerOf(id).bind?.text) {
    // Its words are the binding's.
    update({ tab: "properties" });
    const wording = "#properties [data-field=bind] :is(input, textarea)";
    return queueMicrotask(() => /** @type {HTMLElement | null} */ (document.querySelector(wording))?.focus());
  }
  update({ writing: state.session.reference(id), hovered: null });
  [filled, chosen] = [undefined, null];
  draw();
  letters.focus({ preventScroll: true });
  selectIn(letters, [0, letters.textContent?.length ?? 0]);
}

/**
 * Starts in its turn, and keeps what is typed until then from being taken for shortcuts.
 * @param {() => unknown} [prepare]
 */
export async function writeAfter(prepare) {
  let ahead = "";
  /** @param {KeyboardEvent} event */
  function keep(event) {
    const isErasing = event.key === "Backspace" || event.key === "Delete";
    if (!isForPage(event) || isCommand(event) || !(isErasing || event.key.length === 1)) return;
    event.preventDefault();
    ahead = isErasing ? ahead.slice(0, -1) : ahead + event.key;
  }
  addEventListener("keydown", keep, true);
  await inTurn(() => {
    removeEventListener("keydown", keep, true);
    prepare?.();
    startWriting();
    if (ahead) insert(ahead);
  });
}

function stop() {
  if (!state.writing) return;
  state.session?.endRun();
  update({ writing: null });
}

/**
 * @param {(text: Json) => Json} change
 * @param {Point} range What is then selected.
 * @param {{manner?: "typing", fields?: Fields}} how `fields` are the layer's own.
 */
function rewrite(change, range, { manner, fields = {} }) {
  const own = layer();
  if (!own) return;
  const [field, text] = [
    fieldOf(session(), own.id, "text", (target) => assign(target, fields)),
    change(own.text),
  ];
  field.apply(() => text, { source: field, text: plainOf(text), manner });
  if (isComposing) return;
  filled = undefined;
  draw();
  selectIn(letters, range);
}

/** @type {(words: string, caret: number) => void} */
function type(words, caret) {
  /** @param {Json} old */
  function change(old) {
    const [text, start] = [reworded(old, words, caret), caret - (words.length - plainOf(old).length)];
    return start === chosen?.at && start < caret ? restyled(text, [start, caret], chosen.fields) : text;
  }
  rewrite(change, [caret, caret], { manner: "typing" });
  chosen = null;
}

/** Browsers differ in how they would write a line break, or what is pasted. @param {string} words */
function insert(words) {
  const [[start, end], old] = [rangeIn(letters), letters.textContent ?? ""];
  type(old.slice(0, start) + words + old.slice(end), start + words.length);
}

/** @param {number} caret */
const chosenAt = (caret) => (chosen?.at === caret ? chosen.fields : {});

/** @type {(fields: Fields, name: string) => boolean} */
const has = (fields, name) => (name === "weight" ? fields.weight >= LEAST_BOLD : Boolean(fields[name]));

/** Of the selection, or of what would be typed at the caret. @type {(own: Layer, name: string) => boolean} */
function isOn(own, name) {
  const [start, end] = rangeIn(letters);
  if (start < end) return sliced(own.text, start, end).every((span) => has({ ...own, ...span }, name));
  const next = { ...sliced(own.text, 0, Math.max(1, start)).at(-1) };
  assign(next, chosenAt(start));
  return has({ ...own, ...next }, name);
}

/** @param {string} name */
function toggle(name) {
  const own = layer();
  if (!own) return;
  const [wanted, range] = [!isOn(own, name), rangeIn(letters)];
  const [start, end] = range;
  /** @param {Fields} under */
  const over = (under) => ({
    [name]: has(under, name) === wanted ? null : name === "weight" ? (wanted ? BOLD : 400) : wanted,
  });
  if (end - start === plainOf(own.text).length)
    rewrite((text) => restyled(text, range, { [name]: null }), range, { fields: over({}) });
  else if (start < end) rewrite((text) => restyled(text, range, over(own)), range, {});
  else chosen = { at: start, fields: { ...chosenAt(start), ...over(own) } };
  drawBar();
}

/** Words that were refused are no step of the scene's. @param {"undo" | "redo"} way */
function travel(way) {
  const field = fieldOf(session(), layer()?.id ?? null, "text");
  if (mistakeOf(field)) unmark(field);
  else session().travel(way);
}

/** @param {KeyboardEvent} event */
function keydown(event) {
  if (event.isComposing) return;
  const key = nameOfKey(event);
  const style = STYLES.find((one) => one.key === key);
  if (style) toggle(style.name);
  else if (key === "Escape" || key === "Ctrl Enter") element("stage").focus();
  else if (key === "Enter") insert("\n");
  else if (isTravel(event)) travel(key === "Ctrl Z" ? "undo" : "redo");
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

/** A new text lies at its x and y until the engine has placed it. @type {(own: Layer) => Pick<Placed, "width" | "height" | "corners">} */
function boxOf({ id, x = 0, y = 0 }) {
  if (!placeOf(id).isGuess) return placeOf(id);
  const corners = [0, 1, 1, 0].map((right, at) => /** @type {Point} */ ([x + right, y + (at >> 1)]));
  return { width: 1, height: 1, corners };
}

function draw() {
  const [own, { doc }] = [layer(), state];
  frame.hidden = !own;
  if (own && doc) {
    if (!same(filled, own.text) && !isComposing) fill(own);
    const { width, height, corners } = boxOf(own);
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
      ...edgesOf(own, doc),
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
  const own = state.doc?.layers.get(state.writing?.id ?? "");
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
  // Undo may take the layer away.
  watch(["doc"], () => state.writing && !layer() && element("stage").focus());
  watch(["doc", "camera", "writing", "mistakes"], draw);
}
