// The grading screen. Answers are fetched ahead and saved behind, so a key press never waits.

import { api } from "../api.js";
import { byId } from "../dom.js";
import { Card } from "./card.js";
import { commandFor } from "./keys.js";
import { Outbox } from "./outbox.js";
import * as view from "./view.js";

const AHEAD = 6;
const TICK_MS = 300;
const PROGRESS_MS = 2000;
const RENEW_MS = 30_000;
const ABSENT_MS = 5 * 60_000;
const QUOTED_CHARACTERS = 40;

const batchPath = `/batches/${byId("grading").dataset.batch}`;
const desk = []; // The first card is on the screen.
let marked = [];
const outbox = new Outbox({ onChange: () => view.showSaving(outbox), onRefused });
let question = null;
let claiming = false;
let progressAt = 0;
let renewedAt = Date.now();
let activeAt = Date.now();
let finished = false;

const commands = {
  type: (character) => edit((card) => card.type(character)),
  move: (steps) => edit((card) => card.move(steps)),
  step: (steps) => edit((card) => card.step(steps)),
  comment: () => byId("comment").focus(),
  leaveComment: () => byId("comment").blur(),
  save() {
    const [card] = desk;
    if (!card) return;
    if (card.firstGap >= 0) {
      if (card.firstGap <= card.cursor) view.showNotice(view.message("incomplete"));
      edit(() => card.moveTo(card.firstGap));
      return;
    }
    view.announce("saved", card);
    outbox.save(card);
    marked.push(card);
    advance();
  },
  skip() {
    if (!desk.length) return;
    outbox.skip(desk[0]);
    advance();
  },
  undo() {
    if (!marked.length) return;
    desk.unshift(marked.pop());
    desk[0].moveTo(0);
    show();
  },
};

function edit(change) {
  if (!desk.length) return;
  const [card] = desk;
  const before = card.items.map((item) => card.levelOf(item));
  change(card);
  card.items.forEach((item, index) => {
    const level = card.levelOf(item);
    if (level && level !== before[index])
      view.announce("chosen", card, { item: item.key, level: level.id, points: level.points });
  });
  view.showChoices(desk[0]);
}

function advance() {
  desk.shift();
  view.showNotice("");
  show();
  claim();
}

function show() {
  byId("comment").blur();
  byId("undo").disabled = !marked.length;
  if (desk.length)
    view.showCard(desk[0], (index, level) => edit((card) => card.choose(index, level)));
  else view.showView(finished ? "finished" : "waiting");
}

async function claim() {
  if (claiming || desk.length > AHEAD / 2) return;
  claiming = true;
  try {
    const have = [...desk, ...outbox.cards].map(({ task }) => task.id);
    const reply = await api("POST", `${batchPath}/claims`, { limit: AHEAD - desk.length, have });
    if (reply.rubric_version !== question?.rubric_version) await loadRubric();
    const wasEmpty = !desk.length;
    desk.push(...reply.tasks.map((task) => new Card(task, question)));
    if (wasEmpty && desk.length) show();
  } catch (error) {
    if (!desk.length) view.showNotice(error.message);
  } finally {
    claiming = false;
  }
}

/** Fetch the rubric, and bring the cards on the desk in line with it. Their choices are kept. */
async function loadRubric(...returning) {
  const cards = [...returning, ...desk];
  const tasks = await Promise.all(cards.map(({ task }) => api("GET", `/tasks/${task.id}`)));
  const fresh = await api("GET", `/questions/${byId("grading").dataset.question}`);
  if (question && fresh.rubric_version !== question.rubric_version)
    view.showNotice(view.message("rubric"));
  question = fresh;
  for (const [index, card] of cards.entries()) card.update(tasks[index], question);
  view.showQuestion(question);
  show();
}

async function onRefused(card, error) {
  if (error.code === "StaleTask") {
    await loadRubric(card).catch(() => {}); // If this fails, its next save is refused again.
    marked = marked.filter((other) => other !== card);
    // Behind the answer on the screen, or keys meant for that one would land on it.
    if (!desk.includes(card)) desk.splice(1, 0, card);
    show();
  }
  const answer = [...card.task.text].slice(0, QUOTED_CHARACTERS).join("");
  view.showRefusal(`${view.message("refused", { points: card.total, answer })} ${error.message}`);
}

async function checkProgress() {
  progressAt = Date.now();
  const batch = await api("GET", batchPath).catch(() => null);
  if (!batch) return;
  view.showProgress(batch);
  finished = ["done", "released"].includes(batch.state);
  if (!desk.length) show();
}

/** A long answer takes longer to read than a spot check's hold lasts. */
function renewHolds() {
  if (Date.now() - renewedAt < RENEW_MS || Date.now() - activeAt > ABSENT_MS) return;
  renewedAt = Date.now();
  api("POST", `${batchPath}/claims`, { limit: 0 }).catch(() => {});
}

async function tick() {
  if (desk.length) renewHolds();
  const idle = !desk.length && !finished;
  if (idle && !document.hidden) await claim();
  if (!document.hidden && (idle || Date.now() - progressAt > PROGRESS_MS)) await checkProgress();
  setTimeout(tick, TICK_MS);
}

document.addEventListener("keydown", (event) => {
  const [name, ...values] = commandFor(event) ?? [];
  if (!name) return;
  event.preventDefault();
  commands[name](...values);
});

// A control that kept the focus after a click would take the next Enter for itself.
byId("grading").addEventListener("click", (event) => {
  if (event.detail) event.target.closest("button, summary")?.blur();
});
for (const name of ["save", "skip", "undo"]) byId(name).onclick = commands[name];
byId("comment").oninput = ({ target }) => {
  desk[0].comment = target.value;
};

for (const sign of ["keydown", "pointermove", "wheel"]) {
  addEventListener(sign, () => {
    activeAt = Date.now();
  });
}
addEventListener("beforeunload", (event) => {
  if (outbox.cards.length) event.preventDefault();
});
addEventListener("pagehide", () => {
  api("DELETE", `${batchPath}/claims`, undefined, { keepalive: true }).catch(() => {});
});

tick();
