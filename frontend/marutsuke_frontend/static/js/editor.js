// The editor of a question and its rubric.

import { api } from "./api.js";
import { byId, fromTemplate, sum } from "./dom.js";
import { submitting } from "./forms.js";

const form = byId("editor");
const question = JSON.parse(form.dataset.question);
const field = (parent, name) => parent.querySelector(`[name="${name}"]`);
const usedKeys = new Set();

function addItem({
  key = freshKey(),
  title = "",
  description = "",
  levels = [{ points: 0 }, { points: 1 }],
} = {}) {
  const item = fromTemplate("item");
  usedKeys.add(key);
  item.dataset.key = key;
  Object.assign(field(item, "item-title"), { value: title, placeholder: key });
  field(item, "description").value = description;
  for (const level of levels) addLevel(item, level);
  byId("items").append(item);
  return item;
}

function addLevel(item, { id, points, label = "" }) {
  const row = fromTemplate("level");
  if (id) row.dataset.id = id;
  field(row, "points").value = points;
  field(row, "label").value = label;
  item.querySelector("tbody").append(row);
}

/** A, B, C…, never the key of an item that was just removed: its grades would carry over. */
function freshKey() {
  for (let number = 0; ; number++) {
    const key = number < 26 ? String.fromCharCode(65 + number) : `item${number + 1}`;
    if (!usedKeys.has(key)) return key;
  }
}

function levelsOf(item) {
  return [...item.querySelectorAll("tbody tr")].map((row) => ({
    id: row.dataset.id ?? null,
    points: field(row, "points").valueAsNumber,
    label: field(row, "label").value,
  }));
}

const highest = (item) => Math.max(0, ...levelsOf(item).map((level) => level.points || 0));

function showMaximum() {
  byId("maximum").textContent = sum([...byId("items").children].map(highest));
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
    items: [...byId("items").children].map((item) => ({
      key: item.dataset.key,
      title: field(item, "item-title").value,
      description: field(item, "description").value,
      levels: levelsOf(item),
    })),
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
  const body = { ...read(), rubric_version: question.rubric_version, old_grades: oldGrades };
  try {
    await api("PATCH", `/questions/${question.id}`, body);
    location.assign(`/questions/${question.id}`);
  } catch (error) {
    if (error.code !== "WordingChanged") throw error;
    const answer = await askAboutOldGrades();
    if (answer) await change(answer);
  }
}

function askAboutOldGrades() {
  const dialog = byId("wording");
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue);
  });
}

form.addEventListener("click", ({ target }) => {
  const item = target.closest("fieldset");
  if (target.id === "add-item") field(addItem(), "item-title").focus();
  if (target.matches("[data-add-level]")) addLevel(item, { points: highest(item) + 1 });
  if (target.matches("[data-remove]")) target.closest(target.dataset.remove).remove();
  showMaximum();
});
form.addEventListener("input", showMaximum);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  submitting(form, question ? change : create);
});

for (const item of question?.items ?? [{}]) addItem(item);
showMaximum();
