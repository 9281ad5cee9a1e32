// A ground transmitter's level, frequency error and depth, and its channel's noise, over time.
import { clamp, painter } from "../canvas.js";
import { h, patch } from "../dom.js";
import { fixed, length, moment } from "../format.js";
import { axisHeight } from "../plot.js";
import { spanOf, timeAxis } from "../time.js";
import { note } from "../widgets.js";

/** @typedef {import("../wire.js").Figures} Figures */
/** @typedef {{name: string, key: keyof Figures, unit: string, factor: number, digits: number, leastSpan: number}} Measure */

/** A chart is never finer than leastSpan, so that a steady transmitter looks steady. @param {Figures[]} all @returns {Measure[]} */
export function measuresOf(all) {
  const calibrated = all.some((figures) => figures.power_dbm !== null) && all.every((figures) => figures.power_dbm !== null || figures.power_dbfs === null);
  return [
    { name: "Level", key: calibrated ? "power_dbm" : "power_dbfs", unit: calibrated ? " dBm" : " dBFS", factor: 1, digits: 1, leastSpan: 10 },
    { name: "Frequency error", key: "offset_hz", unit: " Hz", factor: 1, digits: 0, leastSpan: 100 },
    { name: "AM depth", key: "depth", unit: "%", factor: 100, digits: 0, leastSpan: 20 },
    { name: "Channel noise", key: "noise_dbfs_hz", unit: " dBFS/Hz", factor: 1, digits: 1, leastSpan: 10 },
  ];
}

/** @param {Figures | undefined} figures @param {Measure} measure */
export function figure(figures, { key, unit, factor, digits }) {
  const value = figures?.[key] ?? null;
  return value === null ? undefined : fixed(value * factor, digits) + unit;
}

/** @param {Figures[]} all @param {Measure} measure */
const lastFigure = (all, measure) => figure(all.findLast((figures) => figures[measure.key] !== null), measure) ?? "not measured";

const gutter = 40, titleHeight = 22;

export function healthCharts() {
  const canvas = h("canvas", { class: "health", role: "img" }), caption = note();
  /** @type {import("../wire.js").Health | undefined} */
  let health;
  /** @type {import("../time.js").Period | undefined} */
  let period;
  /** @type {number | undefined} Where the pointer is. */
  let pointedX;

  const redraw = painter(canvas, (surface) => {
    if (!health || !period) return;
    const { pen, width, height, colour } = surface, { points } = health, { sinceMs } = period, stepMs = 1000 * health.step_s, perMs = (width - gutter) / spanOf(period);
    const xs = points.map((point) => clamp(gutter + (Date.parse(point.start) + stepMs / 2 - sinceMs) * perMs, gutter + 2, width - 2));
    const measures = measuresOf(points), rowHeight = (height - axisHeight) / measures.length, at = pointedX;
    const pointed = at === undefined ? -1 : xs.reduce((best, x, i) => (Math.abs(x - at) < Math.abs(xs[best] - at) ? i : best), 0);

    measures.forEach((measure, row) => {
      const top = row * rowHeight + titleHeight, bottom = (row + 1) * rowHeight, values = points.map((point) => (point[measure.key] ?? NaN) * measure.factor);
      const known = values.filter(Number.isFinite), middle = (Math.min(...known) + Math.max(...known)) / 2;
      const half = Math.max(measure.leastSpan, 1.2 * (Math.max(...known) - Math.min(...known))) / 2, low = Math.floor(middle - half), high = Math.ceil(middle + half);
      const y = (/** @type {number} */ value) => bottom - ((bottom - top) * (value - low)) / (high - low);
      pen.fillStyle = colour("page");
      pen.fillRect(gutter, top, width - gutter, bottom - top);
      pen.fillStyle = colour("text");
      pen.textAlign = "left";
      pen.fillText(measure.name, gutter, top - 8);
      pen.textAlign = "right";
      pen.fillText(lastFigure(pointed < 0 ? points : [points[pointed]], measure), width, top - 8);
      if (!known.length) return;
      pen.fillStyle = colour("muted");
      pen.fillText(fixed(high), gutter - 5, top + 5);
      pen.fillText(fixed(low), gutter - 5, bottom - 5);
      if (pointed >= 0) pen.fillRect(Math.round(xs[pointed]), top, 1, bottom - top);
      pen.fillStyle = pen.strokeStyle = colour("accent");
      pen.lineWidth = 1.5;
      pen.beginPath();
      values.forEach((value, i) => {
        if (Number.isNaN(value)) return;
        // Only neighbours are joined, so that time with no measurement stays blank.
        const joined = Number.isFinite(values[i - 1]) && Date.parse(points[i].start) - Date.parse(points[i - 1].start) <= stepMs;
        if (joined) return pen.lineTo(xs[i], y(value));
        pen.moveTo(xs[i], y(value));
        pen.fillRect(xs[i] - 1.5, y(value) - 1.5, 3, 3);
      });
      pen.stroke();
    });
    timeAxis(surface, period, gutter, width, height - axisHeight);
    patch(caption, pointed < 0 ? `Each point is ${length(health.step_s)}, and the figures are the latest. Gaps were not measured.` : `The figures are for ${moment(points[pointed].start)}.`);
  });

  /** @param {{value?: import("../wire.js").Health, failure: string}} answer @param {import("../time.js").Period | undefined} over */
  function show({ value, failure }, over) {
    [health, period] = [value?.points.length ? value : undefined, over];
    canvas.hidden = !health;
    if (!health) return patch(caption, failure ? `Its past is not available: ${failure}` : value ? "Nothing was measured in this period." : "Waiting for the history.");
    const { points } = health;
    canvas.ariaLabel = `Charts over time. The last figures: ${measuresOf(points).map((measure) => `${measure.name} ${lastFigure(points, measure)}`).join(", ")}.`;
    redraw();
  }

  /** @param {number | undefined} x */
  function point(x) {
    pointedX = x;
    redraw();
  }
  canvas.addEventListener("pointermove", (event) => point(event.offsetX));
  canvas.addEventListener("pointerdown", (event) => point(event.offsetX));
  canvas.addEventListener("mouseleave", () => point(undefined));
  return { element: h("div", {}, canvas, caption), show };
}
