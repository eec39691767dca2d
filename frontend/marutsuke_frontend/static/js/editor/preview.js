// What an edit would change, shown before it is saved.

import { byId, element, fromTemplate, setText } from "../dom.js";

/** The value of the button that closed the dialog; empty if it was cancelled. */
export function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue);
  });
}

export function confirmChanges({ batches }) {
  byId("changes").replaceChildren(...batches.map(describe));
  return ask(byId("preview"));
}

function describe(batch) {
  const section = fromTemplate("change");
  section.querySelector("h3").textContent = batch.title;
  for (const line of section.querySelectorAll("[data-count]")) {
    const count = batch[line.dataset.count];
    line.hidden = !count;
    setText(line, { count });
  }
  for (const line of section.querySelectorAll("[data-audit]")) {
    line.hidden = line.dataset.audit !== batch.audit;
  }
  const table = section.querySelector("table");
  table.hidden = !batch.examples.length;
  table.tBodies[0].append(...batch.examples.map((each) => example(each, table.dataset)));
  return section;
}

function example({ text, before, after, broken_rules }, { language, unmarked }) {
  const answer = element("div", { className: "excerpt", lang: language }, text);
  const rules = broken_rules.map((words) => element("small", {}, words));
  const totals = [before, after].map((total) =>
    element("td", { className: "number fit" }, String(total ?? unmarked)),
  );
  return element("tr", {}, element("td", {}, answer, ...rules), ...totals);
}
