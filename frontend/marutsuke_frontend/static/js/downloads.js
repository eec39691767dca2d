// A download that may be refused: the reason then appears under its button, not in place of the page.

import { element, meta } from "./dom.js";
import { submitting } from "./forms.js";

async function download(url) {
  const response = await fetch(url).catch(() => {
    throw new Error(meta("offline-message").content);
  });
  if (!response.ok) throw new Error((await response.json()).detail);
  const [, name] = response.headers.get("Content-Disposition").split("UTF-8''");
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: decodeURIComponent(name) }).click();
}

for (const form of document.querySelectorAll("[data-download]"))
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submitting(form, () => download(form.dataset.download));
  });
