// The calls that the page knows of, each under its uid.

/** @typedef {import("./wire.js").Transmission} Transmission */

export const keptCalls = 100;
/** This many changes are remembered, which is more than come while a request is on its way. */
const keptChanges = 500;

/**
 * The items of both lists, with those of the first in place of their older selves.
 * @template T @param {T[]} newer @param {T[]} older @param {(item: T) => unknown} key
 */
export function merge(newer, older, key) {
  const known = new Set(newer.map(key));
  return [...newer, ...older.filter((item) => !known.has(key(item)))];
}

/** @template {{start?: string, start_s: number}} T @param {T[]} items */
export function newestFirst(items) {
  const atMs = (/** @type {T} */ item) => (item.start ? Date.parse(item.start) : 1000 * item.start_s);
  return items.toSorted((a, b) => atMs(b) - atMs(a));
}

/** @param {Transmission[]} newer @param {Transmission[]} older */
const latest = (newer, older) => newestFirst(merge(newer, older, (call) => call.uid).filter((call) => !call.withdrawn));

export class Calls {
  /** @type {Map<string, Transmission>} By uid. A channel can hold two, while one is provisional. */
  onAir = new Map();
  /** @type {Transmission[]} */
  #recent = [];
  /** @type {Map<string, Transmission>} The stream's ends and revisions since its snapshot, which overrule any reply. */
  #changes = new Map();

  /** Begins again from a snapshot. The rows stay until take replaces them. @param {Transmission[]} onAir */
  reset(onAir) {
    this.onAir = new Map(onAir.map((call) => [call.uid, call]));
    this.#changes.clear();
  }

  /** Takes an end or a revision. @param {Transmission} call */
  change(call) {
    this.#changes.delete(call.uid);
    this.#changes.set(call.uid, call);
    if (this.#changes.size > keptChanges) this.#changes.delete([...this.#changes.keys()][0]);
    this.#recent = latest([call], this.#recent).slice(0, keptCalls);
  }

  /** Takes the latest calls as the daemon lists them. @param {Transmission[]} listed */
  take(listed) {
    this.#recent = latest([...this.#changes.values()], listed).slice(0, keptCalls);
  }

  /** Those that have ended, newest first. One that was cut and goes on is among those on air instead. */
  get recent() {
    return this.#recent.filter((call) => !this.onAir.has(call.uid));
  }

  /** A channel's calls: on air, then ended. @param {string} channel @param {Transmission[]} listed As the daemon gave them. */
  on(channel, listed) {
    const here = (/** @type {Transmission} */ call) => call.channel === channel;
    const ended = latest([...this.#changes.values()], listed).filter((call) => here(call) && !this.onAir.has(call.uid));
    return [...[...this.onAir.values()].filter(here), ...ended];
  }

  /** What the stream last said of a call, which may be that it is withdrawn. @param {string} uid */
  find(uid) {
    return this.onAir.get(uid) ?? this.#changes.get(uid) ?? this.#recent.find((call) => call.uid === uid);
  }
}
