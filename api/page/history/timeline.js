// The time around the period: its calls, interference and alerts. A drag along it picks another period.
import { clamp, hatch, painter } from "../canvas.js";
import { h, patch } from "../dom.js";
import { fixed, length } from "../format.js";
import { axisHeight } from "../plot.js";
import { dayMs, hourMs, minuteMs, periodQuery, roundStepMs, spanOf, timeAxis } from "../time.js";
import { note } from "../widgets.js";
import { lifeOf, tidy } from "./address.js";
import { leastDragPx } from "./gestures.js";
import { alertShape } from "./marks.js";
import { moveByKeys } from "./moves.js";
import { mostDrawn, occupancyQuery } from "./past.js";

/** @typedef {import("../time.js").Period} Period */

const barsTop = 14, eventsHeight = 6;
/** How near the window's edge a pointer takes hold of it. */
const gripPx = { mouse: 6, touch: 14 };

/** The timeline's length for a period's. It changes seldom, so that the eye keeps its place and little is asked again. @param {number} spanMs */
function reachFor(spanMs) {
  const fitting = [[10 * minuteMs, hourMs], [4 * hourMs, dayMs], [3 * dayMs, 14 * dayMs], [14 * dayMs, 42 * dayMs], [45 * dayMs, 98 * dayMs]].find(([mostMs]) => spanMs <= mostMs);
  return fitting?.[1] ?? Math.ceil(spanMs / (98 * dayMs) + 0.5) * 98 * dayMs;
}

/** Centres on the period, but wastes no room on what is after the history's end. @param {Period} period @param {number} endMs @returns {Period} */
function contextFor(period, endMs) {
  const reachMs = reachFor(spanOf(period)), stepMs = roundStepMs(reachMs / 24);
  const untilMs = Math.ceil(Math.max(period.untilMs, Math.min((period.sinceMs + period.untilMs + reachMs) / 2, endMs)) / stepMs) * stepMs;
  return { sinceMs: untilMs - reachMs, untilMs };
}

