// The browser's own storage. Where it is switched off or full, the page works without it.

function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export const read = (key) => attempt(() => JSON.parse(localStorage.getItem(key)));
export const write = (key, value) =>
  attempt(() => localStorage.setItem(key, JSON.stringify(value)));
export const remove = (key) => attempt(() => localStorage.removeItem(key));

/** The keys that begin so, in order, each with its value. */
export function entries(prefix) {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  return keys
    .filter((key) => key.startsWith(prefix))
    .sort()
    .map((key) => [key, read(key)]);
}
