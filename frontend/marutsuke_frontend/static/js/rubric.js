// A rubric's arithmetic, to show a total before it is saved. The server has the last word.
//
// `chosen` gives the index of the level chosen for each item key, as a Map or an object.

import { sum } from "./dom.js";

const indexOf = (chosen, key) => (chosen instanceof Map ? chosen.get(key) : chosen[key]);

/** The keys of the items whose condition has failed. One that is still open has not. */
function offKeys(question, chosen) {
  const off = new Set();
  const failed = (key) => off.has(key) || indexOf(chosen, key) === 0;
  for (const { key, requires, requires_any } of question.items) {
    if (requires_any ? requires.every(failed) : requires.some(failed)) off.add(key);
  }
  return off;
}

export const isOff = (question, item, chosen) => offKeys(question, chosen).has(item.key);

export function total(question, chosen, brokenRules = []) {
  if (brokenRules.some(({ penalty }) => penalty === "zero")) return 0;
  const off = offKeys(question, chosen);
  const counted = question.items.filter(({ key }) => !off.has(key));
  const points = sum(counted.map(({ key, levels }) => levels[indexOf(chosen, key)]?.points ?? 0));
  const penalties = brokenRules.map(({ penalty }) => -penalty);
  return Math.max(question.floor, sum([Math.min(points, question.max_points), ...penalties]));
}
