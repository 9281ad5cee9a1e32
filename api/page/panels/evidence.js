// Says in plain words why a call was declared. The figures behind that are folded away.
import { h } from "../dom.js";
import { began, fixed, length, percent, words } from "../format.js";
import { nowMs } from "../net.js";
import { facts, heardBy } from "../widgets.js";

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

/** @type {Record<string, string>} */
const kinds = {
  voice: "It carried speech.",
  acars: "It carried ACARS, the data that aircraft send on AM.",
  vdl2: "It was VDL2, a digital data link.",
  elt: "It had the repeating sweep of an emergency beacon.",
  fm: "It was FM: its width changed with the sound that it carried.",
  digital: "It was data: it had no carrier, and kept its width.",
  carrier: "It was a bare carrier, as from a microphone that is keyed with nothing said.",
  unknown: "What it carried could not be told, as is usual for a call that is faint, short or just begun.",
};

const senders = {
  ground: "Its carrier and level match the channel's ground transmitter.",
  aircraft: "Its carrier or level differs from the ground transmitter's, so it came from an aircraft or a vehicle.",
};

/** C/N0 less this is the ratio of signal to noise in an 8.33 kHz channel. */
const channelDBHz = 39.2;

/** Speech is clear from about 20 dB over the noise, and is hard to follow under 10 dB. @param {number} cn0DBHz */
function strength(cn0DBHz) {
  const snrDB = cn0DBHz - channelDBHz;
  if (snrDB < 1) return "was very weak: no stronger than the noise in its channel, and found only by adding it up over time";
  return `was ${snrDB >= 20 ? "strong" : snrDB >= 10 ? "of fair strength" : "weak"}: ${fixed(snrDB)} dB above the noise in its channel`;
}

/** @param {import("../wire.js").Transmission} call @param {string} failure */
function figures(call, failure) {
  if (call.evidence === undefined) return h("details", {}, h("summary", {}, "The figures"), h("p", {}, failure ? `They are not available: ${failure}` : "Waiting for the station."));
  const evidence = call.evidence ?? {}, { best_sigmas: best, length_s: lengthS } = evidence;
  const longest = Math.max(10, ...Object.keys(tests).map((key) => evidence[key] ?? 0));
  return h("details", {}, h("summary", {}, "The figures"),
    h("p", {}, best && lengthS ? `It stood ${fixed(best, 1)} standard deviations above the noise, over ${length(lengthS)}. ` : "Its tests are not on record. ",
      `Confidence is ${percent(call.confidence)}.`),
    facts([
      ["Level", `${fixed(call.cn0_dbhz, 1)} dB-Hz`],
      ["Power", call.power_dbm === null ? undefined : `${fixed(call.power_dbm, 1)} dBm`],
      ["Field strength", call.field_dbuv_m === null ? undefined : `${fixed(call.field_dbuv_m, 1)} dBµV/m`],
      ["Gain", call.gain_db === null ? undefined : `${fixed(call.gain_db, 1)} dB`],
      ["Bandwidth", call.bandwidth_hz === null ? undefined : `${fixed(call.bandwidth_hz)} Hz`],
      ["AM depth", call.depth === null ? undefined : percent(call.depth)],
    ]),
    Boolean(best) && [
      h("div", { class: "tests" }, Object.entries(tests).flatMap(([key, name]) => [
        h("span", {}, name),
        h("progress", { max: longest, value: Math.max(0, evidence[key] ?? 0), "aria-hidden": "true" }),
        h("span", { class: "figures" }, `${fixed(evidence[key] ?? 0, 1)} σ`),
      ])),
      facts(Object.entries(evidence).filter(([key]) => !(key in tests)).map(([key, value]) => {
        const [name, unit, digits] = measures[key] ?? [words(key), "", 2];
        return [name, value === null ? "–" : `${fixed(value, digits)} ${unit}`];
      })),
    ]);
}

/** @param {import("../wire.js").Transmission} call @param {string} [failure] Why a brief call's figures could not be had. */
export function explain(call, failure = "") {
  const reasons = [
    call.clear ? "Noise alone looks like this less than once a year." : "Noise alone can look like this, so it may be a false alarm.",
    kinds[call.kind],
    call.sender && senders[call.sender],
    call.blocked && "Two transmitters were keyed at once, so one may have drowned the other.",
    call.partial && "The radio was tuned elsewhere for some of it, so it may have been longer, or several calls.",
    call.cut && "Listening stopped while it was on air, so it may have been longer.",
    !call.verified && "The radio's tuning was not yet verified, so a badly tuned one may have named the next channel.",
  ];
  return [
    h("p", { "data-key": call.uid }, `The call of ${began(call, nowMs())} on ${call.channel} ${strength(call.cn0_dbhz)}.`),
    h("ul", { class: "reasons" }, reasons.map((text) => text && h("li", {}, text))),
    call.hearers && h("p", { id: "heard-by" }, `${heardBy(call)}.`),
    figures(call, failure),
  ];
}
