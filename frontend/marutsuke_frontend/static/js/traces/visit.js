// One visit to one answer. Its times are milliseconds from when the answer was shown.

const SHORTEST_DWELL_MS = 100;
// The server's limits.
const MOST_LOOKS = 1000;
const MOST_LAYOUTS = 10;

export class Visit {
  layout = null;
  #start = performance.now();
  #resting = new Map();
  #hiddenSince = document.hidden ? 0 : null;
  #trace;

  constructor(task) {
    const lists = { choices: [], dwells: [], layouts: [] };
    this.#trace = { task_id: task, shown_at: Date.now(), hidden: 0, ...lists };
  }

  get #now() {
    return Math.round(performance.now() - this.#start);
  }

  choose(item, level) {
    keep(this.#trace.choices, { at: this.#now, item, level }, MOST_LOOKS);
  }

  /** The pointer or the focus is now on this region, or with null on none. */
  rest(device, region) {
    const before = this.#resting.get(device);
    if (JSON.stringify(before?.region) === JSON.stringify(region)) return;
    this.#resting.set(device, { region, at: this.#now });
    if (!before?.region) return;
    const duration = this.#now - before.at;
    if (duration >= SHORTEST_DWELL_MS)
      keep(this.#trace.dwells, { ...before.region, at: before.at, duration }, MOST_LOOKS);
  }

  setLayout(layout) {
    if (this.layout) keep(this.#trace.layouts, { ...this.layout, until: this.#now }, MOST_LAYOUTS);
    this.layout = layout && this.#hiddenSince === null ? { ...layout, at: this.#now } : null;
  }

  setHidden(hidden) {
    if (this.#hiddenSince !== null) this.#trace.hidden += this.#now - this.#hiddenSince;
    this.#hiddenSince = hidden ? this.#now : null;
    for (const device of this.#resting.keys()) this.rest(device, null);
  }

  finish() {
    this.setLayout(null);
    this.setHidden(false);
    return { ...this.#trace, duration: this.#now };
  }
}

function keep(list, entry, most) {
  if (list.length < most) list.push(entry);
}
