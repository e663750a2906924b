// Every request goes through here: it carries the key, has a deadline and turns errors into words.

import { backoff, pause } from "../tasks.js";
import { authorization, signIn } from "./key.js";
import { Problem } from "./problem.js";

const TRIES_WHEN_BUSY = 4;
const PATIENCE_MS = 30_000;
/** A file may take any time to send, but not stand still for longer than this. */
const STALLED_MS = 120_000;
/** A stream whose connection has died unnoticed ends by then. */
const STREAM_MS = 60_000;

/**
 * @typedef {object} Call
 * @property {Fields} [query]
 * @property {Json} [json]
 * @property {Blob | FormData} [file]
 * @property {number} [revision] Changes nothing unless the scene is still at this one.
 * @property {string} [once] The same for each try, of which one at most is then stored.
 * @property {number} [patience] Milliseconds to wait for the whole answer. Infinity sets no deadline.
 * @property {(share: number) => void} [onProgress] Of sending `file`.
 */

/**
 * @param {string} method
 * @param {string} path
 * @param {Call} [call]
 */
export async function request(method, path, call = {}) {
  const query = Object.entries(call.query ?? {}).filter(([, value]) => value != null);
  const url = query.length ? `${path}?${new URLSearchParams(query)}` : path;
  for (let busy = 0; ; ) {
    const key = authorization();
    const reply = await send(method, url, key, call);
    if (reply.status < 300) return reply;
    if (reply.status === 401) {
      if (key.Authorization === authorization().Authorization) await signIn();
    } else if (reply.status === 429 && ++busy < TRIES_WHEN_BUSY) {
      await pause(1000 * (Number(reply.header("Retry-After")) || 1));
    } else {
      throw await Problem.from(reply);
    }
  }
}

/** @param {Reply} reply */
export const jsonOf = ({ body }) => JSON.parse(new TextDecoder().decode(body));

/** @type {(...call: Parameters<typeof request>) => Promise<Json>} */
export const requestJson = async (...call) => jsonOf(await request(...call));

/**
 * The data of each server-sent event, until the stream ends or breaks. `EventSource` cannot send the key.
 * @param {string} path
 * @param {AbortSignal} until
 * @returns {AsyncGenerator<Json>}
 */
export async function* events(path, until) {
  const closing = new AbortController();
  const signal = AbortSignal.any([until, closing.signal, AbortSignal.timeout(STREAM_MS)]);
  const response = await fetch(path, { headers: authorization(), cache: "no-store", signal }).catch(
    () => null,
  );
  try {
    if (!response?.ok) throw new Problem("The service sends no events.", { status: response?.status ?? 0 });
    const [reader, decoder] = [response.body?.getReader(), new TextDecoder()];
    for (let rest = ""; ; ) {
      const bytes = (await reader?.read().catch(() => null))?.value;
      if (!bytes) return;
      const lines = (rest + decoder.decode(bytes, { stream: true })).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice("data:".length));
    }
  } finally {
    closing.abort();
  }
}

/**
 * Tries again for as long as the service is away. Only for what does no harm if it is done twice.
 * @template T
 * @param {() => Promise<T>} attempt
 * @param {(problem: Problem) => void} [onFailure]
 */
export async function persist(attempt, onFailure) {
  for (let failures = 1; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      const problem = Problem.caught(error);
      if (!problem.isPassing) throw problem;
      onFailure?.(problem);
      await pause(backoff(failures));
    }
  }
}

/** @type {(method: string, url: string, key: Record<string, string>, call: Call) => Promise<Reply>} */
async function send(method, url, key, { json, file, revision, once, patience = PATIENCE_MS, onProgress }) {
  const headers = { ...key };
  if (revision !== undefined) headers["If-Match"] = `"${revision}"`;
  if (once) headers["Idempotency-Key"] = once;
  if (json !== undefined) headers["Content-Type"] = "application/json";
  const signal = patience < Infinity ? AbortSignal.timeout(patience) : null;
  try {
    if (file) return await sendFile(method, url, headers, file, onProgress);
    const response = await fetch(url, {
      method,
      headers,
      body: JSON.stringify(json),
      cache: "no-store",
      signal,
    });
    const body = await response.arrayBuffer();
    return { status: response.status, body, header: (name) => response.headers.get(name) };
  } catch {
    throw new Problem(signal?.aborted ? "The service is not answering." : "The service cannot be reached.", {
      status: 0,
    });
  }
}

/**
 * `fetch` cannot tell how much of a body has gone.
 * @param {string} method
 * @param {string} url
 * @param {Record<string, string>} headers
 * @param {Blob | FormData} file
 * @param {Call["onProgress"]} onProgress
 * @returns {Promise<Reply>}
 */
function sendFile(method, url, headers, file, onProgress) {
  return new Promise((resolve, reject) => {
    const [sending, started] = [new XMLHttpRequest(), performance.now()];
    sending.open(method, url);
    Object.assign(sending, { responseType: "arraybuffer", timeout: STALLED_MS });
    for (const [name, value] of Object.entries(headers)) sending.setRequestHeader(name, value);
    sending.upload.onprogress = (event) => {
      sending.timeout = performance.now() - started + STALLED_MS;
      onProgress?.(event.loaded / (event.total || 1));
    };
    sending.onerror = sending.ontimeout = reject;
    sending.onload = () =>
      resolve({
        status: sending.status,
        body: sending.response,
        header: (name) => sending.getResponseHeader(name),
      });
    sending.send(file);
  });
}

/**
 * @param {string} scene
 * @param {string[]} parts
 */
export const scenePath = (scene, ...parts) =>
  `/v1/scenes/${[scene, ...parts].map(encodeURIComponent).join("/")}`;
