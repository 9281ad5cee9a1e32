// The reply to a question that changes. A new question cancels the last, so a late reply never takes a newer one's place.
import { get, why } from "./net.js";

/** @template T */
export class Answer {
  /** @type {T | undefined} The reply to the present question. */
  value;
  /** @type {T | undefined} The same or, while that is awaited, the reply before, which keeps the page from flickering. */
  latest;
  failure = "";
  #key = "";
  #askedMs = 0;
  /** @type {((signal: AbortSignal) => Promise<T>) | undefined} */
  #work;
  /** @type {AbortController | undefined} */
  #request;
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  get waiting() {
    return this.value === undefined && !this.failure;
  }

  /** Does nothing if that is already the question. @param {string} path @param {import("./net.js").Query} query */
  ask(path, query) {
    this.find(JSON.stringify([path, query]), (signal) => get(path, query, signal));
  }

  /** The same for a question that takes several requests. @param {string} key @param {(signal: AbortSignal) => Promise<T>} work */
  find(key, work) {
    if (key === this.#key) return;
    [this.#key, this.#work, this.value, this.failure] = [key, work, undefined, ""];
    void this.#run();
  }

  /** Asks again, unless the reply is on its way, or is good and under maxAgeMs old, and says whether it did. @param {number} maxAgeMs */
  refresh(maxAgeMs) {
    const due = !this.#request && (Boolean(this.failure) || performance.now() - this.#askedMs >= maxAgeMs);
    if (due) void this.#run();
    return due;
  }

  drop() {
    this.#request?.abort();
    this.#request = this.#work = this.value = this.latest = undefined;
    this.#key = this.failure = "";
  }

  async #run() {
    if (!this.#work) return;
    this.#request?.abort();
    const request = (this.#request = new AbortController());
    this.#askedMs = performance.now();
    let value, failure = "";
    try {
      value = await this.#work(request.signal);
    } catch (error) {
      failure = why(error);
    }
    if (request !== this.#request) return;
    [this.#request, this.value, this.latest, this.failure] = [undefined, value, value, failure];
    this.#changed();
  }
}
