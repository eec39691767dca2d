// The comment box, and the comments that a question's markers have saved.

import { api } from "../api.js";
import { byId, fromTemplate } from "../dom.js";
import { questionPath } from "./desk.js";
import { showNotice } from "./view.js";

const box = byId("comment");
let saved = [];

export async function loadComments() {
  saved = await api("GET", `${questionPath}/saved-comments`).catch(() => saved);
  byId("saved-comments").replaceChildren(...saved.map(drawSaved));
}

export function keepComment() {
  if (box.value.trim()) change("POST", `${questionPath}/saved-comments`, { text: box.value });
}

/** Step through the saved comments. Words that the grader has typed are never replaced. */
export function recallComment(step) {
  const texts = ["", ...saved.map(({ text }) => text)];
  const place = texts.indexOf(box.value);
  if (place >= 0) write(texts.at((place + step) % texts.length));
}

function write(text) {
  box.value = text;
  box.dispatchEvent(new Event("input"));
}

function change(...call) {
  api(...call).then(loadComments, (error) => showNotice(error.message));
}

function drawSaved({ id, text, removable }) {
  const chip = fromTemplate("saved-comment");
  const [use, remove] = chip.children;
  use.textContent = text;
  use.onclick = () => write(box.value.includes(text) ? box.value : `${box.value} ${text}`.trim());
  remove.hidden = !removable;
  remove.onclick = () => change("DELETE", `/saved-comments/${id}`);
  return chip;
}
