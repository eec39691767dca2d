// Saves, sent in the background and in order. One that cannot get through is tried until it does.

import { api, renewCsrfToken } from "../api.js";

const RETRY_MS = 2000;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const mayPass = ({ status }) => status === 0 || status >= 500 || [401, 403, 429].includes(status);

export class Outbox {
  obstacle = null;
  #waiting = [];

  constructor({ onChange, onRefused }) {
    this.onChange = onChange;
    this.onRefused = onRefused;
  }

  get cards() {
    return this.#waiting.map(({ card }) => card);
  }

  save(card) {
    // The scores are fixed now: the grader may go back and change the card before they are sent.
    const { scores, comment, task } = card;
    this.#add(card, async () => {
      const grade = await api("POST", `/tasks/${task.id}/grade`, {
        scores,
        comment,
        version: task.version,
      });
      task.version = grade.version;
    });
  }

  skip(card) {
    this.#add(card, () => api("POST", `/tasks/${card.task.id}/skip`));
  }

  #add(card, send) {
    this.#waiting.push({ card, send });
    this.onChange();
    if (this.#waiting.length === 1) this.#drain();
  }

  async #drain() {
    while (this.#waiting.length) {
      const { card, send } = this.#waiting[0];
      try {
        await send();
      } catch (error) {
        if (mayPass(error)) {
          await this.#waitOut(error);
          continue;
        }
        await this.onRefused(card, error);
      }
      this.obstacle = null;
      this.#waiting.shift();
      this.onChange();
    }
  }

  async #waitOut(error) {
    this.obstacle = error;
    this.onChange();
    await pause(RETRY_MS);
    if (error.status === 403) await renewCsrfToken();
  }
}
