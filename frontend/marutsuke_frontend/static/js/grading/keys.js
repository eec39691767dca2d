// The grading screen's keyboard.

import { isComposing } from "../dom.js";

const BY_KEY = {
  Enter: ["save"],
  Backspace: ["undo"],
  ArrowUp: ["move", -1],
  ArrowDown: ["move", 1],
  ArrowLeft: ["step", -1],
  ArrowRight: ["step", 1],
  u: ["undo"],
  s: ["skip"],
  c: ["comment"],
};

/** What a key press asks for, as a name and its arguments, or nothing. */
export function commandFor(event) {
  if (event.repeat || event.altKey) return undefined;
  if (event.target.matches("input, textarea")) {
    return isComposing(event)
      ? undefined
      : { Enter: ["save"], Escape: ["leaveComment"] }[event.key];
  }
  const key = keyOf(event);
  if (event.ctrlKey || event.metaKey) return key === "z" ? ["undo"] : undefined;
  if (key === "Enter" && event.target.matches("a, button, summary")) return undefined;
  return /^[0-9.]$/.test(key) ? ["type", key] : BY_KEY[key];
}

/** With an IME on, a key arrives full-width, as kana or as "Process". Its place still tells. */
function keyOf({ key, code }) {
  const typed = key.normalize("NFKC");
  if (/^[0-9a-z.]$/i.test(typed)) return typed.toLowerCase();
  if (typed in BY_KEY) return typed;
  if (["Period", "Comma", "NumpadDecimal"].includes(code)) return ".";
  return code.match(/^(?:Digit|Numpad|Key)(\w)$/)?.[1].toLowerCase() ?? "";
}
