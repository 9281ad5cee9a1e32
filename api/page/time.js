// Periods of time, and their axes.
import { clock, day, weekday } from "./format.js";

/** @typedef {{sinceMs: number, untilMs: number}} Period */

export const secondMs = 1000, minuteMs = 60_000, hourMs = 3_600_000, dayMs = 86_400_000;

const stepsMs = [
  ...[1, 2, 5, 10, 15, 30].map((n) => n * secondMs), ...[1, 2, 5, 10, 15, 30].map((n) => n * minuteMs),
  ...[1, 2, 3, 6, 12].map((n) => n * hourMs), ...[1, 2, 7, 14, 28].map((n) => n * dayMs),
];
/** The first Monday of Unix time, from which weeks are counted. */
const mondayMs = 4 * dayMs;

/** The shortest round step of at least some length. @param {number} leastMs */
export const roundStepMs = (leastMs) => stepsMs.find((ms) => ms >= leastMs) ?? Math.ceil(leastMs / (28 * dayMs)) * 28 * dayMs;

/** @param {Period} period */
export const spanOf = ({ sinceMs, untilMs }) => untilMs - sinceMs;

/** @param {number} ms */
export const rfc3339 = (ms) => new Date(ms).toISOString().replace(".000Z", "Z");

/** A period as the API and the address take it. @param {Period} period */
export const periodQuery = ({ sinceMs, untilMs }) => ({ since: rfc3339(sinceMs), until: rfc3339(untilMs) });

/** Reads a date or a time, which is in UTC unless it says otherwise. Anything else is NaN. @param {string} text */
export function parseTime(text) {
  const parts = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?(Z|[+ -]\d\d:\d\d)?$/.exec(text);
  // An address turns a plus into a space.
  return parts ? Date.parse(parts[1] + (parts[2] ?? "T00:00") + (parts[3] ?? "Z").replace(" ", "+")) : NaN;
}

/** @param {Period} period */
export function periodName({ sinceMs, untilMs }) {
  const date = (/** @type {number} */ ms) => `${weekday(ms)} ${day(ms)}`, year = (/** @type {number} */ ms) => new Date(ms).getUTCFullYear();
  const time = (/** @type {number} */ ms) => clock(ms).slice(0, sinceMs % minuteMs || untilMs % minuteMs ? 8 : 5);
  const lastMs = untilMs - 1, oneDay = Math.floor(sinceMs / dayMs) === Math.floor(lastMs / dayMs);
  const first = date(sinceMs) + (oneDay || year(sinceMs) !== year(lastMs) ? ` ${year(sinceMs)}` : "");
  if (sinceMs % dayMs === 0 && untilMs % dayMs === 0) return oneDay ? first : `${first} to ${date(lastMs)} ${year(lastMs)}`;
  return oneDay ? `${first}, ${time(sinceMs)} to ${time(untilMs)}` : `${first}, ${time(sinceMs)} to ${date(untilMs)} ${year(untilMs)}, ${time(untilMs)}`;
}

/**
 * Marks round times along a line, from left to right, and names them below it.
 * @param {import("./canvas.js").Surface} surface @param {Period} period @param {number} left @param {number} right @param {number} y
 */
export function timeAxis({ pen, width, colour }, period, left, right, y) {
  const labelPx = 68, perMs = (right - left) / spanOf(period), stepMs = roundStepMs(labelPx / perMs);
  pen.textAlign = "center";
  for (let ms = Math.ceil((period.sinceMs - mondayMs) / stepMs) * stepMs + mondayMs; ms <= period.untilMs; ms += stepMs) {
    const x = Math.round(left + (ms - period.sinceMs) * perMs), midnight = ms % dayMs === 0;
    const text = midnight ? `${weekday(ms)} ${day(ms)}` : clock(ms).slice(0, stepMs < minuteMs ? 8 : 5), half = pen.measureText(text).width / 2;
    pen.fillStyle = colour(midnight && stepMs < dayMs ? "text" : "muted");
    pen.fillRect(Math.min(x, right - 1), y, 1, 4);
    if (x - half >= 0 && x + half <= width) pen.fillText(text, x, y + 12);
  }
}
