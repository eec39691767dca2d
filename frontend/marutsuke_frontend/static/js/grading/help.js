// The help beside an answer: similar graded answers, and the model's suggestions if they are on.

import { api } from "../api.js";
import { byId, fromTemplate } from "../dom.js";
import { marked } from "./view.js";

const NONE = { similar: [], suggestions: [] };
const helps = new WeakMap();
let onScreen = null;

const mayHelp = (card) => card && !card.isGrid && !card.tasks[0].blind;
const fetchHelp = ({ tasks: [{ id }] }) => api("GET", `/tasks/${id}/help`).catch(() => NONE);

/** It is asked for only now, so that it knows the grades just given. The answer never waits. */
export async function showHelp(card) {
  onScreen = card;
  draw(card, NONE);
  if (!mayHelp(card)) return;
  const help = await fetchHelp(card);
  if (onScreen === card) draw(card, help);
}

function draw(card, help) {
  byId("similar-box").hidden = !help.similar.length;
  byId("similar").replaceChildren(...help.similar.map((each) => drawSimilar(each, card.question)));
  if (!card) return;
  helps.set(card, help);
  for (const section of byId("items").children) {
    const suggested = help.suggestions.find(({ key }) => key === section.dataset.key);
    for (const { dataset, lastElementChild: tag } of section.querySelectorAll(".level"))
      tag.hidden = dataset.level !== suggested?.level_id;
  }
  showEvidence(card);
}

/** Highlight the words behind the suggestion for the item that the grader is on. */
export function showEvidence(card) {
  const suggestions = helps.get(card)?.suggestions;
  if (!suggestions?.length) return;
  const suggested = suggestions.find(({ key }) => key === card.items[card.cursor]?.key);
  byId("answer").replaceChildren(...marked(suggested?.pieces ?? [card.tasks[0].text]));
}

function drawSimilar({ pieces, total, scores }, { items }) {
  const row = fromTemplate("similar-answer");
  const [points, text, parts] = row.children;
  points.textContent = total;
  text.append(...marked(pieces));
  if (items.length > 1)
    parts.textContent = items.map(({ key, title }) => `${title || key} ${scores[key]}`).join(" · ");
  return row;
}
