// What the history's address means, and the addresses of records.
import { clamp } from "../canvas.js";
import { nowMs } from "../net.js";
import { currentRoute, currentView, href } from "../route.js";
import { dayMs, parseTime, periodQuery, rfc3339, roundStepMs, secondMs, spanOf } from "../time.js";

/** @typedef {import("../time.js").Period} Period */
/** @typedef {import("../plot.js").Range} Range */
/** @typedef {import("../route.js").Route} Route */
/**
 * @typedef {{type: "call", record: import("../wire.js").Transmission} | {type: "event", record: import("../wire.js").Interference}
 *   | {type: "alert", record: import("../wire.js").Alert}} Item Something that can be drawn and selected.
 */

/** A stored cell is at least a second by 1.7 kHz, so these show a dozen or so. */
export const shortestMs = 10 * secondMs, narrowestHz = 25e3;
export const longestMs = 400 * dayMs;
/** The history's pages are numbered by times within these. */
const earliestMs = Date.UTC(1971, 0), latestMs = Date.UTC(2100, 0);
/** A channel is shown with this much on each side, which holds whatever could cover it. */
const besideHz = 100e3;

/** @type {Route} */
export const noSelection = { call: "", event: "", alert: "", at: "" };

/** The period in an address, or what is wrong with it. One end alone gives a day. @param {Route} route @returns {{period?: Period, problem?: string}} */
export function periodOf({ since, until }) {
  if (!since && !until) return {};
  const bad = [since, until].find((text) => text && !(parseTime(text) >= earliestMs && parseTime(text) < latestMs));
  if (bad) return { problem: `“${bad.slice(0, 40)}” is not a time from 1971 to 2099. Pick a date, or write one like 2026-01-31T18:00Z.` };
  const sinceMs = since ? parseTime(since) : parseTime(until ?? "") - dayMs, untilMs = until ? parseTime(until) : sinceMs + dayMs;
  if (untilMs === sinceMs) return { problem: "The period is empty, because it ends when it begins. Choose a later end." };
  if (untilMs < sinceMs) return { problem: "The period ends before it begins. Choose an end that is after its start." };
  return { period: { sinceMs, untilMs } };
}

/** @param {Route} route @returns {Range | undefined} */
export function rangeOf({ low, high }) {
  const lowHz = Math.round(Number(low) * 1e6), highHz = Math.round(Number(high) * 1e6);
  return lowHz > 0 && highHz > lowHz && highHz < 1e11 ? { lowHz, highHz } : undefined;
}

/** @param {number} hz @param {number} [widthHz] @returns {Range} */
export const around = (hz, widthHz = 0) => ({ lowHz: hz - Math.max(besideHz, widthHz), highHz: hz + Math.max(besideHz, widthHz) });

/** Rounds a period by less than the eye can see, and keeps it within the limits. @param {Period} period @returns {Period} */
export function tidy(period) {
  const wantedMs = clamp(spanOf(period), shortestMs, longestMs), stepMs = roundStepMs(wantedMs / 400), spanMs = Math.round(wantedMs / stepMs) * stepMs;
  const sinceMs = clamp(Math.round((period.sinceMs + period.untilMs - spanMs) / 2 / stepMs) * stepMs, earliestMs, latestMs - spanMs - stepMs);
  return { sinceMs, untilMs: sinceMs + spanMs };
}

/** Another period begins at its first page. @param {Period} period @returns {Route} */
export const periodRoute = (period) => ({ ...periodQuery(period), cursor: "" });

/** @param {Range | undefined} range @returns {Route} */
export const rangeRoute = (range) => ({ low: range && String(Math.round(range.lowHz / 100) / 1e4), high: range && String(Math.round(range.highHz / 100) / 1e4) });

/** When an item was on. An alert that has not cleared lasts until now. @param {Item} item @returns {Period} */
export function lifeOf({ type, record }) {
  const sinceMs = Date.parse(record.start ?? "");
  if (type !== "alert") return { sinceMs, untilMs: sinceMs + 1000 * record.duration_s };
  return { sinceMs, untilMs: Math.max(sinceMs, record.end ? Date.parse(record.end) : record.active ? nowMs() : 0) };
}

/** Alerts and events are looked up by their time, so the address has that too. @param {Item} item @returns {Route} */
export const selectionRoute = ({ type, record }) => ({ ...noSelection, [type]: record.uid, at: type === "call" ? "" : rfc3339(Date.parse(record.start ?? "")) });

/** The address that selects an item and zooms in on it, from any view. The item must have a date. @param {Item} item */
export function closeUpHref(item) {
  const life = lifeOf(item), marginMs = Math.max(20 * secondMs, spanOf(life) / 2), hz = item.record.frequency_hz;
  return href({
    ...(currentView() === "history" ? currentRoute() : { view: "history", list: { call: "", event: "interference", alert: "alerts" }[item.type] }),
    ...periodRoute(tidy({ sinceMs: life.sinceMs - marginMs, untilMs: life.untilMs + marginMs })),
    ...rangeRoute(hz ? around(hz, item.type === "event" ? item.record.width_hz : 0) : undefined),
    ...selectionRoute(item),
  });
}
