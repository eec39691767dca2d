// Small helpers for the document. Text only ever enters it as text.

export const byId = (id) => document.getElementById(id);
export const meta = (name, page = document) => page.querySelector(`meta[name="${name}"]`);
export const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);
export const sum = (numbers) => Number(numbers.reduce((a, b) => a + b, 0).toFixed(6));

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Fill the {names} in a message that the server has translated. */
export function fill(message, values, format = (value) => value.toLocaleString()) {
  return message.replace(/\{(\w+)\}/g, (_, name) => format(values[name]));
}

export function setText(target, values) {
  target.textContent = fill(target.dataset.text, values);
}

/** Safari ends a composition before the key that confirms it, and marks that key with 229. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

export async function fetchPage(url) {
  try {
    const response = await fetch(url);
    if (!response.ok || response.redirected) return null;
    return new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return null;
  }
}
