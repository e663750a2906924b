// The list of stored scenes.

import { chooseAndAdd } from "../files/add.js";
import { html, nothing, render, repeat } from "../lit.js";
import { create, createSample, leave, pageOf, visit } from "../navigation.js";
import { request, requestJson, scenePath } from "../service/http.js";
import { state, watch } from "../state.js";
import { inTurn, newestOnly } from "../tasks.js";
import { ask, element, iconButton } from "../widgets.js";
import { sceneThumbnail } from "./thumbnail.js";

const PAGE = 30;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @type {SceneSummary[]} */
let scenes = [];
/** @type {string | null} */
let next = null;

/** @param {string | null} [cursor] */
async function load(cursor) {
  const page = await requestJson("GET", "/v1/scenes", { query: { limit: PAGE, cursor } });
  scenes = [...(cursor ? scenes : []), ...page.scenes];
  next = page.next;
  draw();
}

async function createBlank() {
  const content = html`
    <div class="pair">
      <label>Width <input name="width" type="number" min="1" required value="1200"></label>
      <label>Height <input name="height" type="number" min="1" required value="630"></label>
    </div>
    <label>Start with <select name="start">
      <option value="white">A white canvas</option>
      <option value="clear">A transparent canvas</option>
      <option value="sample">The sample, at its own size</option>
    </select></label>`;
  const answer = await ask("New scene", content, { action: "Create" });
  if (!answer) return;
  const { width, height, start } = Object.fromEntries(answer);
  const json = {
    width: Number(width),
    height: Number(height),
    background: start === "white" ? start : undefined,
  };
  await (start === "sample" ? createSample() : create({ json }));
}

/** @param {SceneSummary} scene */
async function discard(scene) {
  const content = html`
    <div class="doomed">
      ${sceneThumbnail(scene)}
      <p>This cannot be undone. Its images stay in the service.</p>
    </div>`;
  if (!(await ask("Delete this scene?", content, { action: "Delete" }))) return;
  await inTurn(async () => {
    await request("DELETE", scenePath(scene.id), { revision: scene.revision });
    if (state.doc?.id === scene.id) leave();
  }).finally(load);
}

/** @param {SceneSummary} scene */
function rowView(scene) {
  const [size, when] = [`${scene.width} × ${scene.height}`, WHEN.format(new Date(scene.updated))];
  /** @param {MouseEvent} event */
  const follow = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    visit(scene.id);
  };
  return html`
    <li class="row">
      <a class="choose" href=${pageOf(scene.id)}
        aria-current=${scene.id === state.doc?.id ? "page" : nothing} @click=${follow}>
        <span class="thumbnail">${sceneThumbnail(scene)}</span>
        <span class="name">${size} <small>${when}</small></span>
      </a>
      ${iconButton("trash-2", `Delete the scene of ${when}`, () => discard(scene), { kind: "flag" })}
    </li>`;
}

function draw() {
  const older = html`<li><button class="quiet more" @click=${() => load(next)}>Older scenes</button></li>`;
  const view = html`
    <header>
      <h2>Scenes</h2>
      ${iconButton("folder-open", "Open a PSD, OpenRaster, zip or JSON file", chooseAndAdd)}
      ${iconButton("plus", "New scene", createBlank)}
    </header>
    <ul>
      ${repeat(scenes, ({ id }) => id, rowView)}
      ${next ? older : nothing}
    </ul>`;
  render(view, element("scenes"));
}

export function mountScenes() {
  const reload = newestOnly(load);
  watch(["doc", "started"], () => {
    const { doc } = state;
    const row = scenes.find(({ id }) => id === doc?.id);
    if (!doc || !row) {
      if (state.started) reload();
    } else if (row.revision !== doc.revision) {
      Object.assign(row, {
        revision: doc.revision,
        width: doc.width,
        height: doc.height,
        updated: new Date().toJSON(),
      });
    }
    draw();
  });
}
