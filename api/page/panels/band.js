// Every channel at a glance. States differ in shape, so colour only repeats them.
import { clamp, hatch, painter } from "../canvas.js";
import { h, patch } from "../dom.js";
import { fixed, mhz, percent, reasonName } from "../format.js";
import { openChannel } from "../route.js";
import { label, note, panel } from "../widgets.js";

/** @typedef {import("../wire.js").Channel} Channel */

const airbandHz = 118e6, airbandEndHz = 137e6, leastGutter = 38, rulerHeight = 16, fewRows = 5;
/** How near a pointer must come to a channel with calls to pick it. */
const snapPx = { mouse: 5, touch: 16 };

/**
 * Rows break at a gap in the plan and where the airband starts, so that its rows begin on round frequencies.
 * @param {Channel[]} channels @param {number} columns
 */
function arrange(channels, columns) {
  /** @type {Channel[][]} */
  const rows = [];
  let lastHz = -Infinity;
  for (const channel of channels) {
    const hz = channel.frequency_hz;
    if (hz - lastHz > 1e6 || (lastHz < airbandHz && hz >= airbandHz) || rows[rows.length - 1].length === columns) rows.push([]);
    rows[rows.length - 1].push(channel);
    lastHz = hz;
  }
  return rows;
}

/** The airband's rows begin on round frequencies, and any others on a channel. @param {Channel} first */
const rowName = ({ channel, frequency_hz: hz }) => hz >= airbandHz && hz < airbandEndHz ? String(Number(mhz(hz, 1))) : channel;

