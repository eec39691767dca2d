// Calling the REST API from a page.

import { meta } from "./dom.js";

export class ApiError extends Error {
  /** `status` is 0 when the server could not be reached. */
  constructor(status, detail, code) {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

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
  const reply = response.headers.get("Content-Type")?.includes("json") && text && JSON.parse(text);
  if (!response.ok)
    throw new ApiError(response.status, reply?.detail ?? response.statusText, reply?.code);
  return reply;
}
