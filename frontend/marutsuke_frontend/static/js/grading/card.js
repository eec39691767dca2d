// One answer on the grader's desk, or a group of them, with what has been chosen for it so far.

import { sum } from "../dom.js";
import { isOff, total } from "../rubric.js";
import { isOneDigitScale, lettersOf } from "./scales.js";

const MANY_IDENTICAL = 10;

export class Card {
  comment = "";
  /** The item that keys go to. Past the last one, a key too many changes nothing. */
  cursor = 0;
  /** The members of a group that are to be graded alone. */
  pulled = new Set();
  #chosen = new Map(); // Level ids by item key: they outlive a change of points.
  #typed = "";

  constructor(tasks, question, grouped = false) {
    this.tasks = tasks;
    this.grouped = grouped;
    this.follow(question);
  }

  follow(question) {
    this.question = question;
    this.items = question.items.filter(({ key }) => this.tasks[0].items.includes(key));
    this.moveTo(this.cursor);
  }

  get isGrid() {
    return this.tasks.length > 1;
  }

  /** The tasks that the grade is for. */
  get kept() {
    return this.tasks.filter((task) => !this.pulled.has(task));
  }

  get students() {
    return sum(this.kept.map(({ count }) => count));
  }

  get reachesMany() {
    return this.kept.some(({ count }) => count >= MANY_IDENTICAL);
  }

  /** With one item there is no total to look over, so choosing its level is enough. */
  get savesAtOnce() {
    return this.items.length === 1 && !this.items[0].deduction;
  }

  pull(task) {
    if (!this.pulled.delete(task) && this.kept.length > 1) this.pulled.add(task);
  }

  /** Give up the members that were pulled out. */
  takePulled() {
    const pulled = this.tasks.filter((task) => this.pulled.has(task));
    this.tasks = this.kept;
    this.pulled.clear();
    return pulled;
  }

  levelOf(item) {
    const chosen = item.levels.find(({ id }) => id === this.#chosen.get(item.key));
    return chosen ?? (item.deduction ? item.levels[0] : undefined);
  }

  isOff(item) {
    return isOff(this.question, item, this.#indices);
  }

  get #indices() {
    return new Map(this.items.map((item) => [item.key, item.levels.indexOf(this.levelOf(item))]));
  }

  get #counted() {
    return this.items.filter((item) => !this.isOff(item));
  }

  get firstGap() {
    return this.items.findIndex((item) => !this.levelOf(item) && !this.isOff(item));
  }

  get scores() {
    return Object.fromEntries(this.#counted.map((item) => [item.key, this.levelOf(item).points]));
  }

  /** Text rules count only for a single answer: a group's members each break their own. */
  get total() {
    if (!this.items.some((item) => !item.deduction && this.levelOf(item))) return null;
    const whole = this.items.length === this.question.items.length;
    const rules = whole && !this.isGrid ? this.tasks[0].broken_rules : [];
    return total(this.question, this.#indices, rules);
  }

  get maximum() {
    return Math.min(this.question.max_points, sum(this.items.map((item) => item.max_points)));
  }

  moveTo(index) {
    this.cursor = Math.max(0, Math.min(index, this.items.length));
    this.#typed = "";
  }

  move(step) {
    let index = this.cursor + step;
    while (this.items[index] && this.isOff(this.items[index])) index += step;
    this.moveTo(index);
  }

  choose(index, level) {
    this.#chosen.set(this.items[index].key, level.id);
    this.moveTo(index);
    if (!this.savesAtOnce) this.move(1);
  }

  step(step) {
    const item = this.items[this.cursor];
    const level = item?.levels[item.levels.indexOf(this.levelOf(item)) + step];
    if (level) this.#chosen.set(item.key, level.id);
  }

  /** Take a key for the item at the cursor: "chosen" by it alone, "spelt" in part, or "unknown". */
  press(key) {
    if (this.#endsNumber(key)) this.move(1);
    const item = this.items[this.cursor];
    if (!item) return "unknown";
    const level = this.#typed && /[\d.]/.test(key) ? undefined : levelFor(item, key);
    if (level) {
      this.choose(this.cursor, level);
      return "chosen";
    }
    return /[\d.]/.test(key) && !item.deduction ? this.#spell(item, key) : "unknown";
  }

  /** After "1" on a scale up to 12, a "5" can only be meant for the next item. */
  #endsNumber(key) {
    const item = this.items[this.cursor];
    if (!this.#typed || !this.levelOf(item) || key === ".") return false;
    return !this.savesAtOnce && !beginning(item, this.#typed + key).length;
  }

  #spell(item, key) {
    this.#typed = (this.#typed + key).replace(/^\./, "0.");
    const level = item.levels.find(({ points }) => String(points) === this.#typed);
    const possible = beginning(item, this.#typed).length;
    this.#chosen.set(item.key, level?.id);
    if (level && possible === 1) this.choose(this.cursor, level);
    // After a point that leads nowhere, its digit must not be taken for a score of its own.
    else if (!possible && key !== ".") this.#typed = "";
    return possible ? "spelt" : "unknown";
  }
}

const beginning = (item, typed) =>
  item.levels.filter(({ points }) => String(points).startsWith(typed));

function levelFor(item, key) {
  if (!/\d/.test(key)) return item.levels[lettersOf(item).indexOf(key)];
  if (item.deduction) return item.levels[Math.min(Number(key), item.levels.length - 1)];
  return isOneDigitScale(item) ? item.levels.find(({ points }) => points === +key) : undefined;
}