/** @param {import("../station.js").Station} station */
export function bandPanel(station) {
  const canvas = h("canvas", {
    class: "band", tabindex: 0, role: "application",
    "aria-label": "Channels by frequency. The arrow keys move, N goes to the next channel with calls, and Enter opens it.",
  });
  const legend = h("ul", { class: "legend" }), readout = note(), spoken = h("p", { class: "unseen", "aria-live": "polite" });
  /** @type {Channel[][]} */
  let rows = [];
  /** @type {{x: number, y: number} | undefined} */
  let cursor;
  let cellWidth = 1, cellHeight = 1, gutter = leastGutter;
  const pointed = () => cursor && rows[cursor.y]?.[cursor.x];
  const cells = () => rows.flatMap((row, y) => row.map((channel, x) => ({ x, y, channel })));
  const withCalls = () => cells().filter(({ channel }) => channel.transmissions > 0 || station.stateOf(channel) === "busy");

  const redraw = painter(canvas, (surface) => {
    const { pen, width, colour } = surface, crowded = width < 620, most = crowded ? 60 : 120;
    // The few channels of a station in another band get cells that are large enough to pick.
    const columns = clamp(Math.ceil(station.channels.length / fewRows / 20) * 20, 20, most), fine = columns < most;
    rows = arrange(station.channels, columns);
    gutter = Math.max(leastGutter, ...rows.map((row) => pen.measureText(rowName(row[0])).width + 4));
    cellWidth = (width - gutter) / columns;
    cellHeight = crowded && !fine ? 9 : 14;
    if (rows.length) canvas.style.height = `${rulerHeight + rows.length * cellHeight + 2}px`;
    const [unknown, busy, idle, text, muted, watched] = [hatch(surface), ...["busy", "idle", "text", "muted", "watched"].map(colour)];
    const left = (/** @type {number} */ x) => Math.round(gutter + x * cellWidth);
    const top = (/** @type {number} */ y) => rulerHeight + y * cellHeight;

    pen.fillStyle = muted;
    pen.fillText("MHz", 0, 6);
    const ruled = rows.find((row) => row.length === columns && row[0].frequency_hz === airbandHz) ?? [];
    for (let x = 0; x < ruled.length; x += 12) pen.fillText(`+${mhz(ruled[x].frequency_hz - airbandHz, 1)}`, left(x), 6);
    rows.forEach((row, y) => {
      pen.fillStyle = muted;
      if (cellHeight > 9 || y % 2 === 0) pen.fillText(rowName(row[0]), 0, top(y) + cellHeight / 2);
      const states = row.map((channel) => station.stateOf(channel));
      for (let x = 0, from = 0; x < row.length; x++) {
        if (states[x + 1] === states[x]) continue;
        pen.fillStyle = states[x] === "unknown" ? unknown : watched;
        pen.fillRect(left(from), top(y) + 1, left(x + 1) - left(from), cellHeight - 2);
        from = x + 1;
      }
      row.forEach((channel, x) => {
        const across = left(x + 1) - left(x);
        if (states[x] === "busy") {
          pen.fillStyle = busy;
          pen.fillRect(left(x) - 1, top(y) - 1, across + 2, cellHeight + 2);
        } else if (states[x] === "idle" && channel.transmissions > 0) {
          pen.strokeStyle = text;
          pen.strokeRect(left(x) + 0.5, top(y) + 1.5, across - 1, cellHeight - 3);
        } else if (states[x] === "idle") {
          pen.fillStyle = idle;
          pen.fillRect(left(x) + Math.floor(across / 2) - 1, top(y) + Math.floor(cellHeight / 2) - 1, 2, 2);
        }
      });
    });
    if (cursor) {
      pen.strokeStyle = colour("accent");
      pen.lineWidth = 2;
      pen.strokeRect(left(cursor.x) - 2, top(cursor.y) - 1, cellWidth + 4, cellHeight + 2);
    }
  });

  function show() {
    const counts = { busy: 0, idle: 0, unknown: 0 }, channel = pointed();
    for (const c of station.channels) counts[station.stateOf(c)]++;
    const entry = (/** @type {string} */ shape, /** @type {string} */ name, count = "") =>
      h("li", { "data-state": shape }, h("i", { class: `shape ${shape}` }), count && h("b", {}, count), ` ${name}`);
    patch(legend,
      entry("busy", "busy", fixed(counts.busy)),
      entry("idle", station.revisitS ? "idle at last visit" : "idle", fixed(counts.idle)),
      entry("used", "idle, had calls"),
      entry("unknown", "unknown", fixed(counts.unknown)));
    const reason = channel && station.reasonOf(channel);
    patch(readout, channel ? [
      h("b", {}, channel.channel), " ", label(channel.label),
      ` · ${station.stateOf(channel)}${reason ? ` (${reasonName(reason).toLowerCase()})` : ""} · occupancy ${percent(channel.occupancy)} · calls ${fixed(channel.transmissions)}`,
    ] : `${fixed(station.channels.length)} channels. Pick one to open it.`);
    redraw();
  }

  /** @param {MouseEvent} event @param {number} reachPx */
  function point({ offsetX, offsetY }, reachPx) {
    const x = (offsetX - gutter) / cellWidth, y = (offsetY - rulerHeight) / cellHeight;
    const away = (/** @type {{x: number, y: number}} */ cell) => Math.hypot((cell.x + 0.5 - x) * cellWidth, (cell.y + 0.5 - y) * cellHeight);
    cursor = withCalls().filter((cell) => away(cell) < reachPx).sort((a, b) => away(a) - away(b))[0] ?? { x: Math.floor(x), y: Math.floor(y) };
    if (!pointed()) cursor = undefined;
    show();
  }

  function open() {
    const channel = pointed();
    if (channel) openChannel(channel.channel);
  }

  function leave() {
    if (!canvas.matches(":focus-visible")) cursor = undefined;
    show();
  }

  canvas.addEventListener("mousemove", (event) => point(event, snapPx.mouse));
  canvas.addEventListener("click", (event) => {
    point(event, matchMedia("(pointer: coarse)").matches ? snapPx.touch : snapPx.mouse);
    open();
  });
  canvas.addEventListener("mouseleave", leave);
  canvas.addEventListener("blur", leave);
  canvas.addEventListener("focus", () => {
    cursor ??= withCalls()[0] ?? { x: 0, y: 0 };
    show();
  });
  canvas.addEventListener("keydown", (event) => {
    if (!rows.length || event.ctrlKey || event.metaKey || event.altKey) return;
    const { x, y } = cursor ?? { x: 0, y: 0 }, used = withCalls();
    /** @type {Record<string, {x: number, y: number}>} */
    const moves = {
      arrowleft: { x: x - 1, y }, arrowright: { x: x + 1, y }, arrowup: { x, y: y - 1 }, arrowdown: { x, y: y + 1 },
      home: { x: 0, y }, end: { x: Infinity, y }, enter: { x, y },
      n: used.find((cell) => cell.y > y || (cell.y === y && cell.x > x)) ?? used[0] ?? { x, y },
    };
    const to = moves[event.key.toLowerCase()];
    if (!to) return;
    event.preventDefault();
    const row = clamp(to.y, 0, rows.length - 1);
    cursor = { x: clamp(to.x, 0, rows[row].length - 1), y: row };
    show();
    patch(spoken, readout.textContent);
    if (event.key === "Enter") open();
  });
  station.watch(["link", "status", "channels", "calls"], show);
  return panel("band", "Band", legend, canvas, readout, spoken);
}
