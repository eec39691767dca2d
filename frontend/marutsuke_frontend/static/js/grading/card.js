// One answer on the grader's desk, with what they have chosen for it so far.

import { sum } from "../dom.js";

const DIGITS = 10;

/**
 * The key for each level: its points where those are single digits, and otherwise its place.
 * An item with more levels than digits has none, and its points are typed out.
 */
export function keysOf({ levels }) {
  if (levels.length > DIGITS) return levels.map(() => "");
  const byPoints = levels.every(({ points }) => Number.isInteger(points) && points < DIGITS);
  return levels.map(({ points }, place) => String(byPoints ? points : place));
}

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

  type(character) {
    const item = this.items[this.cursor];
    if (item.levels.length <= DIGITS) {
      const level = item.levels[keysOf(item).indexOf(character)];
      if (level) this.choose(this.cursor, level);
      return;
    }
    const begins = (typed) => item.levels.some(({ points }) => String(points).startsWith(typed));
    this.#typed = begins(this.#typed + character) ? this.#typed + character : character;
    this.#chosen.set(
      item.key,
      item.levels.find(({ points }) => String(points) === this.#typed)?.id,
    );
  }

  step(steps) {
    const item = this.items[this.cursor];
    const level = item.levels[item.levels.indexOf(this.levelOf(item)) + steps];
    if (level) this.#chosen.set(item.key, level.id);
  }
}
