// Says why a call was declared.
import { h } from "../dom.js";
import { began, fixed, length, percent, words } from "../format.js";
import { nowMs } from "../net.js";
import { facts, heardBy, note } from "../widgets.js";

/** @type {Record<string, string>} Tests against noise, in standard deviations. */
const tests = {
  best_sigmas: "Best length", last_80ms_sigmas: "Last 80 ms", last_500ms_sigmas: "Last 500 ms",
  last_2s_sigmas: "Last 2 s", two_bin_sigmas: "Two bins", channel_sigmas: "Whole channel",
};

/** @type {Record<string, [name: string, unit: string, digits: number]>} */
const measures = {
  length_s: ["Integrated for", "s", 2], width_hz: ["Width", "Hz", 0], offset_hz: ["Offset", "Hz", 0],
  sideband_symmetry: ["Symmetry", "", 2], flank_db: ["Flanks", "dB", 1], neighbour_db: ["Neighbours", "dB", 1],
  mirror_db: ["Mirror", "dB", 1], broadband_rise_db: ["Broadband rise", "dB", 1],
};

/** @param {import("../wire.js").Transmission} call */
export function explain(call) {
  const evidence = call.evidence ?? {}, { best_sigmas: best, length_s: lengthS } = evidence;
  const longest = Math.max(10, ...Object.keys(tests).map((key) => evidence[key] ?? 0));
  return [
    h("p", { "data-key": call.uid },
      `The call of ${began(call, nowMs())} on ${call.channel} `,
      best && lengthS ? `stood ${fixed(best, 1)} standard deviations above the noise, over ${length(lengthS)}. ` : "has no evidence on record. ",
      call.clear ? "Noise alone does that less than once a year. " : "Noise alone can do that, so it may be a false alarm. ",
      `Confidence is ${percent(call.confidence)}.`),
    facts([
      ["Power", call.power_dbm === null ? undefined : `${fixed(call.power_dbm, 1)} dBm`],
      ["Field strength", call.field_dbuv_m === null ? undefined : `${fixed(call.field_dbuv_m, 1)} dBµV/m`],
      ["Gain", call.gain_db === null ? undefined : `${fixed(call.gain_db, 1)} dB`],
      ["Bandwidth", call.bandwidth_hz === null ? undefined : `${fixed(call.bandwidth_hz)} Hz`],
      ["AM depth", call.depth === null ? undefined : percent(call.depth)],
    ]),
    call.hearers && h("p", { id: "heard-by" }, `${heardBy(call)}.`),
    !call.verified && note("The radio's frequency was not yet verified, so a crystal over 30 ppm out may have named a neighbour."),
    ...(best ? [
      h("div", { class: "tests" }, Object.entries(tests).flatMap(([key, name]) => [
        h("span", {}, name),
        h("progress", { max: longest, value: Math.max(0, evidence[key] ?? 0), "aria-hidden": "true" }),
        h("span", { class: "figures" }, `${fixed(evidence[key] ?? 0, 1)} σ`),
      ])),
      facts(Object.entries(evidence).filter(([key]) => !(key in tests)).map(([key, value]) => {
        const [name, unit, digits] = measures[key] ?? [words(key), "", 2];
        return [name, value === null ? "–" : `${fixed(value, digits)} ${unit}`];
      })),
    ] : []),
  ];
}
