// The grading screen: what each key and button does.

import { byId, setText } from "../dom.js";
import { keepComment, loadComments, recallComment } from "./comments.js";
import { announce } from "./events.js";
import { showPulled } from "./grid.js";
import { showEvidence } from "./help.js";
import { showChoices } from "./items.js";
import { commandFor } from "./keys.js";
import { keepHolds } from "./presence.js";
import { Screen } from "./screen.js";
import * as view from "./view.js";

/** These act on the card that is on the screen. */
const onCard = {
  press(card, key) {
    const outcome = edit(card, () => card.press(key));
    if (outcome === "unknown") view.showNotice(view.message("unknown", { key: key.toUpperCase() }));
    if (outcome === "chosen" && card.savesAtOnce) onCard.save(card);
  },
  choose(card, index, level) {
    edit(card, () => card.choose(index, level));
    if (card.savesAtOnce) onCard.save(card);
  },
  move: (card, step) => edit(card, () => card.move(step)),
  step: (card, step) => edit(card, () => card.step(step)),
  pull(card, place) {
    if (!card.isGrid || !card.tasks[place]) return;
    card.pull(card.tasks[place]);
    showPulled(card);
  },
  save(card) {
    if (card.firstGap >= 0) {
      const begun = card.total !== null;
      edit(card, () => card.moveTo(card.firstGap));
      if (begun || !card.savesAtOnce) view.showNotice(view.message("incomplete"));
    } else if (card.reachesMany) {
      setText(byId("many-text"), { points: card.total ?? 0, count: card.students });
      view.ask("many", () => commit(card));
    } else commit(card);
  },
  skip(card) {
    card.pulled.clear();
    leave((taken) => outbox.skip(taken));
  },
  pass(card) {
    if (card.isGrid) return view.showNotice(view.message("passAlone"));
    byId("note").value = "";
    view.ask("passing", () => leave((taken) => outbox.pass(taken, byId("note").value)));
  },
  comment: () => byId("comment").focus(),
  endComment(card) {
    byId("comment").blur();
    if (card.firstGap < 0) onCard.save(card);
  },
};

const always = {
  undo() {
    if (!desk.marked.length) return;
    if (desk.card) announce("left", desk.card.tasks);
    desk.goBack();
    view.showNotice("");
    screen.show({ again: true });
  },
  switchMode() {
    if (desk.card) announce("left", desk.card.tasks);
    desk.switchMode();
    moveOn();
  },
  shortcuts: () => byId("shortcuts").showModal(),
  leaveComment: () => byId("comment").blur(),
  recallComment,
  keepComment,
};

function run(name, ...values) {
  if (name in always) always[name](...values);
  else if (desk.card) onCard[name](desk.card, ...values);
}

function edit(card, change) {
  const [cursor, before] = [card.cursor, card.items.map((item) => card.levelOf(item))];
  const outcome = change();
  card.items.forEach((item, index) => {
    const level = card.levelOf(item);
    if (level && level !== before[index])
      announce("chosen", card.kept, { item: item.key, level: level.id, points: level.points });
    if (index === card.cursor && index !== cursor) announce("moved", card.kept, { item: item.key });
  });
  view.showNotice("");
  showChoices(card);
  showEvidence(card);
  return outcome;
}

function commit(card) {
  if (card !== desk.card || card.firstGap >= 0) return; // The rubric changed behind the dialog.
  announce("saved", card.kept);
  desk.marked.push(desk.take());
  outbox.save(card);
  moveOn();
}

function leave(send) {
  announce("left", desk.card.tasks);
  send(desk.take());
  moveOn();
}

function moveOn() {
  view.showNotice("");
  screen.show();
  screen.refill();
}

const screen = new Screen({
  onChoose: (index, level) => run("choose", index, level),
  onPull: (place) => run("pull", place),
});
const { desk, outbox } = screen;

document.addEventListener("keydown", (event) => {
  const command = commandFor(event);
  if (!command) return;
  event.preventDefault();
  run(...command);
});

byId("grading").addEventListener("click", ({ target, detail }) => {
  // A control that kept the focus after a click would take the next Enter for itself.
  if (detail) target.closest("button, summary")?.blur();
  const command = target.closest("[data-command]")?.dataset.command;
  if (command) run(command);
});

byId("comment").oninput = ({ target }) => {
  desk.card.comment = target.value;
};
byId("comment").onfocus = loadComments;

// The on-screen keyboard shrinks the window too, but only while a comment is typed.
addEventListener("resize", () => {
  if (document.activeElement !== byId("comment")) screen.fit();
});

byId("mode").ariaPressed = desk.inGroups;
loadComments();
keepHolds(desk, outbox);
