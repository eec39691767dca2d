// Keeping the screen in step with the desk, and the desk with the server.

import { api } from "../api.js";
import { byId } from "../dom.js";
import { batchPath, Desk } from "./desk.js";
import { announce } from "./events.js";
import { membersInView, showGrid } from "./grid.js";
import { showHelp } from "./help.js";
import { showItems } from "./items.js";
import { Outbox, renewCsrfToken } from "./outbox.js";
import * as view from "./view.js";

const POLL_MS = 2000;
const FIRST_IDLE_POLL_MS = 300;

export class Screen {
  #finished = false;
  #claimError = null;
  #idlePolls = 0;
  #timer;
  #shown;
  #reported = new WeakSet();

  /** `onChoose` and `onPull` take the clicks on a level and on a member of a group. */
  constructor({ onChoose, onPull }) {
    Object.assign(this, { onChoose, onPull });
    this.outbox = new Outbox({
      onChange: () => this.#onOutbox(),
      onRefused: (...refusal) => this.#onRefused(...refusal),
    });
    this.desk = new Desk(this.outbox, { onQuestion: (...both) => this.#onQuestion(...both) });
    if (!this.outbox.isEmpty) view.showSaving(this.outbox);
    this.#poll();
  }

  show(detail) {
    const { card, marked, inGroups } = this.desk;
    byId("comment").blur();
    byId("mode").ariaPressed = inGroups;
    view.showLast(marked.at(-1));
    if (card) {
      this.#idlePolls = 0;
      this.#finished = false;
      byId("comment").value = card.comment;
      showItems(card, this.onChoose);
      this.#showTexts();
      scrollTo(0, 0);
      announce("shown", card.tasks, detail);
    } else {
      view.showView(this.#finished ? "finished" : "waiting");
      this.#pollIn(FIRST_IDLE_POLL_MS);
    }
    showHelp(card);
  }

  #showTexts() {
    const { card } = this.desk;
    this.#shown = card;
    if (card.isGrid) showGrid(card, this.onPull);
    else view.showAnswer(card.tasks[0]);
    this.fit();
  }

  /** The members of a grid that the window or a message has pushed out are left for the next. */
  fit() {
    const { card } = this.desk;
    if (card !== this.#shown || !card?.isGrid || membersInView() === card.tasks.length) return;
    this.desk.split(membersInView());
    this.#showTexts();
  }

  async refill() {
    try {
      if (!(await this.desk.refill())) return;
      this.#claimError = null;
      this.#showFirst();
    } catch (error) {
      this.#claimError = error;
      if (error.status === 403) await renewCsrfToken();
    } finally {
      this.#showObstacle();
    }
  }

  #showFirst() {
    const idle = ["waiting", "finished"].includes(byId("grading").dataset.view);
    if (idle && this.desk.card) this.show();
  }

  #showObstacle() {
    view.showObstacle(this.outbox.obstacle ?? (this.desk.card ? null : this.#claimError));
    this.fit();
  }

  #onOutbox() {
    view.showSaving(this.outbox);
    this.#showObstacle();
    if (this.outbox.isEmpty) this.refill();
  }

  #onQuestion(question, before) {
    view.showQuestion(question);
    if (before && before.rubric_version !== question.rubric_version) {
      view.showRefusal(view.message("rubric"));
      this.show({ again: true });
    }
  }

  async #onRefused(error, { taskId, action }, card) {
    if (action === "skip") return;
    if (card && error.code === "StaleTask") {
      if (this.desk.cards.includes(card) && this.#reported.has(card)) return;
      this.#reported.add(card);
      await this.desk.reload(card).catch(() => {}); // If this fails, it is refused once more.
      this.desk.putBack(card);
      this.#showFirst();
    }
    const task =
      card?.tasks.find(({ id }) => id === taskId) ??
      (await api("GET", `/tasks/${taskId}`).catch(() => ({ text: "…" })));
    const answer = view.quote(task.text);
    view.showRefusal(`${view.message(`${action}Refused`, { answer })} ${error.message}`);
  }

  #pollIn(ms) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#poll(), ms);
  }

  async #poll() {
    if (!document.hidden) {
      await this.refill();
      await this.#checkProgress().catch(() => {});
    }
    const idle = !this.desk.card && !this.#finished;
    this.#pollIn(Math.min(POLL_MS, idle ? FIRST_IDLE_POLL_MS * ++this.#idlePolls : POLL_MS));
  }

  async #checkProgress() {
    const batch = await api("GET", batchPath);
    view.showProgress(batch);
    if (this.desk.card) return;
    const next = await api("GET", `${batchPath}/next`);
    const was = this.#finished;
    this.#finished = ["done", "released"].includes(batch.state) && this.outbox.isEmpty;
    if (this.desk.card) return;
    view.showNext(next);
    view.showView(this.#finished ? "finished" : "waiting");
    if (this.#finished && !was) byId(next ? "next" : "leave").focus();
  }
}
