// Calling the REST API from a page.

import { meta } from "./dom.js";

export class ApiError extends Error {
  /** `status` is 0 when the server could not be reached, or something else answered for it. */
  constructor(status, detail, code) {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

const PATIENCE_MS = 20_000;

/** For a call that is safe to repeat. A dead connection can otherwise keep it waiting for minutes. */
export const timely = () => ({ signal: AbortSignal.timeout(PATIENCE_MS) });

export async function api(method, path, body, options = {}) {
  const headers = { "X-CSRF-Token": meta("csrf-token").content };
  if (body !== undefined && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  let response, text;
  try {
    response = await fetch(`/api/v1${path}`, { method, headers, body, ...options });
    text = await response.text();
  } catch {
    throw new ApiError(0, meta("offline-message").content);
  }
  if (response.status === 204) return undefined;
  // A proxy's error page, or the sign-in page of a school's Wi-Fi, which even says 200.
  if (!response.headers.get("Content-Type")?.includes("json"))
    throw new ApiError(0, `${meta("offline-message").content} (HTTP ${response.status})`);
  const reply = text && JSON.parse(text);
  if (!response.ok)
    throw new ApiError(response.status, reply?.detail ?? response.statusText, reply?.code);
  return reply;
}
