// The grading screen's keyboard.

import { isComposing } from "../dom.js";

export const MEMBER_KEYS = "abcdefghijkl";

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
  p: ["pass"],
  g: ["switchMode"],
  "?": ["shortcuts"],
};

const IN_COMMENT = {
  Enter: ["endComment"],
  Escape: ["leaveComment"],
  ArrowUp: ["recallComment", -1],
  ArrowDown: ["recallComment", 1],
};

/** What a key press asks for, as a name and its arguments, or nothing. */
export function commandFor(event) {
  if (event.repeat || event.altKey || document.querySelector("dialog[open]")) return undefined;
  const control = event.ctrlKey || event.metaKey;
  if (event.target.id === "comment") {
    if (isComposing(event)) return undefined;
    return control && event.key === "Enter" ? ["keepComment"] : IN_COMMENT[event.key];
  }
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) return undefined;
  const key = keyOf(event);
  if (control) return key === "z" ? ["undo"] : undefined;
  if (key === "Enter" && event.target.matches("a, button, summary")) return undefined;
  if (event.shiftKey && /^[a-z]$/.test(key)) return ["pull", MEMBER_KEYS.indexOf(key)];
  return BY_KEY[key] ?? (/^[0-9a-z.]$/.test(key) ? ["press", key] : undefined);
}

/** With an IME on, a key arrives full-width, as kana or as "Process". Its place still tells. */
function keyOf({ key, code, shiftKey }) {
  const typed = key.normalize("NFKC");
  if (/^[0-9a-z.]$/i.test(typed)) return typed.toLowerCase();
  if (typed in BY_KEY) return typed;
  if (["Period", "Comma", "NumpadDecimal"].includes(code)) return ".";
  if (code === "Slash" && shiftKey) return "?";
  return code.match(/^(?:Digit|Numpad|Key)(\w)$/)?.[1].toLowerCase() ?? "";
}
