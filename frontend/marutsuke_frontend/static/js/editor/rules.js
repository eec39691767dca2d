// The editor's rows for rules on an answer's length and ending.

import { byId, fromTemplate } from "../dom.js";
import { field, numberIn, show } from "./fields.js";

const rows = () => [...byId("rules").querySelectorAll(".text-rule")];

export function addRule({ kind = "max_length", penalty = 1, ...rule } = {}) {
  const row = fromTemplate("rule");
  field(row, "kind").value = kind;
  field(row, "length").value = rule.length ?? "";
  field(row, "count").value = rule.count ?? "characters";
  field(row, "endings").defaultValue = rule.endings?.join(" / ") ?? "";
  row.dataset.endings = JSON.stringify(rule.endings ?? []);
  field(row, "effect").value = penalty === "zero" ? "zero" : "deduct";
  field(row, "penalty").value = penalty === "zero" ? 1 : penalty;
  byId("rules").append(row);
  return row;
}

export function refreshRules() {
  byId("rules").hidden = !rows().length;
  for (const row of rows()) {
    const chosen = [field(row, "kind").value, field(row, "effect").value];
    for (const part of row.querySelectorAll("[data-for]")) {
      show(
        part,
        chosen.some((value) => part.dataset.for.split(" ").includes(value)),
      );
    }
  }
}

export const readRules = () =>
  rows().map((row) => {
    const length = numberIn(row, "length");
    return {
      kind: field(row, "kind").value,
      penalty: numberIn(row, "penalty") ?? "zero",
      ...(length !== null && { length, count: field(row, "count").value }),
      endings: endingsOf(row),
    };
  });

/** Japanese endings are told apart by spaces too; an English one may have several words. */
function endingsOf(row) {
  const { value, defaultValue, disabled } = field(row, "endings");
  if (disabled) return [];
  if (value === defaultValue) return JSON.parse(row.dataset.endings);
  return value
    .split(/[/／,，、・「」“”"]|(?<=\P{ASCII})\s+(?=\P{ASCII})/u)
    .map((ending) => ending.trim().replace(/^[〜～~…]+/, ""))
    .filter(Boolean);
}
