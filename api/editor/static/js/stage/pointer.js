// Turns the stage's mouse, pen and touch events into gestures.

import { isForPage, isInField } from "../keys.js";
import { between, distance, minus } from "../scene/geometry.js";
import { gesture } from "../scene/gesture.js";
import { state } from "../state.js";
import { inTurn } from "../turns.js";
import { element } from "../widgets.js";
import { hold, stagePoint, toCanvas, zoomBy } from "./camera.js";
import { moving, panning } from "./drags.js";
import { dragOf, isOnSmallSelection } from "./handles.js";
import { hoverAt, seenAt } from "./hover.js";
import { focusing, pressing } from "./select.js";
import { startWriting } from "./writing.js";

/** A press that strays less than this is a click. */
const SLACK = { mouse: 3, touch: 8 };
const DOUBLE_MS = 500;
const PIXELS_TO_DOUBLE = 150;

const stage = element("stage");
/** Where each pressed pointer is. @type {Map<number, Point>} */
const pressed = new Map();
/** @type {{move(pointer: Pointer): unknown, finish?(): void, cancel?(): void} | null} */
let drag = null;
/** @type {{at: Point, time: number} | null} */
let lastClick = null;

/** @type {(event: MouseEvent) => Pointer} */
const pointerOf = (event) => ({
  at: stagePoint(event),
  shift: event.shiftKey,
  alt: event.altKey,
  command: event.ctrlKey || event.metaKey,
});

/** @param {PointerEvent} event */
function editing(event) {
  const [start, byFinger] = [pointerOf(event), event.pointerType === "touch"];
  const handle = /** @type {Element} */ (event.target).closest("[data-handle]")?.getAttribute("data-handle");
  // The id map is what the outline was drawn from, and holds for as long as the scene stays as it is.
  const [seen, scene] = [byFinger ? undefined : seenAt(start.at), state.doc?.scene];
  const edit = gesture(() => {
    if (state.focusing) return focusing(start);
    if (byFinger && isOnSmallSelection(start.at)) return moving(start);
    return handle
      ? dragOf(handle, start)
      : pressing(start, byFinger, scene === state.doc?.scene ? seen : undefined);
  });
  let slack = byFinger ? SLACK.touch : SLACK.mouse;
  return {
    ...edit,
    /** @param {Pointer} pointer */
    move(pointer) {
      if (distance(pointer.at, start.at) < slack) return;
      slack = 0;
      edit.move(pointer);
    },
  };
}

function pinching() {
  const fingers = () => {
    const [one, other] = pressed.values();
    return { middle: between(one, other, 0.5), spread: Math.max(1, distance(one, other)) };
  };
  const [start, { zoom }] = [fingers(), state.camera];
  const held = toCanvas(start.middle);
  return { move: () => hold(held, fingers().middle, (zoom * fingers().spread) / start.spread) };
}

/** @param {PointerEvent} event */
function press(event) {
  if (event.button > 1 || isInField(event)) return;
  // A field that is being edited commits on losing the focus, and so takes its turn first.
  stage.focus({ preventScroll: true });
  stage.setPointerCapture(event.pointerId);
  pressed.set(event.pointerId, stagePoint(event));
  hoverAt(null);
  drag?.cancel?.();
  if (pressed.size > 1) drag = pinching();
  else if (event.button === 1 || stage.classList.contains("panning"))
    drag = { move: panning(pointerOf(event)).follow };
  else drag = editing(event);
}

/** @param {PointerEvent} event */
function move(event) {
  if (!pressed.has(event.pointerId))
    return hoverAt(event.target === stage && !pressed.size ? pointerOf(event) : null);
  pressed.set(event.pointerId, stagePoint(event));
  drag?.move(pointerOf(event));
}

/** @param {PointerEvent} event */
function release(event) {
  if (!pressed.delete(event.pointerId)) return;
  if (event.type === "pointerup") drag?.finish?.();
  else drag?.cancel?.();
  drag = null;
}

/**
 * A second click in the same place starts typing. Not every phone sends `dblclick` for it.
 * @param {MouseEvent} event
 */
function click(event) {
  const [at, last] = [stagePoint(event), lastClick];
  lastClick = { at, time: event.timeStamp };
  const isSecond = last && event.timeStamp - last.time < DOUBLE_MS && distance(at, last.at) < SLACK.touch;
  if (isSecond && !isInField(event) && !state.focusing) inTurn(startWriting);
}

/** Browsers send a pinch on a touchpad as the wheel with Ctrl. @param {WheelEvent} event */
function wheel(event) {
  event.preventDefault();
  const { at, command } = pointerOf(event);
  if (command) zoomBy(2 ** (-Math.max(-40, Math.min(40, event.deltaY)) / PIXELS_TO_DOUBLE), at);
  else hold(toCanvas(at), minus(at, [event.deltaX, event.deltaY]));
}

/** Whether there was a drag to call off. */
export function cancelDrag() {
  drag?.cancel?.();
  return drag !== null;
}

export function mountPointer() {
  stage.addEventListener("pointerdown", press);
  stage.addEventListener("pointermove", move);
  stage.addEventListener("pointerup", release);
  stage.addEventListener("lostpointercapture", release);
  stage.addEventListener("click", click);
  stage.addEventListener("pointerleave", () => hoverAt(null));
  stage.addEventListener("wheel", wheel, { passive: false });
  addEventListener("keydown", (event) => {
    if (event.key !== " " || !isForPage(event)) return;
    stage.classList.add("panning");
    // Over the stage, Space is for panning, and does not press the last button again.
    if (stage.matches(":hover")) stage.focus({ preventScroll: true });
  });
  addEventListener("keyup", ({ key }) => key === " " && stage.classList.remove("panning"));
  addEventListener("blur", () => stage.classList.remove("panning"));
}
