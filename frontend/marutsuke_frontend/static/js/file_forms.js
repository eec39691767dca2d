// Forms that post a file to the API call in data-file-api.
//
// data-outcome   on a part of the form: the sentence in which to report; else the page reloads
// data-on-error  on a hidden part of the form: the code of the error that reveals it

import { api } from "./api.js";
import { element, fill } from "./dom.js";
import { submitting } from "./forms.js";
import { refresh } from "./live.js";

async function send(form) {
  const report = form.querySelector("[data-outcome]");
  report?.replaceChildren();
  const reply = await api("POST", form.dataset.fileApi, new FormData(form)).catch((error) => {
    form.querySelector(`[data-on-error="${error.code}"]`)?.removeAttribute("hidden");
    throw error;
  });
  if (!report) return location.reload();
  const { outcome, refused } = report.dataset;
  report.className = "stack";
  report.append(
    element("p", {}, fill(outcome, reply)),
    ...reply.refused.map((row) => element("p", { className: "notice" }, fill(refused, row))),
  );
  form.reset();
  await refresh();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.fileApi) return;
  event.preventDefault();
  // A browser will not send a file that has been saved again since it was chosen.
  submitting(form, () => send(form).finally(() => (form.elements.file.value = "")));
});
