// The selection's outline and handles, and the guides. They are drawn from the preview, ahead of the engine.

import { html, nothing, render, svg } from "../lit.js";
import { bounds, distance, heading, isConvex, minus, plus, times, within } from "../scene/geometry.js";
import { layerOf, placeOf, selectedRoots, state, watch } from "../state.js";
import { element } from "../widgets.js";
import { toStage } from "./camera.js";
import { pulling, stretching, turning } from "./drags.js";

/** As fractions of the box: the corners in the order of `corners`, and then the sides. @type {Point[]} */
// biome-ignore format: one row for each kind
const HANDLES = [
  [0, 0], [1, 0], [1, 1], [0, 1],
  [0.5, 0], [1, 0.5], [0.5, 1], [0, 0.5],
];
const NAMES = ["top-left", "top-right", "bottom-right", "bottom-left", "top", "right", "bottom", "left"];
const CURSORS = ["ew", "nwse", "ns", "nesw"];
const KNOB_DISTANCE = 26;
/** A side shorter than this has no room for a handle of its own. */
const LEAST_SIDE = 44;

/** @param {string} id */
const pulls = (id) => state.pulling || Boolean(layerOf(id).corners);

/**
 * The drag that starts on a handle.
 * @param {string} name
 * @param {Pointer} start
 * @returns {Plan<Pointer>}
 */
export function dragOf(name, start) {
  const [[id], index] = [selectedRoots(), NAMES.indexOf(name)];
  if (id === undefined) return { follow: () => null };
  if (index < 0) return turning(id, start);
  return index < 4 && pulls(id) !== start.command
    ? pulling(id, index, start)
    : stretching(id, HANDLES[index], start);
}

/** @type {(name: string, kind: string, at: Point) => unknown} */
const handleView = (name, kind, [x, y]) => svg`
  <g class="handle ${kind}" data-handle=${name} transform="translate(${x} ${y})">
    <circle class="reach" r="10"></circle><rect x="-4.5" y="-4.5" width="9" height="9"></rect>
  </g>`;

/** @type {(id: string, quad: Quad) => unknown} */
function handlesView(id, quad) {
  const [centre, top] = [within(quad, [0.5, 0.5]), within(quad, [0.5, 0])];
  const knob = plus(top, times(minus(top, centre), KNOB_DISTANCE / distance(top, centre)));
  const handles = HANDLES.map((fractions, index) => {
    if (index >= 4 && distance(quad[index - 4], quad[(index - 3) % 4]) < LEAST_SIDE) return nothing;
    const at = within(quad, fractions);
    const cursor = CURSORS[Math.round(heading(minus(at, centre)) / 45 + 4) % 4];
    return handleView(NAMES[index], index >= 4 ? `side ${cursor}` : pulls(id) ? "pull" : cursor, at);
  });
  return svg`<polyline points="${top} ${knob}"></polyline>${handles}${handleView("turn", "turn", knob)}`;
}

/** @type {(guide: number | null, axis: number) => unknown} */
function guideView(guide, axis) {
  if (guide === null) return nothing;
  const at = Math.round(toStage([guide, guide])[axis]) + 0.5;
  return axis === 0
    ? svg`<line class="guide" x1=${at} x2=${at} y2="100%"></line>`
    : svg`<line class="guide" y1=${at} y2=${at} x2="100%"></line>`;
}

/** @type {(caption: string, quad: Quad) => unknown} */
function captionView(caption, quad) {
  const [least, most] = bounds(quad);
  return svg`
    <foreignObject x=${(least[0] + most[0]) / 2 - 80} y=${most[1] + 12} width="160" height="24">
      ${html`<output>${caption}</output>`}
    </foreignObject>`;
}

export function mountHandles() {
  watch(["doc", "camera", "selection", "preview", "pulling"], () => {
    const { changes = [], guides = [], caption } = state.preview ?? {};
    const moved = new Map(changes.map(({ id, corners }) => [id, corners]));
    const ids = selectedRoots();
    const quads = ids.map((id) => (moved.get(id) ?? placeOf(id).corners).map(toStage));
    const view = svg`
      ${guides.map(guideView)}
      ${quads.map((quad) => svg`<polygon points=${quad.join(" ")}></polygon>`)}
      ${ids.length === 1 && isConvex(quads[0]) ? handlesView(ids[0], quads[0]) : nothing}
      ${caption && quads.length ? captionView(caption, quads[0]) : nothing}`;
    render(view, element("handles"));
  });
}
