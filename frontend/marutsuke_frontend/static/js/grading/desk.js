// The cards that the grader holds. They are fetched ahead, so a key press never waits.

import { api, timely } from "../api.js";
import { byId } from "../dom.js";
import { Card } from "./card.js";
import * as storage from "./storage.js";

const AHEAD = 6;

const { batch, question: questionId } = byId("grading").dataset;
export const batchPath = `/batches/${batch}`;
export const questionPath = `/questions/${questionId}`;

export class Desk {
  /** The first is on the screen. */
  cards = [];
  marked = [];
  question = null;
  inGroups = Boolean(storage.read(`groups/${batch}`));
  #claiming = false;
  #mustRelease = false;

  constructor(outbox, { onQuestion }) {
    this.outbox = outbox;
    this.onQuestion = onQuestion;
  }

  get card() {
    return this.cards[0];
  }

  /** Returns whether the server was asked. */
  async refill() {
    if (this.#claiming || !this.#wantsMore) return false;
    this.#claiming = true;
    try {
      if (this.#mustRelease) await api("DELETE", `${batchPath}/claims`);
      this.#mustRelease = false;
      const reply = await this.#claim();
      if (reply.rubric_version !== this.question?.rubric_version) await this.reload();
      if (!this.#mustRelease) this.cards.push(...this.#cardsOf(reply));
      return true;
    } finally {
      this.#claiming = false;
    }
  }

  get #wantsMore() {
    if (!this.inGroups && !this.#mustRelease) return this.cards.length <= AHEAD / 2;
    // A grid is chosen by the grades before it, so it is asked for as late as possible.
    return this.cards.length <= 1 && this.outbox.isEmpty;
  }

  #claim() {
    const held = this.cards.flatMap(({ tasks }) => tasks.map(({ id }) => id));
    const have = [...held, ...this.outbox.taskIds];
    if (this.inGroups) return api("POST", `${batchPath}/groups`, { have }, timely());
    const limit = AHEAD - this.cards.length;
    return api("POST", `${batchPath}/claims`, { limit, have }, timely());
  }

  #cardsOf({ tasks, together = 0, pieces }) {
    const members = tasks.slice(0, together).map((task, at) => ({ ...task, pieces: pieces[at] }));
    const grids = together ? [new Card(members, this.question, true)] : [];
    return [...grids, ...this.#alone(tasks.slice(together))];
  }

  #alone(tasks) {
    return tasks.map((task) => new Card([task], this.question));
  }

  /** Fetch the rubric, and bring the cards in line with it. Their choices are kept. */
  async reload(...returning) {
    const tasks = [...returning, ...this.cards].flatMap((card) => card.tasks);
    const fresh = await Promise.all(tasks.map(({ id }) => api("GET", `/tasks/${id}`)));
    const before = this.question;
    this.question = await api("GET", questionPath);
    for (const [at, task] of tasks.entries()) Object.assign(task, fresh[at]);
    for (const card of [...returning, ...this.cards]) card.follow(this.question);
    this.onQuestion(this.question, before);
  }

  /** Take the card off the screen. Any members that were pulled out of it come next, alone. */
  take() {
    const card = this.cards.shift();
    this.cards.unshift(...this.#alone(card.takePulled()));
    return card;
  }

  /** Leave the members of the grid from this one on to a grid of their own. */
  split(count) {
    const rest = this.card.tasks.splice(count);
    for (const task of rest) this.card.pulled.delete(task);
    this.cards.splice(1, 0, new Card(rest, this.question, true));
  }

  goBack() {
    this.cards.unshift(this.marked.pop());
    this.card.moveTo(0);
  }

  /** Behind the card on the screen, or keys meant for that one would land on it. */
  putBack(card) {
    this.marked = this.marked.filter((other) => other !== card);
    if (this.cards.includes(card)) return;
    card.moveTo(0);
    this.cards.splice(1, 0, card);
  }

  switchMode() {
    this.inGroups = !this.inGroups;
    storage.write(`groups/${batch}`, this.inGroups);
    this.cards = [];
    this.#mustRelease = true;
  }
}
