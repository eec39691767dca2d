// The upload page. The server reads the file for every preview, just as it will for the import.

import { api } from "./api.js";
import { byId, element, setText } from "./dom.js";
import { fieldValue, submitting } from "./forms.js";

const form = byId("upload");
const fields = form.elements;
const scoreFields = [...form.querySelectorAll('[name="score"]')];
const READING = ["encoding", "sheet", "header_row"];

let choices = {}; // How the teacher wants the file read. What is missing, the server works out.
let preview = null;
let latestRequest = 0;

function request() {
  const [file] = fields.file.files;
  if (file.size > Number(form.dataset.mostBytes)) throw new Error(form.dataset.tooLarge);
  const body = new FormData();
  body.set("file", file);
  for (const name of ["title", "confirm_scores", "random_sample"])
    body.set(name, fieldValue(fields[name]));
  for (const name of READING) body.set(name, choices[name] ?? "");
  if (choices.columns) body.set("columns", JSON.stringify(choices.columns));
  return body;
}

async function update() {
  const number = ++latestRequest;
  await submitting(form, async () => {
    try {
      const reply = await api("POST", `/questions/${form.dataset.question}/previews`, request());
      if (number === latestRequest) show(reply);
    } catch (error) {
      byId("preview").hidden = true;
      throw error;
    }
  });
  byId("import").disabled = Boolean(preview?.problem);
}

function show(reply) {
  preview = reply;
  const { columns, headers } = preview;
  const named = (values) => values.map((value) => [value, value]);
  const positions = headers.map((header, at) => [at, header]);
  const optional = [["", "—"], ...positions];
  const ids = [[], ...headers.keys(), columns.ids].map((each) => [each].flat());
  const idLabel = (id) => id.map((at) => headers[at]).join(" + ") || fields.ids.dataset.none;
  const isShown = (guess) =>
    String([guess.answer, guess.only]) === String([columns.answer, columns.only]);
  const titles = Object.keys(preview.questions);

  offer(fields.encoding, named(preview.encoding ? preview.encodings : []), preview.encoding);
  offer(fields.sheet, named(preview.sheets), preview.sheet);
  offer(
    fields.question,
    named(titles),
    titles.find((title) => isShown(preview.questions[title])),
  );
  offer(
    fields.ids,
    ids.map((id) => [JSON.stringify(id), idLabel(id)]),
    JSON.stringify(columns.ids),
  );
  offer(fields.name, optional, columns.name);
  offer(fields.answer, positions, columns.answer);
  fields.header_row.value = preview.header_row;
  fields.header_row.parentElement.hidden = false;
  for (const field of scoreFields) showScores(field, optional);
  if (Object.keys(columns.scores).length) byId("grades").open = true;
  showOutside();
  showRows();
  setText(byId("summary"), preview);
  byId("summary").hidden = Boolean(preview.problem);
  Object.assign(byId("problem"), { textContent: preview.problem, hidden: !preview.problem });
  byId("preview").hidden = false;
}

/** A list with nothing to choose between is left out. */
function offer(select, entries, chosen) {
  const options = [...new Map(entries)].map(([value, label]) => new Option(label, value));
  select.replaceChildren(...options);
  select.value = chosen ?? "";
  select.parentElement.hidden = options.length < 2;
}

function showScores(field, entries) {
  const { key } = field.dataset;
  offer(field, entries, preview.columns.scores[key]);
  const list = field.parentElement.nextElementSibling;
  const chip = ([score, count]) =>
    element("li", {}, element("b", {}, score || list.dataset.empty), ` × ${count}`);
  list.replaceChildren(...(preview.scores[key] ?? []).map(chip));
}

function showOutside() {
  const { ids, answer, name, outside } = preview.columns;
  const box = (header, at) => {
    const input = element("input", {
      type: "checkbox",
      name: "outside",
      value: at,
      checked: outside.includes(at),
    });
    return element(
      "label",
      { className: "check", hidden: [...ids, answer, name].includes(at) },
      input,
      header,
    );
  };
  byId("outside").replaceChildren(...preview.headers.map(box));
}

function showRows() {
  const { ids, answer, name, scores, outside } = preview.columns;
  const grades = fields.confirm_scores.checked ? Object.values(scores) : [];
  const used = [...ids, answer, name, ...grades, ...outside];
  const cell = (tag) => (text, at) =>
    element(tag, { className: used.includes(at) ? "used" : "" }, text);
  const row = (tag) => (cells) => element("tr", {}, ...cells.map(cell(tag)));
  byId("rows").replaceChildren(row("th")(preview.headers), ...preview.rows.map(row("td")));
}

function chosenColumns() {
  const scored = scoreFields.filter((field) => field.value);
  return {
    ids: JSON.parse(fields.ids.value),
    answer: Number(fields.answer.value),
    name: fields.name.value ? Number(fields.name.value) : null,
    scores: Object.fromEntries(scored.map((field) => [field.dataset.key, Number(field.value)])),
    outside: [...form.querySelectorAll('[name="outside"]:checked')].map((box) => Number(box.value)),
    only: preview.columns.only,
  };
}

form.addEventListener("change", ({ target }) => {
  byId("new-batch").hidden = Boolean(fields.batch.value);
  if (["batch", "title", "target_rmse"].includes(target.name) || !fields.file.files.length) return;
  if (target.name === "file") {
    choices = {};
    fields.title.value = fields.file.files[0].name.replace(/\.\w+$/, "");
  } else if (READING.includes(target.name)) {
    choices = { ...choices, [target.name]: target.value, columns: null };
  } else {
    choices.columns =
      target.name === "question" ? preview.questions[target.value] : chosenColumns();
  }
  // The teacher vouched for the scores that they saw, and these may be others.
  if (["file", "question", ...READING].includes(target.name)) fields.confirm_scores.checked = false;
  update();
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  choices.columns = preview.columns;
  submitting(form, async () => {
    const body = request();
    body.set("target_rmse", fieldValue(fields.target_rmse) ?? 0); // Empty means by hand.
    const late = fields.batch.value && `/batches/${fields.batch.value}/answers`;
    const batch = await api("POST", late || `/questions/${form.dataset.question}/batches`, body);
    location.assign(`/batches/${batch.id}`);
  });
});

for (const name of READING) fields[name].parentElement.hidden = true;
