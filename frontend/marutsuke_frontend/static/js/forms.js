// Forms that name an API call in data-api are sent as JSON.
//
// data-body     fields that are always sent
// data-confirm  a question to ask first
// data-then     where to go afterwards; by default the page reloads
// data-reveal   instead, the field of the reply to show in the form's <output>

import { api } from "./api.js";
import { element, fill } from "./dom.js";
import { refresh } from "./live.js";

/** Run `work` with the form's buttons off, and show what went wrong beneath it. */
export async function submitting(form, work) {
  const buttons = [...form.querySelectorAll("button:enabled")];
  form.querySelector(":scope > .error")?.remove();
  for (const button of buttons) button.disabled = true;
  try {
    await work();
  } catch (error) {
    const message = element("p", { className: "error", role: "alert" }, error.message);
    form.append(message);
    message.scrollIntoView({ block: "nearest" });
  } finally {
    for (const button of buttons) button.disabled = false;
  }
}

export async function send(form) {
  const { api: call, confirm: question, then, reveal } = form.dataset;
  if (question && !confirm(question)) return;
  const [method, path] = call.split(" ");
  await submitting(form, async () => {
    const reply = await api(method, path, bodyOf(form));
    if (reveal) await showOnce(form, reply[reveal]);
    else if (then === "next") location.replace(pageThatAskedForSignIn());
    else if (then) location.replace(fill(then, reply, encodeURIComponent));
    else location.reload();
  });
}

function bodyOf(form) {
  const body = JSON.parse(form.dataset.body ?? "{}");
  for (const field of form.querySelectorAll("[name]")) {
    const [, name, key] = field.name.match(/^([^.]+)(?:\.(.*))?$/s);
    const value = fieldValue(field);
    const list = name.match(/^(.+)\[\]$/)?.[1];
    if (list) body[list] = [...(body[list] ?? []), ...(value === null ? [] : [value])];
    else if (key === undefined) body[name] = value;
    else body[name] = { ...body[name], ...(value !== null && { [key]: value }) };
  }
  return body;
}

export function fieldValue(field) {
  if (field.type === "checkbox" && field.name.endsWith("[]"))
    return field.checked ? field.value : null;
  if (field.type === "checkbox") return field.checked;
  if ("json" in field.dataset) return JSON.parse(field.value);
  if ("fromFragment" in field.dataset) return location.hash.slice(1);
  if (field.value === "" && (field.type === "number" || "optional" in field.dataset)) return null;
  if (field.type === "datetime-local") return new Date(field.value).toISOString();
  if (field.type !== "number") return field.value;
  return Number((field.valueAsNumber / (field.dataset.outOf ?? 1)).toPrecision(10));
}

async function showOnce(form, secret) {
  form.reset();
  const output = form.querySelector("output");
  output.textContent = secret;
  output.parentElement.hidden = false;
  if (!form.closest("[data-live]")) await refresh();
}

function pageThatAskedForSignIn() {
  const next = new URL(new URLSearchParams(location.search).get("next") ?? "/", location.origin);
  return next.origin === location.origin ? next.href : "/";
}
