// Draws a spectrum with its axes.
import { clamp, ticks } from "./canvas.js";
import { fixed, mhz } from "./format.js";

/** @typedef {{lowHz: number, highHz: number}} Range */
/** @typedef {Range & {levels: ArrayLike<number>}} Trace Levels in dB are evenly spread, and NaN where nothing was heard. */

/** @param {import("./wire.js").Span & import("./wire.js").Levels} spectrum @returns {Trace} */
export function traceOf({ low_hz, high_hz, psd_dbfs_hz, packed }) {
  const levels = packed ? Array.from(atob(packed.levels), (byte) => packed.base_dbfs_hz + (byte.charCodeAt(0) || NaN) * packed.step_db)
    : psd_dbfs_hz.map((dB) => dB ?? NaN);
  return { lowHz: low_hz, highHz: high_hz, levels };
}

export const gutter = 36, axisHeight = 20;

/** In MHz, with the digits that an axis's step needs. @param {number} hz @param {number} stepHz */
export const frequencyLabel = (hz, stepHz) => mhz(hz, Math.max(0, Math.ceil(6 - Math.log10(stepHz) - 1e-9)));

/** Follows the floor and the peaks slowly, so that the axis does not jump with each call. */
export class Scale {
  floorDB = NaN;
  peakDB = NaN;

  /** @param {ArrayLike<number>} levels */
  follow(levels) {
    const heard = Float32Array.from(levels).filter(Number.isFinite).sort();
    if (!heard.length) return;
    const floorDB = heard[heard.length >> 2], peakDB = heard[heard.length - 1];
    if (!(Math.abs(floorDB - this.floorDB) < 3)) this.floorDB = floorDB;
    this.peakDB = this.peakDB > peakDB ? this.peakDB - 0.02 : peakDB;
  }

  get lowDB() {
    return 5 * Math.floor(this.floorDB / 5 - 1);
  }

  get highDB() {
    return Math.max(this.lowDB + 40, 10 * Math.ceil(this.peakDB / 10 + 0.6));
  }
}

/**
 * Fills the top of the surface, down to bottom, and puts the frequencies below that.
 * @param {import("./canvas.js").Surface} surface @param {Trace} trace @param {Scale} scale @param {number} bottom
 */
export function plot({ pen, width, colour }, { lowHz, highHz, levels }, { lowDB, highDB }, bottom) {
  const across = width - gutter, top = 6;
  const y = (/** @type {number} */ dB) => bottom - (bottom - top) * clamp((dB - lowDB) / (highDB - lowDB), 0, 1);
  const [line, muted] = [colour("line"), colour("muted")];

  pen.textAlign = "right";
  for (const dB of ticks(lowDB, highDB, bottom / 28).values) {
    pen.fillStyle = line;
    pen.fillRect(gutter, Math.round(y(dB)), across, 1);
    pen.fillStyle = muted;
    pen.fillText(fixed(dB), gutter - 5, y(dB));
  }
  pen.textAlign = "center";
  const { step, values } = ticks(lowHz, highHz, across / 64);
  for (const hz of values) {
    const x = Math.round(gutter + (across * (hz - lowHz)) / (highHz - lowHz));
    pen.fillStyle = line;
    pen.fillRect(x, top, 1, bottom - top + 3);
    pen.fillStyle = muted;
    if (x > gutter + 16 && x < width - 24) pen.fillText(frequencyLabel(hz, step), x, bottom + 11);
  }

  const x = (/** @type {number} */ k) => gutter + (across * (k + 0.5)) / levels.length;
  pen.strokeStyle = pen.fillStyle = colour("accent");
  pen.lineJoin = "round";
  pen.lineWidth = 1.25;
  for (let k = 0; k < levels.length; k++) {
    if (Number.isNaN(levels[k])) continue;
    const first = k;
    pen.beginPath();
    for (; k < levels.length && !Number.isNaN(levels[k]); k++) pen.lineTo(x(k), y(levels[k]));
    pen.stroke();
    pen.lineTo(x(k - 1), bottom);
    pen.lineTo(x(first), bottom);
    pen.globalAlpha = 0.14;
    pen.fill();
    pen.globalAlpha = 1;
  }
}
