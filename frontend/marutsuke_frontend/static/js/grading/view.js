// Drawing the grading screen's frame, and a single answer.

import { byId, element, fill, fromTemplate, setText } from "../dom.js";

const QUOTED_CHARACTERS = 40;

export const message = (name, values) => fill(byId("messages").dataset[name], values);

/** Text with every second piece marked. */
export const marked = (pieces) =>
  pieces.map((piece, at) => (at % 2 ? element("mark", {}, piece) : piece));

export function quote(text) {
  const characters = [...text];
  const cut = characters.length > QUOTED_CHARACTERS ? "…" : "";
  return characters.slice(0, QUOTED_CHARACTERS).join("") + cut;
}

export function showView(name) {
  byId("grading").dataset.view = name;
}

export function showQuestion({ prompt, reference_answers: references }) {
  byId("prompt").textContent = prompt;
  byId("prompt-box").hidden = !prompt;
  byId("references").replaceChildren(...references.map((text) => element("li", {}, text)));
  byId("references-box").hidden = !references.length;
}

export function showAnswer(task) {
  byId("answer").textContent = task.text;
  byId("answer").dataset.task = task.id;
  setText(byId("length"), { count: task.length });
  setText(byId("count"), { count: task.count });
  byId("count").hidden = task.count < 2;
  byId("rules").replaceChildren(...ruleBadges(task));
  byId("alone").hidden = !task.blind;
  showView("answer");
}

export const ruleBadges = (task) =>
  task.broken_rules.map(({ label }) => element("span", { className: "badge bad" }, label));

export function showLast(card) {
  byId("undo").disabled = !card;
  const name = card?.isGrid ? "lastGroup" : "last";
  byId("last").textContent = card ? message(name, summaryOf(card)) : "";
}

const summaryOf = ({ total, tasks }) => ({
  points: total ?? 0,
  count: tasks.length,
  answer: quote(tasks[0].text),
});

export function showProgress({ counts, to_go: left }) {
  setText(byId("progress"), { done: counts.human, left: left ?? counts.open });
  byId("progress").hidden = !counts.open;
}

export function showNext(next) {
  const link = byId("next");
  link.hidden = !next;
  byId("leave").classList.toggle("primary", !next);
  if (!next) return;
  link.href = `/batches/${next.batch_id}/grade`;
  setText(link, next);
}

export function showSaving({ taskIds, obstacle }) {
  const state = obstacle ? "stuck" : taskIds.length ? "saving" : "saved";
  byId("saving").className = state;
  byId("saving").textContent = message(state, { count: taskIds.length });
}

/** Why the server is out of reach, if it is. */
export function showObstacle(error) {
  const signedOut = [401, 403].includes(error?.status);
  byId("obstacle").hidden = !error;
  byId("sign-in").hidden = !signedOut;
  const explained = signedOut ? "signedOut" : error?.status === 0 && "offline";
  byId("obstacle-text").textContent = explained ? message(explained) : error?.message;
}

export function showNotice(text) {
  byId("notice").textContent = text;
}

/** It stays until it is dismissed: the grader may be several answers further on by now. */
export function showRefusal(text) {
  const refusal = fromTemplate("refusal");
  refusal.firstElementChild.textContent = text;
  refusal.lastElementChild.onclick = () => refusal.remove();
  byId("refusals").append(refusal);
}

/** Open a dialog, and call `then` if its form is sent. */
export function ask(id, then) {
  const dialog = byId(id);
  dialog.querySelector("form").onsubmit = ({ submitter }) => {
    dialog.querySelector(":focus")?.blur(); // Or it would swallow keys until the next frame.
    dialog.close();
    if (submitter?.value !== "cancel") then();
    return false;
  };
  dialog.showModal();
}
