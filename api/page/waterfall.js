// Joins spectra from several tunings into one trace, and keeps its past as a picture.
import { clamp } from "./canvas.js";

/** @typedef {import("./plot.js").Range} Range */
/** @typedef {import("./plot.js").Trace} Trace */

export const waterfallRows = 150;
export const contrastDB = 36;

// Brightness rises all the way, so the picture reads without colour.
const stops = [[10, 16, 30], [24, 56, 104], [36, 128, 160], [240, 176, 64], [255, 250, 226]];
const palette = Array.from({ length: 256 }, (_, i) => {
  const at = (i / 256) * (stops.length - 1), below = Math.floor(at);
  return [...stops[below].map((v, c) => v + (stops[below + 1][c] - v) * (at - below)), 255];
});

/** The colour of a level, as RGBA. @param {number} overFloorDB */
export const shade = (overFloorDB) => palette[clamp(Math.round((255 * (overFloorDB + 3)) / contrastDB), 0, 255)];

/**
 * Writes source over the part of target that it covers, keeping peaks.
 * @param {Trace} source @param {Range & {levels: Float32Array}} target
 * @param {(point: number, hz: number) => boolean} [take] Whether to write a point.
 */
function overlay(source, target, take = () => true) {
  const stepHz = (target.highHz - target.lowHz) / target.levels.length, count = source.levels.length;
  const place = (/** @type {number} */ k) => (count * (target.lowHz + k * stepHz - source.lowHz)) / (source.highHz - source.lowHz);
  const edge = (/** @type {number} */ hz) => clamp(Math.round((hz - target.lowHz) / stepHz), 0, target.levels.length);
  for (let k = edge(source.lowHz), to = edge(source.highHz); k < to; k++) {
    if (!take(k, target.lowHz + (k + 0.5) * stepHz)) continue;
    let i = clamp(Math.round(place(k)), 0, count - 1), peak = source.levels[i];
    for (const end = Math.min(Math.round(place(k + 1)), count); ++i < end;) peak = Math.max(peak, source.levels[i]);
    target.levels[k] = peak;
  }
}

export class Waterfall {
  trace = { lowHz: 0, highHz: 1, levels: new Float32Array(1).fill(NaN) };
  picture = new OffscreenCanvas(1, waterfallRows);
  #heardMs = new Float64Array(1);
  #merit = new Uint8Array(1);
  /** @type {{trace: Trace, floorDB: number}[]} Newest first. */
  #rows = [];

  /** Changes the view, and redraws the past in it. @param {Range} range @param {number} points */
  frame({ lowHz, highHz }, points) {
    const before = this.trace;
    this.trace = { lowHz, highHz, levels: new Float32Array(points).fill(NaN) };
    overlay(before, this.trace);
    this.#heardMs = new Float64Array(points).fill(performance.now());
    this.#merit = new Uint8Array(points);
    this.picture.width = points;
    this.#rows.forEach((row, y) => this.#paint(row.trace, row.floorDB, y));
  }

  /** Forgets the past, which would otherwise join the present with no gap. */
  clear() {
    this.#rows = [];
    this.trace.levels.fill(NaN);
    this.frame(this.trace, this.trace.levels.length);
  }

  /**
   * Where tunings overlap, a point gives way only to one as good, until it is freshMs old.
   * @param {Trace} piece @param {(hz: number) => number} meritAt A small whole number. @param {number} freshMs
   */
  add(piece, meritAt, freshMs) {
    const now = performance.now();
    overlay(piece, this.trace, (k, hz) => {
      const merit = meritAt(hz);
      if (merit < this.#merit[k] && now - this.#heardMs[k] < freshMs) return false;
      [this.#merit[k], this.#heardMs[k]] = [merit, now];
      return true;
    });
  }

  /** Adds a row, without what is older than holdMs. @param {number} floorDB @param {number} holdMs */
  advance(floorDB, holdMs) {
    const oldestMs = performance.now() - holdMs, { levels } = this.trace;
    this.#heardMs.forEach((ms, k) => { if (ms < oldestMs) levels[k] = NaN; });
    this.#rows = [{ trace: { ...this.trace, levels: levels.slice() }, floorDB }, ...this.#rows.slice(0, waterfallRows - 1)];
    const pen = this.picture.getContext("2d");
    if (!pen) return;
    pen.globalCompositeOperation = "copy";
    pen.drawImage(this.picture, 0, 1);
    this.#paint(this.trace, floorDB, 0);
  }

  /** @param {Trace} trace @param {number} floorDB @param {number} y */
  #paint(trace, floorDB, y) {
    const row = { ...this.trace, levels: new Float32Array(this.picture.width).fill(NaN) };
    overlay(trace, row);
    const line = new ImageData(row.levels.length, 1);
    row.levels.forEach((dB, x) => {
      if (!Number.isNaN(dB - floorDB)) line.data.set(shade(dB - floorDB), 4 * x);
    });
    this.picture.getContext("2d")?.putImageData(line, 0, y);
  }
}
