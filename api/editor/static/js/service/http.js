// Every request goes through here: it carries the key, waits out a busy service and turns errors into words.

import { authorization, signIn } from "./key.js";
import { Problem } from "./problem.js";

const TRIES_WHEN_BUSY = 4;

/**
 * @typedef {object} Call
 * @property {Fields} [query]
 * @property {Json} [json]
 * @property {Blob | FormData} [file]
 * @property {number} [revision] Changes nothing unless the scene is still at this one.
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
    const response = await send(method, url, key, call);
    if (response.ok) return response;
    if (response.status === 401) {
      if (key.Authorization === authorization().Authorization) await signIn();
    } else if (response.status === 429 && ++busy < TRIES_WHEN_BUSY) {
      const seconds = Number(response.headers.get("Retry-After")) || 1;
      await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    } else {
      throw await Problem.from(response);
    }
  }
}

/** @type {(...call: Parameters<typeof request>) => Promise<Json>} */
export const requestJson = async (...call) => (await request(...call)).json();

/**
 * @param {string} method
 * @param {string} url
 * @param {Record<string, string>} key
 * @param {Call} call
 */
async function send(method, url, key, { json, file, revision, onProgress }) {
  const headers = { ...key };
  if (revision !== undefined) headers["If-Match"] = `"${revision}"`;
  if (json !== undefined) headers["Content-Type"] = "application/json";
  try {
    if (file) return await sendFile(method, url, headers, file, onProgress);
    return await fetch(url, { method, headers, body: JSON.stringify(json), cache: "no-store" });
  } catch {
    throw new Problem("The service cannot be reached.");
  }
}

/**
 * `fetch` cannot tell how much of a body has gone.
 * @param {string} method
 * @param {string} url
 * @param {Record<string, string>} headers
 * @param {Blob | FormData} file
 * @param {Call["onProgress"]} onProgress
 * @returns {Promise<Response>}
 */
function sendFile(method, url, headers, file, onProgress) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open(method, url);
    for (const [name, value] of Object.entries(headers)) sending.setRequestHeader(name, value);
    sending.upload.onprogress = (event) => onProgress?.(event.loaded / (event.total || 1));
    sending.onerror = reject;
    sending.onload = () => {
      const replied = { "Retry-After": sending.getResponseHeader("Retry-After") ?? "" };
      resolve(new Response(sending.responseText, { status: sending.status, headers: replied }));
    };
    sending.send(file);
  });
}

/**
 * @param {string} scene
 * @param {string[]} parts
 */
export const scenePath = (scene, ...parts) =>
  `/v1/scenes/${[scene, ...parts].map(encodeURIComponent).join("/")}`;
