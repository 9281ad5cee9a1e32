// Each radio's tuning and health.
import { h, patch } from "../dom.js";
import { fixed, length, mhz, percent } from "../format.js";
import { facts, note, panel, tag } from "../widgets.js";

/** @param {import("../wire.js").Radio} radio @param {boolean} live */
function entry(radio, live) {
  const { hopping, calibration: crystal, gain_db, noise_dbfs, noise_dbm } = radio;
  return h("li", { "data-key": radio.name },
    h("div", { class: "line" },
      live ? tag(radio.state, { up: "good", down: "critical", starting: "", ended: "warning" }[radio.state]) : tag("unknown"),
      h("b", {}, radio.name),
      radio.overloaded && tag("overloaded", "critical", "Clipping makes the quiet channels unknown"),
      radio.nonlinear && tag("intermodulation", "warning", "Strong signals are mixing in the receiver")),
    radio.reason && note(radio.reason),
    facts([
      hopping ? ["Hopping", `${hopping.spans.map((s) => `${mhz(s.low_hz, 1)}–${mhz(s.high_hz, 1)}`).join(", ")} MHz`]
        : ["Centre", `${mhz(radio.center_hz)} MHz`],
      ["Visits", hopping && `${hopping.hops ? `${hopping.hops} hops, within` : "Within"} ${length(radio.revisit_s ?? 0)}`],
      ["Holding on calls", hopping?.holds ? `${percent(hopping.held_share)} of the time` : undefined],
      ["Rate", `${Math.round(radio.rate_hz / 1e3) / 1e3} MS/s`],
      ["Gain", gain_db === undefined ? undefined : `${fixed(gain_db, 1)} dB${radio.auto_gain ? ", automatic" : ""}`],
      ["Noise", noise_dbfs === undefined ? undefined : noise_dbm === null ? `${fixed(noise_dbfs, 1)} dBFS` : `${fixed(noise_dbm, 1)} dBm`],
      ["Clipped", percent(radio.clipped)],
      ["Crystal", crystal.verified ? `${fixed(crystal.ppm, 1)} ± ${fixed(crystal.uncertainty_ppm, 1)} ppm` : "Not verified"],
      ["Samples lost", percent(radio.dropped_samples / Math.max(1, radio.samples + radio.dropped_samples))],
      ["Gaps", fixed(radio.gaps)],
      ["Reopened", fixed(radio.reopens)],
    ]));
}

/** @param {import("../station.js").Station} station */
export function radiosPanel(station) {
  const list = h("ul", { class: "entries" }), summary = h("span", { class: "readout" });
  const element = panel("radios", "Radio health", summary, list);
  station.watch(["link", "status", "fleet"], () => {
    const { status } = station;
    element.hidden = station.radioless;
    patch(summary, status && `Detector ${status.settings.detector} · running for ${length(status.uptime_s)}`);
    patch(list, station.radios.map((radio) => entry(radio, station.link === "live")));
  });
  return element;
}
