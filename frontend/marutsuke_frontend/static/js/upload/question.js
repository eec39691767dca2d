// Uploading one question's answers, as a new batch or into one that it has.

import { api } from "../api.js";
import { byId, element } from "../dom.js";
import { fieldValue } from "../forms.js";
import {
  chosenIdentity,
  optional,
  positions,
  showDifference,
  showDistribution,
  showFigures,
  showIdentity,
  showRows,
} from "./columns.js";
import { fields, form, offer, startUpload } from "./file.js";

const scoreFields = [...form.querySelectorAll('[name="score"]')];
const question = `/questions/${form.dataset.question}`;
const batch = () => fields.batch.value && `/batches/${fields.batch.value}`;

let columns = null;
let guesses = {};

function show(preview) {
  ({ columns, questions: guesses } = preview);
  const { headers } = preview;
  const place = (each) => String([each.answer, each.only]);
  const titles = Object.keys(guesses);
  const shown = titles.find((title) => place(guesses[title]) === place(columns));
  offer(
    fields.question,
    titles.map((title) => [title, title]),
    shown,
  );
  showIdentity(headers, columns);
  offer(fields.answer, positions(headers), columns.answer);
  for (const field of scoreFields) {
    offer(field, optional(headers), columns.scores[field.dataset.key]);
    showDistribution(field.parentElement.nextElementSibling, preview.scores[field.dataset.key]);
  }
  if (Object.keys(columns.scores).length) byId("grades").open = true;
  showOutside(headers);
  showRows(preview, [columns]);
  showFigures(form.querySelector(".figures-read"), preview);
  showDifference(form.querySelector(".difference"), preview.difference);
}

function showOutside(headers) {
  const { ids, answer, name, outside } = columns;
  const box = (header, at) => {
    const checked = outside.includes(at);
    const input = element("input", { type: "checkbox", name: "outside", value: at, checked });
    const hidden = [...ids, answer, name].includes(at);
    return element("label", { className: "check", hidden }, input, header);
  };
  byId("outside").replaceChildren(...headers.map(box));
}

function chosenColumns() {
  const scored = scoreFields.filter((field) => field.value);
  const answer = Number(fields.answer.value);
  return {
    ...chosenIdentity(),
    answer,
    scores: Object.fromEntries(scored.map((field) => [field.dataset.key, Number(field.value)])),
    outside: [...form.querySelectorAll('[name="outside"]:checked')].map((box) => Number(box.value)),
    only: columns.only,
    also: answer === columns.answer ? columns.also : [],
  };
}

function change(field) {
  if (["title", "target_rmse"].includes(field.name) || !columns) return field.name === "batch";
  if (field.name === "question") fields.confirm_scores.checked = false;
  columns = field.name === "question" ? guesses[field.value] : chosenColumns();
  return true;
}

async function store(body) {
  body.set("target_rmse", fieldValue(fields.target_rmse) ?? 0); // Empty means by hand.
  const [method, path] = batch()
    ? ["PATCH", `${batch()}/answers`]
    : ["POST", `${question}/batches`];
  return `/batches/${(await api(method, path, body)).id}`;
}

const showDestination = () => {
  byId("new-batch").hidden = Boolean(batch());
};
fields.batch.addEventListener("change", showDestination);
showDestination();

startUpload({
  previewPath: () => `${batch() || question}/previews`,
  addFields: (body) => columns && body.set("columns", JSON.stringify(columns)),
  forget: () => {
    columns = null;
  },
  show,
  change,
  store,
});
