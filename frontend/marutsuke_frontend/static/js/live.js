// Parts of a page that keep themselves up to date. data-live holds the seconds between refreshes,
// or "on-change" for a part that is refreshed only along with others.

import { byId, fetchPage } from "./dom.js";

export async function refresh() {
  const page = await fetchPage(location.href);
  if (page) showLocalTimes(page);
  for (const fresh of page?.querySelectorAll("[data-live]") ?? []) {
    const shown = byId(fresh.id);
    const inUse = shown?.querySelector(":focus-visible, form > .error");
    if (shown && !inUse && !shown.isEqualNode(fresh)) shown.replaceWith(fresh);
  }
}

export function keepFresh() {
  const parts = [...document.querySelectorAll("[data-live]")];
  const seconds = Math.min(...parts.map((part) => Number(part.dataset.live) || Infinity));
  if (seconds === Infinity) return;
  setTimeout(async () => {
    if (!document.hidden) await refresh();
    keepFresh();
  }, seconds * 1000);
}

export function showLocalTimes(page) {
  const style = { dateStyle: "medium", timeStyle: "short" };
  for (const time of page.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, style);
  }
}
