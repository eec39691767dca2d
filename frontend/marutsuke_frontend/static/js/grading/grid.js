// Drawing a group of answers.

import { byId, fromTemplate, setText } from "../dom.js";
import { MEMBER_KEYS } from "./keys.js";
import { marked, message, ruleBadges, showView } from "./view.js";

export function showGrid(card, onPull) {
  const members = card.tasks.map((task, place) => drawMember(task, place, onPull));
  byId("grid").replaceChildren(...members);
  showView("group");
  showPulled(card);
}

/** How many of the members are on the screen. Nobody should grade what they cannot see. */
export function membersInView() {
  const members = [...byId("grid").children];
  const bottom = innerHeight - roomForRubric();
  const hidden = members.findIndex(
    (member) => member.getBoundingClientRect().bottom + scrollY > bottom,
  );
  return hidden < 0 ? members.length : Math.max(hidden, 1);
}

export function showPulled(card) {
  card.tasks.forEach((task, place) => {
    byId("grid").children[place].ariaPressed = card.pulled.has(task);
  });
  setText(byId("reach"), { count: card.kept.length, students: card.students });
}

/** On a narrow screen the rubric is under the grid, and has to be in view too. */
function roomForRubric() {
  const [grid, rubric] = ["grid", "rubric"].map((id) => byId(id).getBoundingClientRect());
  return rubric.top < grid.bottom ? 0 : Math.min(rubric.height, innerHeight / 2);
}

function drawMember(task, place, onPull) {
  const member = fromTemplate("member");
  const [key, text, notes] = member.children;
  member.dataset.task = task.id;
  key.textContent = MEMBER_KEYS[place].toUpperCase();
  text.append(...marked(task.pieces));
  notes.append(...ruleBadges(task));
  if (task.count > 1) notes.prepend(message("students", { count: task.count }));
  member.onclick = () => onPull(place);
  return member;
}
