// Records how the grader works, from the grading screen's events. See docs/slips.md.
//
// Nothing here is waited for, and nothing is tried again: a lost trace costs no grade.

import { api } from "../api.js";
import { byId } from "../dom.js";
import { measure, notePointer, regionAt, regionOf } from "./layout.js";
import { Visit } from "./visit.js";

const SEND_EVERY_MS = 30_000;
const MOST_WAITING = 100;
const MOST_BYTES = 32_000; // A closing page may send 64 kB in all, and grades come first.
const STILL_MS = 100;

const screen = byId("grading");
let dwell = false;
let typing = false;
let visit = null;
const waiting = [];
let waitingBytes = 0;
let sending, settling;

function obey(recording) {
  if (recording.dwell === dwell) return;
  dwell = recording.dwell;
  byId("recording-dwell").hidden = !dwell;
  moved();
}

function begin({ tasks }) {
  finish();
  // The time on a grid of answers belongs to no one of them.
  visit = tasks.length === 1 ? new Visit(tasks[0]) : null;
  moved();
}

function finish() {
  if (!visit) return;
  const trace = visit.finish();
  visit = null;
  waiting.push(trace);
  waitingBytes += JSON.stringify(trace).length;
  const full = waiting.length >= MOST_WAITING || waitingBytes > MOST_BYTES;
  if (full) setTimeout(send);
  else sending ??= setTimeout(send, SEND_EVERY_MS);
}

function send() {
  const traces = waiting.splice(0, MOST_WAITING);
  const options = { keepalive: waitingBytes <= MOST_BYTES, priority: "low" };
  clearTimeout(sending);
  [waitingBytes, sending] = [0, null];
  if (traces.length)
    api("POST", `/batches/${screen.dataset.batch}/traces`, { traces }, options).then(obey, ignore);
}

/** Things may be elsewhere now. They are measured again once the page is still. */
function moved() {
  clearTimeout(settling);
  visit?.setLayout(null);
  if (dwell) settling = setTimeout(() => visit?.setLayout(measure()), STILL_MS);
}

function ignore() {}

const on = (name, act) => document.addEventListener(name, act, { capture: true, passive: true });
const onGrading = (name, act) => on(`grading:${name}`, ({ detail }) => act(detail));
const rest = (device, region) => dwell && visit?.rest(device, region);

onGrading("shown", begin);
onGrading("saved", finish);
onGrading("left", finish);
onGrading("chosen", ({ item, level }) => visit?.choose(item, level));
// After a click the focus moves by itself, and says nothing about the grader.
on("keydown", () => (typing = true));
on("pointerdown", () => (typing = false));
onGrading("moved", ({ item }) => rest("focus", typing ? { item } : null));
on("focusin", ({ target }) => rest("focus", typing ? regionOf(target) : null));
on("pointermove", (event) => {
  if (!dwell || event.pointerType === "touch") return;
  if (notePointer(event)) moved();
  rest("pointer", regionAt(visit?.layout, event.clientX, event.clientY));
});
document.documentElement.addEventListener("pointerleave", () => rest("pointer", null));
on("scroll", moved);
addEventListener("resize", moved);
new ResizeObserver(moved).observe(screen);
on("visibilitychange", () => {
  visit?.setHidden(document.hidden);
  if (document.hidden) send();
  moved();
});
addEventListener("pagehide", send);

api("GET", `/courses/${byId("recording").dataset.course}/recording`).then(obey, ignore);
