// The one key that gives each level of an item.
//
// A digit always means points, or a deduction's count. Where points take several characters to
// type, each level has a letter too.

const BY_MARK = { "×": "x", "✕": "x", "△": "t", "○": "m", "◯": "m", 〇: "m" };
const SPARE = "tqweryiadfhjklzvbno"; // The letters that are no command.

export const isOneDigitScale = ({ levels }) => levels.every(({ points }) => /^\d$/.test(points));

/**
 * X, T and M (maru, or maximum) go to the levels labelled ×, △ and ○, or else to the lowest,
 * middle and highest. O would look like a zero, and lies right under it.
 */
export function lettersOf({ levels, deduction }) {
  if (deduction) return [];
  const letters = levels.map(() => undefined);
  const give = (place, letter) => {
    if (!letters.includes(letter)) letters[place] ??= letter;
  };
  for (const [place, { label }] of levels.entries()) give(place, BY_MARK[label[0]]);
  give(0, "x");
  give(levels.length - 1, "m");
  for (const place of levels.keys()) {
    for (const letter of SPARE) give(place, letter);
  }
  return letters;
}

/** The key to print on each level. */
export function keysOf(item) {
  if (item.deduction) return item.levels.map((_, count) => (count < 10 ? String(count) : ""));
  if (isOneDigitScale(item)) return item.levels.map(({ points }) => String(points));
  return lettersOf(item).map((letter) => letter?.toUpperCase() ?? "");
}
