// The list of stored scenes.

import { chooseAndAdd } from "../files/add.js";
import { html, nothing, render, repeat } from "../lit.js";
import { create, createSample, leave, pageOf, visit } from "../navigation.js";
import { sessionOf, settle } from "../scene/sessions.js";
import { persist, request, requestJson, scenePath } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { state, watch } from "../state.js";
import { newestOnly } from "../tasks.js";
import { awaited } from "../turns.js";
import { ask, element, iconButton } from "../widgets.js";
import { sceneThumbnail } from "./thumbnail.js";

const UNTITLED = "Untitled";
const PAGE = 30;
const MOST_LISTED = 1000;
const WHEN = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

/** @type {Map<string, SceneSummary>} */
let scenes = new Map();
/** @type {string | null} */
let next = null;
let pages = 1;
let search = "";

const load = newestOnly(async () => {
  const limit = Math.min(MOST_LISTED, pages * PAGE);
  const page = await persist(() =>
    requestJson("GET", "/v1/scenes", { query: { limit, search: search || null } }),
  );
  scenes = new Map(page.scenes.map((/** @type {SceneSummary} */ scene) => [scene.id, scene]));
  next = limit < MOST_LISTED ? page.next : null;
  draw();
});

function loadMore() {
  pages++;
  load();
}

/** The open scene has a row even if it is older than all those that are listed. */
function noteOpenScene() {
  if (!state.session || state.session.outbox.isGone) return;
  const { id, revision, scene } = state.session.outbox.stored;
  const row = scenes.get(id);
  if (search && !row) return;
  const updated = row && (row.revision < revision ? new Date().toJSON() : row.updated);
  const { width, height } = scene;
  scenes.set(id, {
    id,
    name: state.session.name,
    revision: Math.max(revision, row?.revision ?? 0),
    width,
    height,
    updated,
  });
}

/** With any edits that the service does not have yet. @param {SceneSummary} scene */
async function duplicate({ id }) {
  const original = await awaited(sessionOf(id));
  await settle(original);
  await create({
    json: original.doc.scene,
    query: { name: `${original.name?.slice(0, 190) ?? UNTITLED} copy` },
  });
}

/** @param {{target: HTMLInputElement}} event */
function find({ target }) {
  [search, pages] = [target.value.trim(), 1];
  load();
}

async function createBlank() {
  const content = html`
    <label>Name <input name="name" maxlength="200" placeholder=${UNTITLED} autocomplete="off"></label>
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
  const { name, width, height, start } = Object.fromEntries(answer);
  const json = {
    width: Number(width),
    height: Number(height),
    background: start === "white" ? start : undefined,
  };
  const query = { name: String(name).trim() || undefined };
  await (start === "sample" ? createSample(undefined, query.name) : create({ json, query }));
}

/** @param {SceneSummary} scene */
async function discard(scene) {
  const content = html`
    <div class="doomed">
      ${sceneThumbnail(scene)}
      <p>Its links will stop working, and its history goes too. This cannot be undone. Its images stay.</p>
    </div>`;
  if (!(await ask(`Delete “${scene.name ?? UNTITLED}”?`, content, { action: "Delete" }))) return;
  try {
    await request("DELETE", scenePath(scene.id));
  } catch (error) {
    if (Problem.caught(error).document.status !== 404) throw error;
  }
  await leave(scene.id);
  await load();
}

/** @param {SceneSummary} scene */
function rowView(scene) {
  const name = scene.name ?? UNTITLED;
  const details = [`${scene.width} × ${scene.height}`, scene.updated && WHEN.format(new Date(scene.updated))];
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
        <span class="name">${name} <small>${details.filter(Boolean).join(" · ")}</small></span>
      </a>
      ${iconButton("copy", `Duplicate ${name}`, () => duplicate(scene), { kind: "flag" })}
      ${iconButton("trash-2", `Delete ${name}`, () => discard(scene), { kind: "flag" })}
    </li>`;
}

function draw() {
  noteOpenScene();
  const older = html`<li><button class="quiet more" @click=${loadMore}>Older scenes</button></li>`;
  const view = html`
    <header>
      <h2>Scenes</h2>
      ${iconButton("folder-open", "Open a PSD, OpenRaster, zip or JSON file", chooseAndAdd)}
      ${iconButton("plus", "New scene", createBlank)}
    </header>
    <input type="search" aria-label="Search scenes" placeholder="Search" @input=${find}>
    ${search && !scenes.size ? html`<p class="empty">No scene has those words in its name.</p>` : nothing}
    <ul>
      ${repeat(scenes.values(), ({ id }) => id, rowView)}
      ${next ? older : nothing}
    </ul>`;
  render(view, element("scenes"));
}

export function mountScenes() {
  watch(["session", "started"], () => state.started && load());
  watch(["session", "unsaved"], draw);
}
