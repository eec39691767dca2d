// The parts of a preview that a question's file and an exam's share.

import { byId, element, fill } from "../dom.js";
import { fields, offer } from "./file.js";

export const positions = (headers) => headers.map((header, at) => [at, header]);
export const optional = (headers) => [["", "—"], ...positions(headers)];
export const positionIn = (select) => (select.value === "" ? null : Number(select.value));

export function showIdentity(headers, columns) {
  const ids = [[], ...headers.keys(), columns.ids].map((each) => [each].flat());
  const label = (id) => id.map((at) => headers[at]).join(" + ") || fields.ids.dataset.none;
  const entries = ids.map((id) => [JSON.stringify(id), label(id)]);
  offer(fields.ids, entries, JSON.stringify(columns.ids));
  offer(fields.name, optional(headers), columns.name);
}

export const chosenIdentity = () => ({
  ids: JSON.parse(fields.ids.value),
  name: positionIn(fields.name),
});

/** The file's first rows, with the columns that are read picked out. */
export function showRows(preview, chosen) {
  const used = chosen.flatMap(({ ids, answer, name, scores, outside }) => {
    const grades = fields.confirm_scores.checked ? Object.values(scores) : [];
    return [...ids, answer, name, ...grades, ...outside];
  });
  const cell = (tag) => (text, at) =>
    element(tag, { className: used.includes(at) ? "used" : "" }, text);
  const row = (tag) => (cells) => element("tr", {}, ...cells.map(cell(tag)));
  byId("rows").replaceChildren(row("th")(preview.headers), ...preview.rows.map(row("td")));
}

export function showDistribution(list, counts = []) {
  const chip = ([score, count]) =>
    element("li", {}, element("b", {}, score || list.dataset.empty), ` × ${count}`);
  list.replaceChildren(...counts.map(chip));
}

export function showFigures(target, figures) {
  const { text, absent } = target.dataset;
  target.textContent = `${fill(text, figures)} ${figures.absent ? fill(absent, figures) : ""}`;
  target.hidden = !figures.answers;
}

export function showDifference(section, difference) {
  section.hidden = !difference;
  if (!difference) return;
  const { added_ids: added, changes } = difference;
  for (const badge of section.querySelectorAll("[data-count]")) {
    const count = difference[badge.dataset.count];
    badge.textContent = fill(badge.dataset.text, { count });
    badge.hidden = !count;
  }
  const shown = (text) => (text === null ? section.dataset.absent : text || section.dataset.blank);
  const row = ({ external_id: id, before, after }) => {
    const cells = [id, shown(before), shown(after)];
    return element("tr", {}, ...cells.map((text) => element("td", { className: "text" }, text)));
  };
  section.querySelector("tbody").replaceChildren(...changes.map(row));
  section.querySelector("table").hidden = !changes.length;
  const list = section.querySelector(".added");
  const more = difference.added > added.length ? ["…"] : [];
  list.textContent = fill(list.dataset.text, { ids: [...added, ...more].join(", ") });
  list.hidden = !added.length;
}
