import createClient from "openapi-fetch";
import type { paths } from "./compositor.js";

export const connect = (baseUrl: string, key: string) =>
  createClient<paths>({
    baseUrl,
    headers: { Authorization: `Bearer ${key}` },
    // Or a file would be sent as JSON.
    bodySerializer: (body: unknown) =>
      [Blob, FormData, Uint8Array].some((kind) => body instanceof kind) ? body : JSON.stringify(body),
  });
