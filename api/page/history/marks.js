// Draws calls, interference and alerts on the picture, and finds the one under a pointer. Each has its own shape, so colour only repeats it.
import { clamp } from "../canvas.js";
import { spanOf } from "../time.js";
import { lifeOf } from "./address.js";

/** @typedef {import("./address.js").Item} Item */
/** @typedef {import("./gestures.js").Box} Box */
/** @typedef {import("../canvas.js").Surface} Surface */
/** @typedef {Box & {item: Item}} Mark */

/** Alerts have a lane of this height above the picture. */
export const laneHeight = 22;
const channelHz = 25e3 / 3;
/** The picture is dark in either colour scheme, so what is drawn on it has fixed colours, and a dark edge for where it is blank. */
const ink = { call: "rgb(255 255 255 / .8)", bar: "#a9bdd6", blocked: "#ff7b72", event: "#ff7ae0", selected: "#5cffc8", edge: "rgb(8 12 22 / .7)" };

/** Where times and frequencies lie in an area. */
export class Projection {
  /** @param {import("./past.js").Frame} frame @param {Box} area */
  constructor(frame, area) {
    this.frame = frame;
    this.area = area;
    this.perMs = (area.right - area.left) / spanOf(frame);
    this.perHz = (area.bottom - area.top) / (frame.highHz - frame.lowHz);
  }

  x = (/** @type {number} */ ms) => this.area.left + (ms - this.frame.sinceMs) * this.perMs;
  y = (/** @type {number} */ hz) => this.area.bottom - (hz - this.frame.lowHz) * this.perHz;
  msAt = (/** @type {number} */ x) => this.frame.sinceMs + (x - this.area.left) / this.perMs;
  hzAt = (/** @type {number} */ y) => this.frame.lowHz + (this.area.bottom - y) / this.perHz;

  /** @param {import("./past.js").Frame} part @returns {Box} */
  box({ sinceMs, untilMs, lowHz, highHz }) {
    return { left: this.x(sinceMs), right: this.x(untilMs), top: this.y(highHz), bottom: this.y(lowHz) };
  }
}

/** @param {Box} box @returns {[x: number, y: number, width: number, height: number]} */
export const rect = ({ left, top, right, bottom }) => [left, top, right - left, bottom - top];

/** @param {Box} box @param {number} xPx @param {number} yPx @returns {Box} */
const grown = ({ left, top, right, bottom }, xPx, yPx) => ({ left: left - xPx, top: top - yPx, right: right + xPx, bottom: bottom + yPx });

/** Widens a box until it can be seen, and cuts it off just outside the area. @param {Box} box @param {number} leastPx @param {Box} area */
function visible({ left, right, top, bottom }, leastPx, area) {
  const x = Math.max(0, leastPx - (right - left)) / 2, y = Math.max(0, leastPx - (bottom - top)) / 2, beyondPx = 8;
  if (right + x < area.left || left - x > area.right || bottom + y < area.top || top - y > area.bottom) return undefined;
  const across = (/** @type {number} */ px) => Math.round(clamp(px, area.left - beyondPx, area.right + beyondPx));
  const down = (/** @type {number} */ px) => Math.round(clamp(px, area.top - beyondPx, area.bottom + beyondPx));
  return { left: across(left - x), right: across(right + x), top: down(top - y), bottom: down(bottom + y) };
}

/** The marks of the items that are in view. @param {Item[]} items @param {Projection} view @returns {Mark[]} */
export function place(items, view) {
  const { area, frame } = view;
  return items.flatMap((item) => {
    const life = lifeOf(item), hz = item.record.frequency_hz;
    if (item.type === "alert") {
      const box = visible(view.box({ ...frame, ...life }), 0, area);
      return box ? { ...box, left: Math.max(box.left, area.left) - 6, right: Math.max(box.right, box.left + 6), top: area.top - laneHeight, bottom: area.top - 2, item } : [];
    }
    // Impulses and sweeps have no frequency, and cover them all.
    const halfHz = Math.max(channelHz, item.type === "event" ? item.record.width_hz : item.record.bandwidth_hz ?? 0) / 2;
    const signal = view.box({ ...frame, ...life, ...(hz && { lowHz: hz - halfHz, highHz: hz + halfHz }) });
    // The outline stands off, so that the signal shows inside it.
    const box = item.type === "event" ? visible(grown(signal, 2, 2), 10, area) : visible(grown(signal, 0, 2), 3, area);
    return box ? { ...box, item } : [];
  });
}

/** @param {Surface} surface @param {import("../wire.js").Alert} alert */
const alertColour = ({ colour }, { severity }) => colour({ info: "accent", warning: "alert", critical: "critical" }[severity]);

