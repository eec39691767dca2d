// Drawing the grading screen.

import { byId, fill, fromTemplate, setText, sum } from "../dom.js";

export function announce(name, card, detail = {}) {
  const tasks = [card.task.id];
  document.dispatchEvent(new CustomEvent(`grading:${name}`, { detail: { tasks, ...detail } }));
}

export function showView(name) {
  byId("grading").dataset.view = name;
}

export function showQuestion({ prompt, reference_answers: references }) {
  for (const [id, text] of [
    ["prompt", prompt],
    ["references", references.join("\n")],
  ]) {
    byId(id).textContent = text;
    byId(`${id}-box`).hidden = !text;
  }
}

export function showCard(card, onChoose) {
  const { id, text, count } = card.task;
  byId("answer").textContent = text;
  byId("answer").dataset.task = id;
  setText(byId("length"), { count: [...text].length });
  setText(byId("count"), { count });
  byId("count").hidden = count < 2;
  byId("comment").value = card.comment;
  byId("maximum").textContent = sum(card.items.map((item) => item.max_points));
  byId("items").replaceChildren(
    ...card.items.map((item, index) => drawItem(item, (level) => onChoose(index, level))),
  );
  showView("answer");
  announce("shown", card);
  showChoices(card);
}

export function showChoices(card) {
  card.items.forEach((item, index) => {
    const section = byId("items").children[index];
    section.classList.toggle("active", index === card.cursor);
    section.querySelectorAll(".level").forEach((button, place) => {
      button.ariaChecked = item.levels[place] === card.levelOf(item);
    });
  });
  byId("total").textContent = card.items.some((item) => card.levelOf(item)) ? card.total : "–";
  if (card.cursor) byId("items").children[card.cursor].scrollIntoView({ block: "nearest" });
}

export function showProgress({ counts, to_go: left }) {
  setText(byId("progress"), { done: counts.human, left: left ?? counts.open });
  byId("progress").hidden = !counts.open;
}

export function showSaving({ cards, obstacle }) {
  const status = byId("saving");
  const { saved, saving, stuck } = status.dataset;
  status.classList.toggle("stuck", Boolean(obstacle));
  if (obstacle) status.textContent = `${fill(stuck, { count: cards.length })} ${obstacle.message}`;
  else status.textContent = cards.length ? saving : saved;
}

export function showNotice(text) {
  Object.assign(byId("notice"), { textContent: text, hidden: !text });
}

/** It stays until it is dismissed: the grader may be several answers further on by now. */
export function showRefusal(text) {
  const refusal = fromTemplate("refusal");
  refusal.firstElementChild.textContent = text;
  refusal.lastElementChild.onclick = () => refusal.remove();
  byId("refusals").append(refusal);
}

export function message(name, values) {
  return fill(byId("notice").dataset[name], values);
}

function drawItem(item, onChoose) {
  const section = fromTemplate("item");
  const [title, description, levels] = section.children;
  section.dataset.key = item.key;
  section.ariaLabel = title.textContent = item.title || item.key;
  description.textContent = item.description;
  for (const level of item.levels) {
    const button = fromTemplate("level");
    const [key, label] = button.children;
    key.textContent = level.points;
    label.textContent = level.label;
    button.dataset.level = level.id;
    button.onclick = () => onChoose(level);
    levels.append(button);
  }
  return section;
}
