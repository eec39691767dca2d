// Uploading a whole exam, for the first time or again: a card for each question in the file.

import { api } from "../api.js";
import { byId, fill, fromTemplate } from "../dom.js";
import { fieldValue } from "../forms.js";
import {
  chosenIdentity,
  optional,
  positionIn,
  showDifference,
  showDistribution,
  showFigures,
  showIdentity,
  showRows,
} from "./columns.js";
import { fields, form, offer, startUpload } from "./file.js";

const { course, exam } = form.dataset;
const list = byId("questions");
const MARKS = ["max_points", "partial_points", "every_point"];

let cards = []; // Each is a <fieldset> with the `columns` that it was last read with.

function addCard(choice) {
  const card = Object.assign(fromTemplate("question-card"), { columns: choice.columns });
  card.elements.take.checked = !choice.skip;
  card.elements.question_id.value = choice.question_id ?? "";
  cards.push(card);
  list.append(card);
}

function choiceOf(card) {
  const { take, question_id: question, question_title: title } = card.elements;
  const marks = MARKS.map((name) => [name, fieldValue(card.elements[name])]);
  return {
    ...Object.fromEntries(marks.filter(([name]) => card.elements[name].checkValidity())),
    columns: card.columns,
    skip: !take.checked,
    question_id: Number(question.value) || null,
    title: title.value,
  };
}

function show(preview) {
  const chosen = preview.questions.filter(({ choice }) => !choice.skip);
  for (const [index, found] of preview.questions.entries()) {
    if (!cards[index]) addCard(found.choice);
    showCard(cards[index], found, preview.headers);
  }
  showIdentity(preview.headers, cards[0]?.columns ?? { ids: [], name: null });
  offer(fields.add, optional(preview.headers), "");
  showRows(
    preview,
    chosen.map(({ choice }) => choice.columns),
  );
  const likely = cards.filter((card) => card.likely).length;
  byId("likely").hidden = !likely;
  byId("likely-text").textContent = fill(byId("likely-text").dataset.text, { count: likely });
  byId("grades").hidden = !chosen.some(({ scores }) => Object.keys(scores).length);
}

function showCard(card, found, headers) {
  const { choice } = found;
  const controls = card.elements;
  const [scoreKey = card.scoreKey, ...others] = Object.keys(choice.columns.scores);
  const isOffered = controls.question_id.querySelector(`[value="${found.likely_question_id}"]`);
  Object.assign(card, { columns: choice.columns, scoreKey });
  card.likely = !choice.skip && !choice.question_id && isOffered && found.likely_question_id;
  card.querySelector(".name").textContent ||= choice.title;
  controls.question_title.value ||= choice.title;
  controls.max_points.value ||= choice.max_points ?? "";
  offer(
    controls.score,
    scoreKey && !others.length ? optional(headers) : [],
    choice.columns.scores[scoreKey],
  );
  showDistribution(card.querySelector(".chips"), others.length ? [] : found.scores[scoreKey]);
  showFigures(card.querySelector(".figures-read"), found);
  showDifference(card.querySelector(".difference"), found.difference);
  showMarks(card);
}

/** Only a question that is made now, and has answers, needs its full marks. */
function showMarks(card) {
  const { take, question_id: question, max_points: full, partial_points: partial } = card.elements;
  const isNew = take.checked && !question.value;
  card.querySelector(".taken").hidden = !take.checked;
  Object.assign(card.querySelector(".new"), { hidden: !isNew, disabled: !isNew });
  full.required = !card.querySelector(".figures-read").hidden;
  partial.placeholder = full.value ? full.value / 2 : "";
  partial.parentElement.hidden = partial.disabled = card.elements.every_point.checked;
}

/** Whether the change makes the file read differently. */
function change(field) {
  const card = field.closest(".question");
  if (["ids", "name"].includes(field.name)) {
    for (const each of cards) Object.assign(each.columns, chosenIdentity());
  } else if (field.name === "add") {
    addCard({ columns: { ...chosenIdentity(), answer: Number(field.value) } });
  } else if (field.name === "question_id") {
    forgetScores(card);
  } else if (field.name === "score") {
    const at = positionIn(field);
    card.columns.scores = at === null ? {} : { [card.scoreKey]: at };
    fields.confirm_scores.checked = false;
  }
  if (card) showMarks(card);
  if (MARKS.includes(field.name)) return fields.confirm_scores.checked;
  return !["title", "question_title", "random_sample"].includes(field.name);
}

/** Another question has other items, whose columns the server looks for afresh. */
function forgetScores(card) {
  card.columns.scores = card.scoreKey = undefined;
  fields.confirm_scores.checked = false;
}

byId("likely").addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  const likely = cards.filter((card) => card.likely);
  for (const card of likely) {
    card.elements.question_id.value = card.likely;
    forgetScores(card);
  }
  likely[0].elements.question_id.dispatchEvent(new Event("change", { bubbles: true }));
});

startUpload({
  previewPath: () => (exam ? `/exams/${exam}/previews` : `/courses/${course}/previews`),
  addFields: (body) => cards.length && body.set("questions", JSON.stringify(cards.map(choiceOf))),
  forget: () => {
    cards = [];
    list.replaceChildren();
  },
  store: async (body) => {
    const call = exam ? ["PATCH", `/exams/${exam}/answers`] : ["POST", `/courses/${course}/exams`];
    return `/exams/${(await api(...call, body)).id}`;
  },
  show,
  change,
});
