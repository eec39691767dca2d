// What every page does.

import { send } from "./forms.js";
import { keepFresh, showLocalTimes } from "./live.js";

const YEAR_SECONDS = 365 * 24 * 60 * 60;

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.api) return;
  event.preventDefault();
  send(event.target);
});

document.addEventListener("change", ({ target }) => {
  target.closest("[data-send-on-change]")?.requestSubmit();
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-print]")) print();
  if (target.matches("[data-language]")) {
    // biome-ignore lint/suspicious/noDocumentCookie: cookieStore needs HTTPS, which a LAN may lack
    document.cookie = `language=${target.dataset.language}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
    location.reload();
  }
});

document.querySelector("[data-send-now]")?.requestSubmit();
showLocalTimes(document);
keepFresh();