/** @param {import("./past.js").Past} past */
export function timeline(past) {
  const canvas = h("canvas", {
    class: "timeline", tabindex: 0, role: "application",
    "aria-label": "The timeline. Left and right move the period, Page Up and Page Down go to the one before and after, and plus and minus zoom.",
  });
  const caption = note();
  /** @type {typeof past.occupancy} */
  const occupancy = past.answer();
  /** @type {typeof past.events} */
  const events = past.answer();
  /** @type {typeof past.alerts} */
  const alerts = past.answer();
  /** @type {Period} */
  let context = { sinceMs: 0, untilMs: 1 };
  /** @type {{x: number, frame: import("./past.js").Frame, hold: string, moved: boolean} | undefined} */
  let drag;
  const xOf = (/** @type {number} */ ms) => (canvas.clientWidth * (ms - context.sinceMs)) / spanOf(context);
  const msAt = (/** @type {number} */ x) => context.sinceMs + spanOf(context) * clamp(x / canvas.clientWidth, 0, 1);

  const redraw = painter(canvas, (surface) => {
    const { pen, width, height, colour } = surface, { frame } = past, bottom = height - axisHeight, floor = bottom - eventsHeight - 1;
    if (!frame) return;
    const fill = (/** @type {Period} */ { sinceMs, untilMs }, /** @type {number} */ from, /** @type {number} */ to, leastPx = 2) =>
      pen.fillRect(Math.round(xOf(sinceMs)), from, Math.max(leastPx, Math.round(xOf(untilMs)) - Math.round(xOf(sinceMs))), to - from);
    pen.fillStyle = occupancy.value ? hatch(surface) : colour("page");
    pen.fillRect(0, barsTop, width, bottom - barsTop);
    const intervals = occupancy.value?.intervals ?? [], most = Math.max(1, ...intervals.map((interval) => interval.transmissions));
    for (const { start, end, observed_channels, interference_s, transmissions } of intervals) {
      if (!observed_channels && !interference_s) continue;
      const part = { sinceMs: Date.parse(start), untilMs: Date.parse(end) };
      pen.fillStyle = colour("watched");
      fill(part, barsTop, bottom);
      pen.fillStyle = colour("idle");
      if (transmissions > 0) fill(part, floor - Math.ceil(((floor - barsTop - 3) * transmissions) / most), floor);
    }
    pen.fillStyle = colour("interference");
    for (const record of events.value?.events ?? []) fill(lifeOf({ type: "event", record }), bottom - eventsHeight, bottom, 4);
    for (const alert of (alerts.value?.alerts ?? []).toSorted((a, b) => Number(a.severity === "critical") - Number(b.severity === "critical"))) {
      alertShape(surface, alert, xOf(Date.parse(alert.start)), 1);
    }
    timeAxis(surface, context, 0, width, bottom);

    const left = clamp(xOf(frame.sinceMs), 1, width - 5), right = clamp(xOf(frame.untilMs), left + 4, width - 1);
    pen.fillStyle = pen.strokeStyle = colour("accent");
    pen.lineWidth = 2;
    pen.beginPath();
    pen.roundRect(left, barsTop, right - left, bottom - barsTop, 3);
    pen.stroke();
    pen.globalAlpha = 0.14;
    pen.fill();
    pen.globalAlpha = 1;
    if (right - left > 4 * gripPx.mouse) for (const x of [left, right]) pen.fillRect(x - 2.5, (barsTop + bottom) / 2 - 8, 5, 16);
  });

  function load() {
    const { period, route: { channel } } = past;
    if (!period) return;
    if (spanOf(context) !== reachFor(spanOf(period)) || period.sinceMs < context.sinceMs || period.untilMs > context.untilMs) context = contextFor(period, past.endMs);
    events.ask("interference", { ...periodQuery(context), channel, limit: mostDrawn });
    alerts.ask("alerts", { ...periodQuery(context), channel, limit: mostDrawn });
    // This is the slowest question, so every other is sent first.
    queueMicrotask(() => { if (past.period) occupancy.ask("occupancy", occupancyQuery(context, channel)); });
  }

  function show() {
    const failure = occupancy.failure || events.failure || alerts.failure, intervalS = occupancy.value?.interval_s;
    const cut = [events.value?.next_cursor && "interference events", alerts.value?.next_cursor && "alerts"].filter(Boolean).join(" and ");
    patch(caption, "Drag to pick a period. ",
      failure ? `A part of it is not available: ${failure}` : occupancy.waiting ? "Counting its calls…" : Boolean(intervalS) && `Each bar is the calls in ${length(intervalS ?? 0)}.`,
      cut && ` Only its latest ${fixed(mostDrawn)} ${cut} are marked.`);
    redraw();
  }

  /** What a pointer takes hold of. A narrow window can only be moved. @param {PointerEvent} event @param {Period} period */
  function holdAt({ offsetX: x, pointerType }, period) {
    const grip = pointerType === "touch" ? gripPx.touch : gripPx.mouse, left = xOf(period.sinceMs), right = xOf(period.untilMs);
    if (x < left - grip || x > right + grip) return "new";
    return right - left < 4 * grip ? "window" : x < left + grip ? "start" : x > right - grip ? "end" : "window";
  }

  /** @param {Period} period @param {number} byMs */
  const shifted = ({ sinceMs, untilMs }, byMs) => ({ sinceMs: sinceMs + byMs, untilMs: untilMs + byMs });

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary || !past.frame) return;
    canvas.setPointerCapture(event.pointerId);
    drag = { x: event.offsetX, frame: past.frame, hold: holdAt(event, past.frame), moved: false };
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!drag && past.frame) canvas.dataset.hold = holdAt(event, past.frame);
    if (!drag || !event.isPrimary || !(drag.moved ||= Math.abs(event.offsetX - drag.x) >= leastDragPx)) return;
    const { frame, hold } = drag, toMs = msAt(event.offsetX), fixedMs = { start: frame.untilMs, end: frame.sinceMs }[hold] ?? msAt(drag.x);
    past.preview({ ...frame, ...tidy(hold === "window" ? shifted(frame, toMs - fixedMs) : { sinceMs: Math.min(fixedMs, toMs), untilMs: Math.max(fixedMs, toMs) }) });
  });
  canvas.addEventListener("pointerup", (event) => {
    if (!drag || !event.isPrimary) return;
    const { frame, x, moved } = drag;
    drag = undefined;
    past.commit(moved && past.draft ? past.draft : { ...frame, ...shifted(frame, msAt(x) - (frame.sinceMs + frame.untilMs) / 2) });
  });
  canvas.addEventListener("pointercancel", () => {
    drag = undefined;
    past.preview(undefined);
  });
  moveByKeys(canvas, past);
  past.watch(show, load);
  return h("div", { id: "timeline" }, canvas, caption);
}
