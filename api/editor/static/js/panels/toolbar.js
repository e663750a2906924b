// The bar along the top, and the tabs that a narrow screen has.

import { ACTIONS, actionButton } from "../actions.js";
import { EXPORTS } from "../files/export.js";
import { html, render } from "../lit.js";
import { state, update, watch } from "../state.js";
import { savingStatus } from "../status.js";
import { element, icon, iconButton } from "../widgets.js";

const THEME = "compositor-theme";
/** @type {Record<typeof state.tab, [label: string, IconName]>} */
const TABS = {
  layers: ["Layers", "layers"],
  properties: ["Properties", "sliders-horizontal"],
  scenes: ["Scenes", "images"],
  data: ["Data", "table"],
  timeline: ["Timeline", "film"],
};

/** Switching back to the system's theme follows the system again. */
function switchTheme() {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  const { style } = document.documentElement;
  style.colorScheme = style.colorScheme === other ? "" : other;
  localStorage.setItem(THEME, style.colorScheme);
}

/** A narrow bar has room for the dot alone. @type {(kind: string, words: string) => unknown} */
const savingView = (kind, words) =>
  html`<span class="saving ${kind}" title=${words}><span>${words}</span></span>`;

/** @type {(name: "data" | "timeline") => unknown} */
const drawerButton = (name) => html`
  <button class="quiet" aria-pressed=${state.drawer === name} ?disabled=${!state.doc}
    @click=${() => update({ drawer: state.drawer === name ? null : name })}>
    ${icon(TABS[name][1])}${TABS[name][0]}
  </button>`;

/** It closes before its action runs, which may move the focus. */
const additionsView = () => html`
  <div id="additions" class="menu" popover @click=${{ capture: true, handleEvent: () => element("additions").hidePopover() }}>
    ${[ACTIONS.ellipse, ACTIONS.star, ACTIONS.arrow, ACTIONS.curved, ACTIONS.code].map(
      (action) => html`<button @click=${action.run}>${icon(action.icon)}${action.label}</button>`,
    )}
  </div>`;

const toolbarView = () => html`
  <h1><img src="/editor/logo.svg" alt=""><span>Compositor</span></h1>
  <div class="tools" role="group" aria-label="Add">
    ${[ACTIONS.image, ACTIONS.text, ACTIONS.rectangle].map((action) => actionButton(action))}
    ${[ACTIONS.ellipse, ACTIONS.code].map((action) => actionButton(action, "spare"))}
    <button class="quiet" popovertarget="additions" title="More to add" aria-label="More to add"
      ?disabled=${!state.doc}>${icon("shapes")}</button>
    ${additionsView()}
  </div>
  <div class="tools" role="group" aria-label="History">
    ${actionButton(ACTIONS.undo)}${actionButton(ACTIONS.redo)}
  </div>
  <div class="tools wide">${drawerButton("data")}${drawerButton("timeline")}</div>
  ${savingView(...savingStatus())}
  <div class="tools wide">
    ${actionButton(ACTIONS.help)}
    <a class="button quiet" href="/docs" title="API reference" aria-label="API reference">
      ${icon("book-open")}
    </a>
    ${iconButton("sun-moon", "Switch between light and dark", switchTheme)}
  </div>
  <button class="primary" popovertarget="exports" aria-label="Export" ?disabled=${!state.doc}>
    ${icon("download")}<span class="wide">Export</span>
  </button>
  <div id="exports" class="menu" popover @click=${() => element("exports").hidePopover()}>
    ${EXPORTS.map(([name, note, run]) => html`<button @click=${run}>${name} <small>${note}</small></button>`)}
  </div>`;

const tabsView = () =>
  Object.entries(TABS).map(
    ([tab, [label, picture]]) => html`<button title=${label} aria-pressed=${state.tab === tab}
      @click=${() => update({ tab: /** @type {keyof typeof TABS} */ (tab) })}>
      ${icon(picture)}<span>${label}</span>
    </button>`,
  );

export function mountToolbar() {
  document.documentElement.style.colorScheme = localStorage.getItem(THEME) ?? "";
  watch(["doc", "unsaved", "mistakes", "typing", "waiting", "preview", "drawer"], () =>
    render(toolbarView(), element("toolbar")),
  );
  watch(["session", "unsaved"], () => {
    document.title = [state.session?.name, "Compositor"].filter(Boolean).join(" · ");
  });
  watch(["tab", "drawer"], () => {
    document.body.dataset.drawer = state.drawer ?? "";
    document.body.dataset.tab = state.tab;
    render(tabsView(), element("tabs"));
  });
}
