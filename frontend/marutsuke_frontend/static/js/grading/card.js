// One answer on the grader's desk, with what they have chosen for it so far.

import { sum } from "../dom.js";

export class Card {
  comment = "";
  cursor = 0;
  #chosen = new Map(); // Level ids by item key: they outlive a change of points.
  #typed = "";

  constructor(task, question) {
    this.update(task, question);
  }

  update(task, question) {
    this.task = task;
    this.items = question.items.filter(({ key }) => task.items.includes(key));
    this.move(0);
  }

  levelOf(item) {
    return item.levels.find(({ id }) => id === this.#chosen.get(item.key));
  }

  get firstGap() {
    return this.items.findIndex((item) => !this.levelOf(item));
  }

  get scores() {
    return Object.fromEntries(
      this.items.map((item) => [item.key, this.levelOf(item)?.points ?? 0]),
    );
  }

  get total() {
    return sum(Object.values(this.scores));
  }

  moveTo(index) {
    this.cursor = Math.max(0, Math.min(index, this.items.length - 1));
    this.#typed = "";
  }

  move(steps) {
    this.moveTo(this.cursor + steps);
  }

  choose(index, level) {
    this.#chosen.set(this.items[index].key, level.id);
    this.moveTo(index + 1);
  }

  /** Keys spell out points. The cursor moves on once they can mean only one level. */
  type(character) {
    const settled = this.#typed && this.levelOf(this.items[this.cursor]);
    if (settled && character !== "." && !this.#beginning(this.#typed + character).length) {
      this.move(1);
    }
    const item = this.items[this.cursor];
    this.#typed = (this.#typed + character).replace(/^\./, "0.");
    const level = item.levels.find(({ points }) => String(points) === this.#typed);
    const possible = this.#beginning(this.#typed).length;
    this.#chosen.set(item.key, level?.id);
    if (level && possible === 1) this.move(1);
    // After a point that leads nowhere, its digit must not be taken for a score of its own.
    else if (!possible && character !== ".") this.#typed = "";
  }

  #beginning(typed) {
    return this.items[this.cursor].levels.filter(({ points }) => String(points).startsWith(typed));
  }

  step(steps) {
    const item = this.items[this.cursor];
    const level = item.levels[item.levels.indexOf(this.levelOf(item)) + steps];
    if (level) this.#chosen.set(item.key, level.id);
  }
}
