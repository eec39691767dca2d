// How the file is read. The server reads it for every preview, just as it will for the import.

import { api } from "../api.js";
import { byId, element, fill } from "../dom.js";
import { fieldValue, submitting } from "../forms.js";

export const form = byId("upload");
export const fields = form.elements;

const LAYOUT = ["encoding", "sheet", "header_row", "format"];
const ROWS = ["attempts", "near_ids", "skip_rows"];
const SHOWN_LEFT_OUT = 500;

let choices = {}; // What the teacher has said. What is missing, the server works out.
let kept = [];
let latestRequest = 0;

/**
 * `page` knows the rest of the form: its `previewPath()`, how to `addFields(body)` and
 * `show(preview)`, how to `forget()` its columns, what to do on a `change(field)`, and how to
 * `store(body)`, which gives the address to go to.
 */
export function startUpload(page) {
  async function update() {
    const number = ++latestRequest;
    let ready = false;
    form.ariaBusy = "true";
    await submitting(form, async () => {
      try {
        const preview = await api("POST", page.previewPath(), request(page));
        if (number !== latestRequest) return;
        showReading(preview);
        page.show(preview);
        ready = !preview.problem;
      } catch (error) {
        if (number !== latestRequest) return;
        byId("preview").hidden = byId("problem").hidden = true;
        throw error;
      }
    });
    if (number !== latestRequest) return;
    form.ariaBusy = "false";
    byId("reading").hidden = false;
    byId("import").disabled = !ready;
  }

  form.addEventListener("change", ({ target }) => {
    if (!fields.file.files.length) return;
    if (target.name === "file") {
      [choices, kept] = [{}, []];
      for (const name of ROWS) fields[name].value = "";
      if (fields.title) fields.title.value = target.files[0].name.replace(/(\.[a-z]+)+$/i, "");
    } else if ([...LAYOUT, ...ROWS].includes(target.name)) {
      choices[target.name] = target.value;
    } else if (target.name === "keep") {
      const row = Number(target.value);
      kept = target.checked ? [...kept, row] : kept.filter((other) => other !== row);
    } else if (!page.change(target)) return;
    if (["file", ...LAYOUT].includes(target.name)) {
      page.forget();
      fields.confirm_scores.checked = false; // The teacher vouched for the scores that they saw.
    }
    update();
  });

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submitting(form, async () => location.assign(await page.store(request(page))));
  });
}

function request(page) {
  const [file] = fields.file.files;
  if (file.size > Number(form.dataset.mostBytes)) throw new Error(form.dataset.tooLarge);
  const body = new FormData();
  body.set("file", file);
  for (const name of ["title", "confirm_scores", "random_sample"])
    if (fields[name]) body.set(name, fieldValue(fields[name]));
  for (const [name, value] of Object.entries(choices)) body.set(name, value);
  const skipped = fields.skip_rows.value.normalize("NFKC").match(/\d+/g) ?? [];
  body.set("skip_rows", JSON.stringify(skipped.map(Number)));
  body.set("keep_rows", JSON.stringify(kept));
  page.addFields(body);
  return body;
}

function showReading(preview) {
  const sheets = preview.sheets.map((name) => [name, name]);
  if (preview.asks === "sheet") offer(fields.sheet, [["", "—"], ...sheets], "");
  else offer(fields.sheet, sheets, preview.sheet);
  fields.format.value = preview.format;
  fields.encoding.value = preview.encoding ?? "";
  fields.encoding.parentElement.hidden = !preview.encoding;
  fields.header_row.value = preview.header_row;
  fields.near_ids.parentElement.hidden = preview.asks !== "near_ids" && !choices.near_ids;
  for (const name of ["sheet", "attempts", "near_ids"])
    fields[name].ariaInvalid = String(name === preview.asks);
  showLeftOut(preview.left_out);
  const problem = byId("problem");
  const isNew = preview.problem && preview.problem !== problem.textContent;
  Object.assign(problem, { textContent: preview.problem, hidden: !preview.problem });
  if (isNew) problem.scrollIntoView({ block: "nearest" });
  byId("preview").hidden = false;
}

function showLeftOut(rows) {
  const section = byId("left-out");
  const words = section.dataset;
  const keep = (row) => {
    const checked = kept.includes(row);
    const box = element("input", { type: "checkbox", name: "keep", value: row, checked });
    return element("label", { className: "check nowrap" }, box, fill(words.keep, { row }));
  };
  const line = ({ row, reason, text, kept: instead }) => {
    const canCount = [undefined, "attempt", "unfinished", "footer"].includes(reason);
    const why = reason ? fill(words[reason], { row: instead }) : "";
    const cells = [String(row), text ?? "", why, canCount ? keep(row) : ""];
    return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  };
  const counted = kept.filter((row) => !rows.some((other) => other.row === row));
  const listed = [...counted.map((row) => ({ row })), ...rows.slice(0, SHOWN_LEFT_OUT)];
  const focused = document.activeElement.name === "keep" && document.activeElement.value;
  section.querySelector("tbody").replaceChildren(...listed.map(line));
  section.querySelector("summary").textContent = fill(words.text, { count: rows.length });
  section.hidden = !listed.length;
  if (rows.some(({ reason }) => reason !== "title")) section.open = true;
  if (focused) section.querySelector(`[value="${focused}"]`)?.focus();
}

/** A list with nothing to choose between is left out. */
export function offer(select, entries, chosen) {
  const options = [...new Map(entries)].map(([value, label]) => new Option(label, value));
  select.replaceChildren(...options);
  select.value = chosen ?? "";
  select.parentElement.hidden = options.length < 2;
}