/** An alert's triangle, with its tip at a point. @param {Surface} surface @param {import("../wire.js").Alert} alert @param {number} x @param {number} y */
export function alertShape(surface, alert, x, y) {
  const { pen, colour } = surface;
  pen.fillStyle = alertColour(surface, alert);
  pen.strokeStyle = colour("panel");
  pen.lineWidth = 1;
  pen.beginPath();
  pen.moveTo(x, y);
  pen.lineTo(x + 6, y + 11);
  pen.lineTo(x - 6, y + 11);
  pen.closePath();
  pen.stroke();
  pen.fill();
}

/** @param {CanvasRenderingContext2D} pen @param {Box} box @param {string} style @param {number} width @param {number[]} [dashes] */
function outline(pen, box, style, width, dashes = []) {
  const [x, y, across, down] = rect(box), nudge = (width % 2) / 2;
  [pen.strokeStyle, pen.lineWidth] = [ink.edge, width + 1];
  pen.strokeRect(x + nudge - 0.5, y + nudge - 0.5, across + 1, down + 1);
  [pen.strokeStyle, pen.lineWidth] = [style, width];
  pen.setLineDash(dashes);
  pen.strokeRect(x + nudge, y + nudge, across, down);
  pen.setLineDash([]);
}

/** Draws what lies on the picture, which the caller has clipped to. @param {Surface} surface @param {Mark[]} marks @param {Mark | undefined} selected @param {Projection} view */
export function paintMarks({ pen }, marks, selected, view) {
  for (const mark of marks) if (mark.item.type === "call") outline(pen, mark, mark.item.record.blocked ? ink.blocked : ink.call, mark.item.record.blocked ? 2 : 1);
  for (const mark of marks) if (mark.item.type === "event") outline(pen, mark, ink.event, 2, [5, 3]);
  if (!selected) return;
  if (selected.item.type !== "alert") return outline(pen, grown(selected, 4, 4), ink.selected, 2);
  const x = Math.round(view.x(lifeOf(selected.item).sinceMs));
  outline(pen, { ...view.area, left: x, right: x }, ink.selected, 1);
}

/** Draws the alerts' lane: a triangle where each was raised, and a line until it cleared. @param {Surface} surface @param {Mark[]} marks @param {Projection} view */
export function paintAlerts(surface, marks, { area, frame }) {
  // The gravest are drawn last, on top.
  for (const severity of ["info", "warning", "critical"]) {
    for (const { item, left, right, top } of marks) {
      if (item.type !== "alert" || item.record.severity !== severity) continue;
      surface.pen.fillStyle = alertColour(surface, item.record);
      if (lifeOf(item).sinceMs >= frame.sinceMs) alertShape(surface, item.record, Math.min(left + 6, area.right - 6), top + 6);
      surface.pen.fillRect(left + 6, top + 15, Math.max(0, Math.min(right, area.right) - left - 6), 2);
    }
  }
}

/**
 * Stands in for calls that cannot be drawn: bars that are taller where a channel was busier. They stand just above it, so that its signal shows.
 * @param {Surface} surface @param {import("../wire.js").Occupancy} report @param {Projection} view
 * @param {import("./raster.js").Raster | undefined} raster It keeps a bar off the part of its interval that was not observed.
 */
export function paintOccupancy({ pen }, { series, intervals }, view, raster) {
  const tallestPx = 7, ends = intervals.map(({ start, end }) => {
    const whole = { sinceMs: Date.parse(start), untilMs: Date.parse(end) }, { sinceMs, untilMs } = raster?.observedIn(whole) ?? whole;
    return [view.x(sinceMs), view.x(untilMs)];
  });
  for (const [style, edgePx] of /** @type {const} */ ([[ink.edge, 1], [ink.bar, 0]])) {
    pen.fillStyle = style;
    for (const { frequency_hz: hz, occupancy } of series) {
      const foot = Math.round(Math.min(view.y(hz + channelHz / 2), view.y(hz) - 3));
      occupancy.forEach((share, i) => {
        if (share) pen.fillRect(ends[i][0], foot + edgePx, Math.max(1, ends[i][1] - ends[i][0] - 1), -Math.ceil(tallestPx * share) - 2 * edgePx);
      });
    }
  }
}

/** The nearest mark within reach. A call wins over the interference around it. @param {Mark[]} marks @param {import("./gestures.js").Point} at @param {number} reachPx */
export function markAt(marks, { x, y }, reachPx) {
  const away = (/** @type {Mark} */ mark) => Math.hypot(x - clamp(x, mark.left, mark.right), y - clamp(y, mark.top, mark.bottom));
  const rank = (/** @type {Mark} */ mark) => away(mark) + (mark.item.type === "call" ? 0 : 3) + (mark.item.type === "alert" ? Math.abs(x - mark.left) / 1e4 : 0);
  return marks.filter((mark) => away(mark) <= reachPx).sort((a, b) => rank(a) - rank(b))[0];
}
