// A heat map of the busiest channels over time, from the history.
import { hatch, painter } from "../canvas.js";
import { h, patch, watchVisible } from "../dom.js";
import { clock, day, length, percent } from "../format.js";
import { getChannels, nowMs, repeat, why } from "../net.js";
import { channelLink, choice, label, note, panel } from "../widgets.js";

/** As in the style sheet. */
const rowHeight = 22;
const refreshMs = 30_000;

/** @type {Record<string, {periodS: number, intervalS: number}>} */
const periods = {
  "Last 15 min": { periodS: 900, intervalS: 60 },
  "Last hour": { periodS: 3600, intervalS: 60 },
  "Last day": { periodS: 86400, intervalS: 1800 },
  "Last week": { periodS: 7 * 86400, intervalS: 3 * 3600 },
};

/** @param {import("../station.js").Station} station */
export function occupancyPanel(station) {
  const period = choice("Period", Object.keys(periods).map((name) => [name, name]), () => void load());
  period.value = "Last hour";
  const names = h("ul"), totals = h("ul"), canvas = h("canvas", { role: "img", "aria-label": "Each channel's occupancy over time" });
  const map = h("div", { class: "scroll heat", hidden: true }, names, canvas, totals), caption = note();
  /** @type {import("../wire.js").Occupancy | undefined} */
  let report;
  let visible = false, failure = "", requests = 0;

  const redraw = painter(canvas, (surface) => {
    if (!report) return;
    const { pen, width, colour } = surface, { intervals, series, interval_s } = report;
    const left = (/** @type {number} */ i) => Math.round((width * i) / intervals.length), gap = width > 6 * intervals.length ? 1 : 0;
    const [unknown, watched, busy] = [hatch(surface), colour("watched"), colour("busy")];
    pen.fillStyle = colour("muted");
    const everyS = [60, 300, 600, 1200, 1800, 7200, 14400, 28800, 43200, 86400, 172800].find((s) => s >= interval_s && left(s / interval_s) > 48) ?? Infinity;
    intervals.forEach(({ start }, i) => {
      const s = Date.parse(start) / 1000;
      if (s % everyS !== 0 || left(i) > width - 40) return;
      pen.fillRect(left(i), 6, 1, rowHeight - 6);
      pen.fillText(s % 86400 ? clock(start).slice(0, 5) : day(start), left(i) + 4, 12);
    });
    series.forEach(({ occupancy }, y) => occupancy.forEach((share, i) => {
      const fill = () => pen.fillRect(left(i), (y + 1) * rowHeight + 1, left(i + 1) - left(i) - (share === null ? 0 : gap), rowHeight - 2);
      pen.fillStyle = share === null ? unknown : watched;
      fill();
      if (!share) return;
      // The root keeps light traffic visible beside a continuous broadcast.
      pen.globalAlpha = 0.1 + 0.9 * Math.sqrt(share);
      pen.fillStyle = busy;
      fill();
      pen.globalAlpha = 1;
    }));
  });

  function describe() {
    patch(caption, failure ? `Occupancy is not available: ${failure}` : !report ? "Waiting for the history."
      : report.series.length ? `Each column is ${length(report.interval_s)}. Stripes mean not observed.` : "The history has no calls in this period yet.");
  }

  function show() {
    const series = report?.series ?? [], overall = new Map(report?.channels.map((c) => [c.channel, c.occupancy]));
    map.hidden = !series.length;
    canvas.style.height = `${(series.length + 1) * rowHeight}px`;
    patch(names, h("li"), series.map((s) => h("li", { "data-key": s.channel }, channelLink(s.channel), label(station.labelOf(s.channel) ?? s.label))));
    patch(totals, h("li"), series.map((s) => h("li", { class: "figures" }, percent(overall.get(s.channel)))));
    describe();
    redraw();
  }

  async function load() {
    if (!visible || station.link !== "live") return;
    const { periodS, intervalS } = periods[period.value], request = ++requests;
    const sinceS = Math.ceil(nowMs() / 1000 / intervalS) * intervalS - periodS;
    const [reply, problem] = await getChannels("occupancy", ["channel", "occupancy"], { since: new Date(1000 * sinceS).toISOString(), interval: `${intervalS / 60}m` })
      .then((reply) => [reply, ""], (error) => [undefined, why(error)]);
    if (request !== requests) return;
    [report, failure] = [reply, problem];
    show();
  }

  canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
    const i = Math.floor(((report?.intervals.length ?? 0) * offsetX) / canvas.clientWidth);
    const series = report?.series[Math.floor(offsetY / rowHeight) - 1], start = report?.intervals[i]?.start;
    if (!series || !start) return describe();
    const share = series.occupancy[i];
    patch(caption, h("b", {}, series.channel), ` · ${day(start)} ${clock(start).slice(0, 5)} · ${share === null ? "not observed" : `${percent(share)} busy`}`);
  });
  canvas.addEventListener("mouseleave", describe);
  const element = panel("occupancy", "Occupancy", [h("span", { class: "readout" }, "0", h("i", { class: "shape ramp" }), "100%"), period], map, caption);
  watchVisible(element, (now) => {
    visible = now;
    void load();
  });
  station.watch(["link"], () => void load());
  repeat(refreshMs, load);
  show();
  return element;
}
