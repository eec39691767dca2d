// Drawing the rubric, with what has been chosen on it.

import { byId, fromTemplate } from "../dom.js";
import { isOneDigitScale, keysOf } from "./scales.js";
import { message } from "./view.js";

const signed = (points) => String(points).replace("-", "−");

export function showItems(card, onChoose) {
  byId("maximum").textContent = card.maximum;
  byId("items").replaceChildren(
    ...card.items.map((item, index) =>
      drawItem(item, card.question, (level) => onChoose(index, level)),
    ),
  );
  showChoices(card);
}

export function showChoices(card) {
  card.items.forEach((item, index) => {
    const section = byId("items").children[index];
    const off = card.isOff(item);
    section.classList.toggle("active", index === card.cursor);
    section.classList.toggle("off", off);
    section.querySelectorAll(".level").forEach((button, place) => {
      button.ariaChecked = !off && item.levels[place] === card.levelOf(item);
      button.disabled = off;
    });
  });
  byId("total").textContent = card.total ?? "–";
  byId("save").classList.toggle("primary", card.firstGap < 0);
  if (card.cursor && !card.isGrid)
    (byId("items").children[card.cursor] ?? byId("save")).scrollIntoView({ block: "nearest" });
}

function drawItem(item, question, onChoose) {
  const section = fromTemplate("item");
  const [heading, description, levels] = section.children;
  const [title, condition, aspect] = heading.children;
  section.dataset.key = item.key;
  section.ariaLabel = title.textContent = item.title || item.key;
  condition.textContent = conditionOf(item, question);
  aspect.textContent = item.aspect;
  description.textContent = item.description;
  const keys = keysOf(item);
  for (const [place, level] of item.levels.entries()) {
    const button = fromTemplate("level");
    const [key, label, points] = button.children;
    key.textContent = keys[place];
    label.textContent = level.label || countOf(item, place);
    // Where the key is the points, saying them twice would be noise.
    if (level.points || !item.deduction)
      points.textContent = isOneDigitScale(item) ? "" : signed(level.points);
    button.dataset.level = level.id;
    button.onclick = () => onChoose(level);
    levels.append(button);
  }
  levels.classList.toggle(
    "worded",
    item.levels.some(({ label }) => label.length > 8),
  );
  return section;
}

function countOf({ deduction, per_occurrence: counted, levels }, count) {
  if (!deduction) return "";
  if (!count) return message("none");
  if (!counted) return message("found");
  return message(count === levels.length - 1 ? "timesOrMore" : "times", { count });
}

function conditionOf({ requires, requires_any: any }, question) {
  if (!requires.length) return "";
  const names = requires.map((key) => question.items.find((item) => item.key === key).title || key);
  const type = any ? "disjunction" : "conjunction";
  const items = new Intl.ListFormat(document.documentElement.lang, { type }).format(names);
  return message("requires", { items });
}
