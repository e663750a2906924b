// Asks the engine for the picture. One request is out at a time, and the next is always for the newest state.

import { channelsOf } from "../colours.js";
import { same } from "../scene/edits.js";
import { look } from "../scene/looking.js";
import { Problem } from "../service/problem.js";
import { state, update, watch } from "../state.js";
import { backoff, line, newestOnly } from "../tasks.js";
import { element } from "../widgets.js";
import { framing, layOver } from "./camera.js";
import { falseColours, readIds } from "./ids.js";
import { Screen } from "./screen.js";
import { unwritten } from "./writing.js";

/** Doubled after each failure, for a scene that is only slow to draw. */
const PATIENCE_MS = 8000;

const screen = new Screen("picture");
const inOrder = line();
/** What the last picture was drawn from. @type {unknown[]} */
let drawn = [];
/** The row and the size that are on the screen. @type {unknown[]} */
let shown = [];
let [failures, retry] = [0, 0];
/** The service's name for the last picture of a drag, so that it need only send what differs from that. */
let lastPicture = "";

const isMoving = () => state.preview !== null || state.playhead !== null;

/**
 * JPEG is much the quickest to write and to read, but has no alpha. At rest the picture is exact.
 * @param {Doc} doc
 */
function encoding({ scene }) {
  if (state.output === "ids") return { format: "npy" };
  const isOpaque = channelsOf(scene.background ?? "transparent")[3] === 255;
  return isMoving() && state.output === "color" && isOpaque ? { format: "jpeg", quality: 90 } : {};
}

/** @param {Doc} doc */
const variantOf = ({ view: { overrides, data, size } }) => [overrides, data, size];

/** Another picture must not pass for one that cannot be drawn. */
function blank() {
  [drawn, shown, lastPicture] = [[], [], ""];
  inOrder(() => screen.clear());
}

const draw = newestOnly(async () => {
  const { session, doc, preview, output, camera, writing, playhead } = state;
  const framed = framing(isMoving() ? Math.min(1, devicePixelRatio) : devicePixelRatio);
  if (!session || !doc || !framed) return;
  const unreadable = state.tables.get(session)?.row?.problem;
  if (unreadable) {
    blank();
    return update({ pictureProblem: unreadable });
  }
  const inputs = [
    doc.scene,
    doc.view,
    writing,
    preview,
    playhead,
    output,
    camera,
    output === "ids" && doc.placed,
  ];
  if (inputs.every((input, at) => input === drawn[at])) return;
  const { isStored, outbox } = session;
  try {
    const call = {
      query: { ...framed, output, ...encoding(doc), ...(playhead === null ? {} : { time: playhead }) },
      patience: PATIENCE_MS * 2 ** Math.min(failures, 4),
    };
    const changes = [...(preview?.changes ?? []), ...unwritten()];
    const since = preview && output === "color" ? lastPicture : undefined;
    const { body, header } = await look(session, "image", call, changes, since);
    lastPicture = (state.session === session && header("Compositor-Picture")) || "";
    const offset = header("Compositor-Offset")?.split(",").map(Number);
    const isNewer = Number(header("Compositor-Revision")) > outbox.stored.revision;
    if (isNewer && !preview) outbox.refresh();
    [drawn, shown, failures] = [inputs, variantOf(doc), 0];
    // The engine draws the next frame while this one is decoded.
    inOrder(async () => {
      const bitmap = await createImageBitmap(
        output === "ids" ? falseColours(readIds(body), doc) : new Blob([body]),
      );
      if (state.session === session) screen.show(bitmap, framed, offset);
    });
    update({ pictureProblem: "" });
  } catch (error) {
    const problem = Problem.caught(error);
    drawn = [];
    if (state.session === session && !same(shown, variantOf(doc))) blank();
    clearTimeout(retry);
    if (problem.isPassing) retry = setTimeout(draw, backoff(++failures));
    else if (isStored) await outbox.refresh();
    // An edit that cannot be drawn is about to be refused, which says why.
    const isExplained = !problem.isPassing && (!isStored || outbox.isGone);
    if (state.session === session && !isExplained) update({ pictureProblem: problem.message });
    if (isStored && outbox.isGone) draw();
  }
});

export function mountPicture() {
  watch(["session"], () => {
    [drawn, shown, lastPicture] = [[], [], ""];
    screen.clear();
  });
  watch(["doc", "camera"], () => {
    const { doc } = state;
    element("sheet").hidden = !doc;
    if (doc) layOver(element("sheet"), [0, 0], [doc.width, doc.height]);
  });
  watch(["doc", "camera", "preview", "output", "writing", "playhead", "tables"], draw);
}
