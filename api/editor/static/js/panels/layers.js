// The list of layers, the nearest at the top.

import { ACTIONS, actionButton } from "../actions.js";
import { html, nothing, render, repeat } from "../lit.js";
import { toggle } from "../scene/commands.js";
import { backToFront, clippedTo, kindOf } from "../scene/tree.js";
import { doc, placeOf, state, toggleSelected, update, watch } from "../state.js";
import { inTurn } from "../turns.js";
import { element, icon, iconButton } from "../widgets.js";
import { focusName } from "./properties.js";
import { startReordering } from "./reordering.js";
import { layerThumbnail } from "./thumbnail.js";

const panel = element("layers");
/** The groups whose children are not listed. @type {Set<string>} */
const folded = new Set();

/** @type {(holder: Scene | Layer) => Layer[]} */
const listed = (holder) =>
  backToFront(holder)
    .reverse()
    .flatMap((layer) => [layer, ...(folded.has(layer.id) ? [] : listed(layer))]);

/** @param {string} id */
function fold(id) {
  if (!folded.delete(id)) folded.add(id);
  draw();
}

/** @type {(id: string, event: MouseEvent | KeyboardEvent) => void} */
function choose(id, { shiftKey, ctrlKey, metaKey }) {
  const ids = listed(doc().pose).map((layer) => layer.id);
  const [from, to] = [ids.indexOf(state.selection[0]), ids.indexOf(id)];
  if (ctrlKey || metaKey) toggleSelected(id);
  else if (!shiftKey || from < 0) update({ selection: [id] });
  else update({ selection: from < to ? ids.slice(from, to + 1) : ids.slice(to, from + 1).reverse() });
}

/**
 * After a pointer's click the arrow keys move the layer; after a key's they go on through the list.
 *
 * @type {(id: string, event: MouseEvent) => void}
 */
function click(id, event) {
  choose(id, event);
  if (event.detail) element("stage").focus({ preventScroll: true });
}

/**
 * The list is one stop for Tab, and the arrow keys go through it.
 * @type {(id: string, event: KeyboardEvent) => void}
 */
function step(id, event) {
  const ids = listed(doc().pose).map((layer) => layer.id);
  const next = { ArrowUp: ids.indexOf(id) - 1, ArrowDown: ids.indexOf(id) + 1, Home: 0, End: ids.length - 1 }[
    event.key
  ];
  if (event.key === "Enter" && state.selection.includes(id)) element("stage").focus();
  else if (next === undefined) return;
  else if (next in ids) {
    choose(ids[next], event);
    /** @type {HTMLElement} */ (panel.querySelectorAll(".choose")[next]).focus();
  }
  event.preventDefault();
}

/** @type {(layer: Layer, selected: Set<string>, tabStop: string) => unknown} */
function rowView(layer, selected, tabStop) {
  const { id, visible = true, pickable = true } = layer;
  const [placed, tabindex] = [placeOf(id), id === tabStop ? 0 : -1];
  const picture =
    kindOf(layer) === "adjust" ? icon("sliders-horizontal") : layerThumbnail(layer, placed, doc());
  /**
   * @type {(pressed: boolean, icons: IconName[], verb: string, act: () => unknown, kind?: string) => unknown}
   */
  const flag = (pressed, icons, verb, act, kind = "flag") =>
    iconButton(icons[Number(pressed)], `${verb} ${id}`, act, { kind, pressed, tabindex });
  const flip = (/** @type {"visible" | "pickable"} */ name) => () => inTurn(() => toggle(id, name));
  return html`
    <li class="row ${visible ? "" : "unseen"}" data-layer=${id} .style=${`--level: ${placed.groups.length}`}
      @pointerenter=${() => update({ hovered: id })}
      @pointerleave=${() => update({ hovered: null })}>
      ${layer.layers && flag(folded.has(id), ["chevron-down", "chevron-right"], "Fold", () => fold(id), "fold")}
      <button class="choose" aria-pressed=${selected.has(id)} tabindex=${tabindex}
        @click=${(/** @type {MouseEvent} */ event) => click(id, event)}
        @dblclick=${focusName}
        @keydown=${(/** @type {KeyboardEvent} */ event) => step(id, event)}
        @pointerdown=${(/** @type {PointerEvent} */ event) => startReordering(id, event)}>
        ${clippedTo(layer) ? icon("corner-left-down") : nothing}
        <span class="thumbnail ${kindOf(layer)}">${picture}</span><span class="name">${id}</span>
      </button>
      ${flag(selected.has(id), ["plus", "check"], "Also select", () => toggleSelected(id), "flag also")}
      ${flag(!pickable, ["lock-open", "lock"], "Let clicks through", flip("pickable"))}
      ${flag(!visible, ["eye", "eye-off"], "Hide", flip("visible"))}
    </li>`;
}

function draw() {
  const [rows, selected] = [state.doc ? listed(state.doc.pose) : [], new Set(state.selection)];
  const tabStop = (rows.findLast(({ id }) => selected.has(id)) ?? rows[0])?.id;
  const { forward, backward, group, ungroup, duplicate, remove } = ACTIONS;
  const focused = /** @type {HTMLElement | null} */ (panel.querySelector(":focus"));
  const view = html`
    <header>
      <h2>Layers</h2>
      ${[forward, backward, group, ungroup, duplicate, remove].map((action) => actionButton(action))}
    </header>
    <ul>${repeat(
      rows,
      ({ id }) => id,
      (layer) => rowView(layer, selected, tabStop),
    )}</ul>
    ${rows.length ? nothing : html`<p class="empty">No layers yet.</p>`}`;
  render(view, panel);
  // A row loses the focus when it moves.
  focused?.focus({ preventScroll: true });
}

export function mountLayers() {
  watch(["selection"], () => {
    for (const id of state.selection) for (const group of placeOf(id).groups) folded.delete(group);
  });
  watch(["doc", "selection"], draw);
  let revealed = "";
  watch(["selection"], () => {
    if (state.selection.length === 1 && state.selection[0] !== revealed) {
      panel.querySelector(".choose[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
    }
    [revealed] = state.selection;
  });
}
