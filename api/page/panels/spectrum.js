// The live spectrum and its waterfall.
import { clamp, hatch, painter } from "../canvas.js";
import { h, patch, watchVisible } from "../dom.js";
import { fixed, length, mhz } from "../format.js";
import { subscribe } from "../net.js";
import { axisHeight, gutter, plot, Scale, traceOf } from "../plot.js";
import { openChannel } from "../route.js";
import { Waterfall, waterfallRows } from "../waterfall.js";
import { note, panel } from "../widgets.js";
import { Zoom } from "../zoom.js";

const parkedRowMs = 200, hoppingRowMs = 1000;
/** The view must rest this long before the daemon is asked for it. */
const restMs = 250;
/** A tuning rolls off towards its ends. This share of it, at each, is graded in steps. */
const edgeShare = 0.1, edgeSteps = 10;

/** @param {import("../wire.js").Radio} radio */
function reach({ hopping, center_hz, rate_hz }) {
  if (!hopping) return { lowHz: center_hz - rate_hz / 2, highHz: center_hz + rate_hz / 2 };
  return { lowHz: Math.min(...hopping.spans.map((s) => s.low_hz)), highHz: Math.max(...hopping.spans.map((s) => s.high_hz)) };
}

/** @param {import("../station.js").Station} station */
export function spectrumPanel(station) {
  const canvas = h("canvas", {
    class: "spectrum", tabindex: 0, role: "application",
    "aria-label": "Spectrum and waterfall. Plus and minus zoom, left and right pan, and Enter opens the middle channel.",
  });
  const caption = note(), readout = h("span", { class: "readout" });
  const waterfall = new Waterfall(), scale = new Scale();
  const redraw = painter(canvas, paint);
  const zoom = new Zoom(canvas, retune, (hz) => {
    const channel = station.nearest(hz);
    if (channel) openChannel(channel.channel);
  });
  /** @type {{stop: () => void}[]} */
  let subscriptions = [];
  let visible = false, asked = "", problem = "", restTimer = 0, rowTimer = 0;
  const rowMs = () => (station.revisitS ? hoppingRowMs : parkedRowMs);

  /** @param {import("../canvas.js").Surface} surface */
  function paint(surface) {
    const { pen, width, height, colour } = surface, { lowHz, highHz } = zoom.view;
    const bottom = Math.round(height * 0.42), top = bottom + axisHeight, across = width - gutter;
    pen.fillStyle = hatch(surface);
    pen.fillRect(gutter, top, across, height - top);
    if (highHz <= lowHz) return;
    plot(surface, waterfall.trace, scale, bottom);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(waterfall.picture, gutter, top, across, height - top);
    pen.textAlign = "right";
    pen.fillStyle = colour("muted");
    pen.fillText("now", gutter - 5, top + 6);
    pen.fillText(`${(waterfallRows * rowMs()) / 1000} s`, gutter - 5, height - 6);

    pen.textAlign = "center";
    pen.fillStyle = colour("busy-text");
    let free = gutter;
    for (const call of [...station.calls.onAir.values()].sort((a, b) => a.frequency_hz - b.frequency_hz)) {
      const x = gutter + (across * (call.frequency_hz - lowHz)) / (highHz - lowHz);
      if (x - 24 < free || x + 24 > width) continue;
      pen.fillText(call.channel, x, 14);
      free = x + 26;
    }
    if (zoom.dragging) {
      pen.globalAlpha = 0.25;
      pen.fillStyle = colour("accent");
      pen.fillRect(zoom.dragging[0], 0, zoom.dragging[1] - zoom.dragging[0], height);
    }
  }

  /** Subscribes to each radio's part of the view, and to nothing while nobody looks. */
  function retune() {
    const radios = station.radios.filter((radio) => radio.rate_hz > 0), reaches = radios.map(reach);
    if (radios.length) zoom.whole = { lowHz: Math.min(...reaches.map((r) => r.lowHz)), highHz: Math.max(...reaches.map((r) => r.highHz)) };
    const view = zoom.view, points = Math.max(64, canvas.clientWidth - gutter);
    const parts = !visible || station.link !== "live" ? [] : radios.map((radio, i) => ({
      lowHz: Math.round(Math.max(view.lowHz, reaches[i].lowHz)), highHz: Math.round(Math.min(view.highHz, reaches[i].highHz)),
      rateHz: radio.rate_hz, up: radio.state === "up",
    })).filter((part) => part.up && part.lowHz < part.highHz);
    const wanted = JSON.stringify([view, points, parts]);
    if (wanted !== asked) {
      asked = wanted;
      problem = "";
      subscriptions.splice(0).forEach((subscription) => subscription.stop());
      clearTimeout(restTimer);
      clearInterval(rowTimer);
      if (view.highHz > view.lowHz) waterfall.frame(view, points);
      if (!parts.length) waterfall.clear();
      else restTimer = setTimeout(() => {
        subscriptions = parts.map((part) => listen(part, points / (view.highHz - view.lowHz)));
        rowTimer = setInterval(advance, rowMs());
      }, restMs);
    }
    const hopping = station.revisitS ? ` Each part is as it was at its last visit, up to ${length(station.revisitS)} ago.` : "";
    patch(caption, station.link !== "live" ? "Waiting for the station." : visible && !parts.length ? "No samples are arriving for these frequencies."
      : problem || `${mhz(view.lowHz)} to ${mhz(view.highHz)} MHz, in dBFS/Hz. Drag to zoom, or pick a signal.${hopping}`);
    redraw();
  }

  /** @param {import("../plot.js").Range & {rateHz: number}} part @param {number} pointsPerHz */
  function listen({ lowHz, highHz, rateHz }, pointsPerHz) {
    const points = Math.min(4096, Math.ceil(pointsPerHz * Math.min(rateHz, highHz - lowHz)));
    return subscribe("spectrum/stream", { low_hz: lowHz, high_hz: highHz, points, reduce: "peak" },
      (/** @type {import("../wire.js").SpectrumMessage} */ message) => {
        problem = message.type === "error" ? message.error : "";
        if (message.type !== "spectrum") return;
        const { low_hz, high_hz, step_hz } = message;
        const parked = station.radios.find((radio) => radio.name === message.radio && !radio.hopping);
        // A hop's ends are known only where the view has not cut them off.
        const tuning = parked ? reach(parked)
          : { lowHz: low_hz > lowHz + step_hz ? low_hz : -Infinity, highHz: high_hz < highHz - step_hz ? high_hz : Infinity };
        waterfall.add(traceOf(message),
          (hz) => Math.round(edgeSteps * clamp(Math.min(hz - tuning.lowHz, tuning.highHz - hz) / (edgeShare * rateHz), 0, 1)),
          1000 + 1200 * station.revisitS);
      },
      () => { problem = "The spectrum is not available, perhaps because too many are watching. Trying again."; });
  }

  function advance() {
    scale.follow(waterfall.trace.levels);
    waterfall.advance(scale.floorDB, 3000 + 1500 * station.revisitS);
    redraw();
  }

  canvas.addEventListener("pointermove", (event) => {
    const { lowHz, highHz, levels } = waterfall.trace, hz = zoom.hzAt(event.offsetX);
    const dB = levels[Math.floor((levels.length * (hz - lowHz)) / (highHz - lowHz))];
    patch(readout, `${mhz(hz)} MHz`, Number.isFinite(dB) && ` · ${fixed(dB, 1)} dBFS/Hz`);
  });
  canvas.addEventListener("pointerleave", () => patch(readout));
  const element = panel("spectrum", "Spectrum", [readout, h("div", { class: "buttons" }, zoom.buttons)], canvas, caption);
  watchVisible(canvas, (now) => {
    visible = now;
    retune();
  });
  station.watch(["link", "status", "fleet"], () => {
    element.hidden = station.radioless;
    retune();
  });
  return element;
}
