// The editor of a question and its rubric.

import { api } from "./api.js";
import { byId } from "./dom.js";
import { field, numberIn } from "./editor/fields.js";
import { addItem, addLevel, earnable, moveUp, readItems, refreshItems } from "./editor/items.js";
import { ask, confirmChanges } from "./editor/preview.js";
import { addRule, readRules, refreshRules } from "./editor/rules.js";
import { submitting } from "./forms.js";

const form = byId("editor");
const question = JSON.parse(form.dataset.question);

function refresh() {
  refreshItems();
  refreshRules();
  byId("maximum").textContent = Math.min(earnable(), numberIn(form, "cap") ?? Infinity);
}

/** Untouched, they stay as they are: one that came over the API may have several lines. */
function references() {
  const { value, defaultValue } = field(form, "references");
  if (value === defaultValue) return question?.reference_answers ?? [];
  return value.split("\n").filter((line) => line.trim());
}

function read() {
  return {
    title: field(form, "title").value,
    language: field(form, "language").value,
    prompt: field(form, "prompt").value,
    reference_answers: references(),
    items: readItems(),
    rules: readRules(),
    cap: numberIn(form, "cap"),
    floor: numberIn(form, "floor") ?? 0,
  };
}

async function create() {
  const created = await api("POST", "/questions", {
    ...read(),
    course_id: Number(form.dataset.course),
  });
  location.assign(`/questions/${created.id}/upload`);
}

async function change(oldGrades = null) {
  const path = `/questions/${question.id}`;
  const body = { ...read(), rubric_version: question.rubric_version, old_grades: oldGrades };
  const preview = await api("POST", `${path}/preview`, body);
  if (preview.needs_old_grades) {
    const answer = await ask(byId("wording"));
    if (answer) await change(answer);
  } else if (!preview.batches.length || (await confirmChanges(preview))) {
    await api("PATCH", path, body);
    location.assign(path);
  }
}

form.addEventListener("click", ({ target }) => {
  if (!target.matches("button[type=button]")) return;
  const card = target.closest("fieldset");
  let added;
  if (target.id === "add-item") added = addItem();
  if (target.id === "add-deduction") added = addItem({ deduction: 1 });
  if (target.id === "add-rule") added = addRule();
  if (target.matches("[data-add-level]")) addLevel(card);
  if (target.matches("[data-move]")) moveUp(card);
  if (target.matches("[data-remove]")) target.closest(target.dataset.remove).remove();
  refresh();
  // The focus must not be lost with the button that had it.
  if (!target.isConnected || target.hidden) added = card?.isConnected ? card : byId("adders");
  added?.querySelector("input, select, button").focus();
});
form.addEventListener("input", refresh);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  submitting(form, question ? change : create);
});

for (const item of question?.items ?? [{}]) addItem(item);
for (const rule of question?.rules ?? []) addRule(rule);
refresh();
