// Each scene's table and its rows' images, which this browser keeps until the table is closed.

import { isInFolder } from "../files/given.js";
import { shelve, unshelve } from "../files/shelf.js";
import { readable } from "../files/upload.js";
import { notify } from "../notices.js";
import { settle } from "../scene/sessions.js";
import { Problem } from "../service/problem.js";
import { state, update, watch } from "../state.js";
import { inUnicode } from "./codepages.js";
import { Table } from "./table.js";

/** @typedef {import("../files/given.js").Given} Given */

/** @param {Given} given */
export const isTable = ({ path }) => /\.(csv|tsv|jsonl|ndjson|xlsx|ods)$/i.test(path);

/** @param {Session} session */
async function restore(session) {
  const kept = await unshelve(`table/${session.id}`);
  if (!kept || state.tables.has(session)) return;
  const table = begin(session);
  [table.file, table.files.all] = [kept.file, kept.files];
  table.refresh();
}

/** @param {Session} session */
function begin(session) {
  const table = new Table(session);
  update({ tables: new Map(state.tables).set(session, table) });
  return table;
}

/**
 * A table among them takes the place of the scene's. The others are for its rows, and never become layers.
 *
 * @type {(session: Session | null, given: Given[]) => Promise<void>}
 */
export async function giveToRows(session, given) {
  if (!given.length) return;
  if (!session) throw new Problem("A table or a folder fills a scene. Open that scene first.");
  const table = state.tables.get(session) ?? begin(session);
  update({ drawer: "data", tab: "data" });
  table.supply(given.filter((each) => !isTable(each)));
  const [first, ...more] = given
    .filter(isTable)
    .sort((a, b) => Number(isInFolder(a)) - Number(isInFolder(b)));
  for (const { path } of more)
    notify({ subject: path, text: "was not opened. A scene has one table.", failed: true, lasting: true });
  if (!first) return;
  try {
    // A copy, since a browser refuses to read a file again that has been saved meanwhile.
    const file = await inUnicode(await readable(first.file));
    if (file) await session.expecting(settle(session).then(() => table.open(file)));
  } catch (error) {
    const text = `was not opened. ${Problem.caught(error).message}`;
    notify({ subject: first.file.name, text, failed: true, lasting: true });
  }
}

/** With its rows' images. @param {Session} session */
export function closeTable(session) {
  state.tables.get(session)?.show(-1);
  update({ tables: new Map([...state.tables].filter(([other]) => other !== session)) });
  shelve(`table/${session.id}`, null);
}

/** Refuses to hand out a picture that would not be the row's. @param {Session} session */
export function requireWholeRow(session) {
  const table = state.tables.get(session);
  const problem = table?.row && table.problemOf(table.row);
  if (problem) throw new Problem(`Row ${table.row?.row} cannot be drawn. ${problem}`);
}

export function mountTables() {
  watch(["session"], () => state.session && restore(state.session));
  watch(["doc", "unsaved"], () => state.session && state.tables.get(state.session)?.refresh());
}
