// The editor's cards for items and deductions.

import { byId, element, fromTemplate, sum } from "../dom.js";
import { field, numberIn, show } from "./fields.js";

const usedKeys = new Set();
const cards = () => [...byId("items").children];
const deducts = (card) => "deduction" in card.dataset;
const nameOf = (card) => field(card, "item-title").value.trim() || card.dataset.key;

export function addItem({ levels = [{ points: 0 }, { points: 1 }], deduction, ...item } = {}) {
  const card = fromTemplate(deduction ? "deduction" : "item");
  const key = item.key ?? freshKey();
  usedKeys.add(key);
  card.dataset.key = key;
  Object.assign(field(card, "item-title"), { value: item.title ?? "", placeholder: key });
  field(card, "description").value = item.description ?? "";
  field(card, "aspect").value = item.aspect ?? "";
  field(card, "requires-any").value = String(item.requires_any ?? false);
  card.querySelector("details").open = Boolean(item.aspect || item.requires?.length);
  if (deduction) {
    field(card, "deduction").value = deduction;
    field(card, "per-occurrence").value = String(item.per_occurrence ?? false);
    field(card, "max-deduction").value = item.max_deduction ?? "";
  } else {
    for (const level of levels) addLevel(card, level);
  }
  // A new item goes above the deductions, so that they can depend on it.
  const below = item.key || deduction ? null : cards().find(deducts);
  byId("items").insertBefore(card, below ?? null);
  offerConditions(card, item.requires ?? []);
  return card;
}

export function addLevel(card, { id, points, label = "" } = { points: highest(card) + 1 }) {
  const row = fromTemplate("level");
  if (id) row.dataset.id = id;
  field(row, "points").value = points;
  field(row, "label").value = label;
  card.querySelector("tbody").append(row);
}

export function moveUp(card) {
  card.after(card.previousElementSibling);
}

export const earnable = () => sum(cards().map(highest));

export const readItems = () =>
  cards().map((card) => ({
    key: card.dataset.key,
    title: field(card, "item-title").value,
    description: field(card, "description").value,
    aspect: field(card, "aspect").value,
    requires: requiredBy(card),
    requires_any: field(card, "requires-any").value === "true",
    ...(deducts(card) ? deductionOf(card) : { levels: levelsOf(card) }),
  }));

/** Bring each card in line with the others, after any change. */
export function refreshItems() {
  for (const card of cards()) {
    offerConditions(card, requiredBy(card));
    const above = card.previousElementSibling;
    const required = requiredBy(card);
    card.querySelector("[data-move]").hidden = !above || required.includes(above.dataset.key);
    show(card.querySelector(".how-many"), required.length > 1);
    if (deducts(card)) show(card.querySelector(".limit"), deductionOf(card).per_occurrence);
  }
  const aspects = new Set(cards().map((card) => field(card, "aspect").value.trim()));
  aspects.delete("");
  byId("aspects").replaceChildren(...[...aspects].map((value) => element("option", { value })));
}

/** A box for each earlier item. Those that stay are not rebuilt: one may have the focus. */
function offerConditions(card, required) {
  const all = cards();
  const earlier = all.slice(0, all.indexOf(card)).filter((each) => !deducts(each));
  const list = card.querySelector(".conditions");
  const offered = JSON.stringify(earlier.map((each) => [each.dataset.key, nameOf(each)]));
  list.parentElement.hidden = !earlier.length;
  if (list.dataset.offered === offered) return;
  list.dataset.offered = offered;
  list.replaceChildren(
    ...earlier.map((each) => {
      const value = each.dataset.key;
      const box = element("input", { type: "checkbox", value, checked: required.includes(value) });
      return element("label", { className: "check" }, box, nameOf(each));
    }),
  );
}

const requiredBy = (card) =>
  [...card.querySelectorAll(".conditions :checked")].map((box) => box.value);

const deductionOf = (card) => ({
  deduction: numberIn(card, "deduction"),
  per_occurrence: field(card, "per-occurrence").value === "true",
  max_deduction: numberIn(card, "max-deduction"),
});

const levelsOf = (card) =>
  [...card.querySelectorAll("tbody tr")].map((row) => ({
    id: row.dataset.id ?? null,
    points: field(row, "points").valueAsNumber,
    label: field(row, "label").value,
  }));

const highest = (card) => Math.max(0, ...levelsOf(card).map((level) => level.points || 0));

/** A, B, C…, never the key of an item that was just removed: its grades would carry over. */
function freshKey() {
  for (let number = 0; ; number++) {
    const key = number < 26 ? String.fromCharCode(65 + number) : `item${number + 1}`;
    if (!usedKeys.has(key)) return key;
  }
}
