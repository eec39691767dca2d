// What the grader has decided, sent in the background and in order. A call that cannot get
// through is tried until it does, and is kept in the browser meanwhile, so it outlives the page.

import { api, timely } from "../api.js";
import { byId, fetchPage, meta } from "../dom.js";
import { announce } from "./events.js";
import * as storage from "./storage.js";

const RETRY_MS = 2000;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const mayPass = ({ status }) => status === 0 || status >= 500 || [401, 403, 429].includes(status);
const markerOn = (page) => page?.getElementById("grading")?.dataset.marker;

export class Outbox {
  obstacle = null;
  #prefix = `unsaved/${byId("grading").dataset.marker}/`;
  #waiting = storage.entries(this.#prefix).map(([key, call]) => ({ key, call }));
  #added = 0;

  /** `onRefused` gets the error, the call, and its card unless that was on an earlier page. */
  constructor({ onChange, onRefused }) {
    this.onChange = onChange;
    this.onRefused = onRefused;
    this.#drain();
  }

  get isEmpty() {
    return !this.#waiting.length;
  }

  get taskIds() {
    return [...new Set(this.#waiting.flatMap(({ call }) => call.taskId ?? []))];
  }

  /** The scores are fixed now: the grader may go back and change the card before they are sent. */
  save(card) {
    const { scores, comment, grouped } = card;
    this.#addEach(card, "grade", ({ version }) => ({
      scores,
      comment,
      version,
      in_group: grouped,
    }));
  }

  skip(card) {
    this.#addEach(card, "skip", () => undefined);
  }

  pass(card, note) {
    this.#addEach(card, "pass", () => ({ note }));
  }

  #addEach(card, action, bodyFor) {
    const idle = this.isEmpty;
    for (const task of card.tasks) {
      const key = `${this.#prefix}${Date.now()}-${String(this.#added++).padStart(6, "0")}`;
      const call = { taskId: task.id, action, body: bodyFor(task) };
      storage.write(key, call);
      this.#waiting.push({ key, call, card, task });
    }
    this.onChange();
    if (idle) this.#drain();
  }

  async #drain() {
    while (this.#waiting.length) {
      const { key, call, card } = this.#waiting[0];
      try {
        const path = `/tasks/${call.taskId}/${call.action}`;
        const reply = await api("POST", path, call.body, timely());
        if (call.action === "grade") this.#stored(this.#waiting[0], reply.version);
      } catch (error) {
        if (mayPass(error)) {
          await this.#waitOut(error);
          continue;
        }
        await this.onRefused(error, call, card);
      }
      this.obstacle = null;
      storage.remove(key);
      this.#waiting.shift();
      this.onChange();
    }
  }

  /** A correction, whether waiting already or still to be made, builds on this version. */
  #stored({ call: { taskId }, task }, version) {
    if (task) task.version = version;
    for (const { key, call } of this.#waiting.slice(1)) {
      if (call.taskId !== taskId || call.action !== "grade") continue;
      call.body.version = version;
      storage.write(key, call);
    }
    announce("stored", [{ id: taskId }]);
  }

  async #waitOut(error) {
    this.obstacle = error;
    this.onChange();
    await pause(RETRY_MS);
    if (error.status === 403) await renewCsrfToken();
  }
}

/** Signing in again changes the token. Another person's is no use: the grades would be theirs. */
export async function renewCsrfToken() {
  const page = await fetchPage(location.pathname);
  if (markerOn(page) === markerOn(document))
    meta("csrf-token").content = meta("csrf-token", page).content;
}
