// Keeping the grader's holds while they are at work, and giving them back when they leave.

import { api } from "../api.js";
import { batchPath } from "./desk.js";

const RENEW_MS = 30_000;
const ABSENT_MS = 5 * 60_000;

export function keepHolds(desk, outbox) {
  let activeAt = Date.now();
  for (const sign of ["keydown", "pointermove", "pointerdown", "wheel"]) {
    addEventListener(sign, () => {
      activeAt = Date.now();
    });
  }
  // A long answer takes longer to read than a spot check's hold lasts.
  setInterval(() => {
    if (desk.card && Date.now() - activeAt < ABSENT_MS)
      api("POST", `${batchPath}/claims`, { limit: 0 }).catch(() => {});
  }, RENEW_MS);

  addEventListener("beforeunload", (event) => {
    if (!outbox.isEmpty) event.preventDefault();
  });
  addEventListener("pagehide", () => {
    // Answers whose grades are still to be sent stay the grader's for as long as a hold lasts.
    if (outbox.isEmpty)
      api("DELETE", `${batchPath}/claims`, undefined, { keepalive: true }).catch(() => {});
  });
}
