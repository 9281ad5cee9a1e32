// A stored spectrogram as an image, with time across and frequency up. A cell that was not observed is clear.
import { clamp } from "../canvas.js";
import { contrastDB, shade } from "../waterfall.js";

/** @typedef {import("../wire.js").Spectrogram} Spectrogram */

export class Raster {
  #grid;
  #levels;
  /** Whether each time has an observed cell. */
  #seen;

  /** @param {Spectrogram} grid */
  constructor(grid) {
    const { times, bins, step_db: stepDB } = grid, text = atob(grid.levels), counts = new Uint32Array(256);
    this.#grid = grid;
    this.#levels = new Uint8Array(text.length);
    this.#seen = new Uint8Array(times);
    for (let i = 0; i < text.length; i++) counts[this.#levels[i] = text.charCodeAt(i)]++;
    this.frame = { sinceMs: Date.parse(grid.since), untilMs: Date.parse(grid.until), lowHz: grid.low_hz, highHz: grid.high_hz };
    this.blank = counts[0] === text.length;
    this.unit = grid.dbm_offset_db === null ? "dBFS/Hz" : "dBm/Hz";

    // The floor is the lower quartile, as on the live waterfall.
    let floor = 1;
    for (let below = counts[1]; below < (text.length - counts[0]) / 4; below += counts[floor]) floor++;
    /** The levels at the ends of the colour scale. */
    this.lowDB = this.#decibels(floor) - 3;
    this.highDB = this.lowDB + contrastDB;

    this.image = new OffscreenCanvas(Math.max(1, times), Math.max(1, bins));
    if (this.blank) return;
    const pixels = new ImageData(times, bins), colours = Array.from(counts, (_, level) => shade((level - floor) * stepDB));
    this.#levels.forEach((level, i) => {
      if (!level) return;
      const time = Math.floor(i / bins);
      this.#seen[time] = 1;
      pixels.data.set(colours[level], 4 * ((bins - 1 - (i % bins)) * times + time));
    });
    this.image.getContext("2d")?.putImageData(pixels, 0, 0);
  }

  /** @param {number} level */
  #decibels(level) {
    return this.#grid.base_dbfs_hz + level * this.#grid.step_db + (this.#grid.dbm_offset_db ?? 0);
  }

  /** @param {number} ms */
  #timeAt(ms) {
    return (ms - this.frame.sinceMs) / (1000 * this.#grid.step_s);
  }

  /** NaN where nothing is stored. @param {number} ms @param {number} hz */
  levelAt(ms, hz) {
    const { bins, low_hz, step_hz } = this.#grid, bin = Math.floor((hz - low_hz) / step_hz);
    const level = bin >= 0 && bin < bins && this.#levels[Math.floor(this.#timeAt(ms)) * bins + bin];
    return level ? this.#decibels(level) : NaN;
  }

  /** A period from its first observed cell to its last, if it has any. @param {import("../time.js").Period} period */
  observedIn({ sinceMs, untilMs }) {
    const from = Math.max(0, Math.floor(this.#timeAt(sinceMs))), seen = this.#seen.subarray(from, Math.max(0, Math.ceil(this.#timeAt(untilMs))));
    const edgeMs = (/** @type {number} */ time) => clamp(this.frame.sinceMs + 1000 * this.#grid.step_s * (from + time), sinceMs, untilMs);
    return seen.includes(1) ? { sinceMs: edgeMs(seen.indexOf(1)), untilMs: edgeMs(seen.lastIndexOf(1) + 1) } : undefined;
  }
}
