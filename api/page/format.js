// Numbers and times as people read them.

/** @param {number} value @param {number} [digits] */
export function fixed(value, digits = 0) {
  return value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay: "negative" }).replace("-", "−");
}

/** @param {number} hz @param {number} [digits] */
export const mhz = (hz, digits = 3) => (hz / 1e6).toFixed(digits);

/** A width. @param {number} hz */
export const hertz = (hz) => (hz >= 1e6 ? `${fixed(hz / 1e6, 2)} MHz` : hz >= 1e3 ? `${fixed(hz / 1e3, hz < 1e4 ? 1 : 0)} kHz` : `${fixed(hz)} Hz`);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${fixed(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number | null | undefined} share */
export function percent(share) {
  if (share === null || share === undefined) return "–";
  return share > 0 && share < 0.001 ? "<0.1%" : `${fixed(100 * share, share > 0 && share < 0.1 ? 1 : 0)}%`;
}

/** @param {number} seconds */
export function length(seconds) {
  if (seconds < 59.95) return `${fixed(seconds, seconds < 0.1 ? 2 : 1)} s`;
  const s = Math.round(seconds), minutes = Math.floor(s / 60), hours = Math.floor(s / 3600);
  if (hours < 1) return s % 60 ? `${minutes} min ${s % 60} s` : `${minutes} min`;
  if (hours >= 48) return `${Math.floor(hours / 24)} d ${hours % 24} h`;
  return minutes % 60 ? `${hours} h ${minutes % 60} min` : `${hours} h`;
}

/** @param {string | number} time */
export const day = (time) => new Date(time).toLocaleDateString("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });

/** @param {string | number} time */
export const weekday = (time) => new Date(time).toUTCString().slice(0, 3);

/** @param {string | number} time */
export const date = (time) => `${weekday(time)} ${day(time)} ${new Date(time).getUTCFullYear()}`;

/** @param {string | number} time */
export const clock = (time) => new Date(time).toISOString().slice(11, 19);

/** @param {string | number} time */
export const moment = (time) => `${day(time)} ${clock(time)}`;

/**
 * When something began, with the day unless that is today.
 * @param {{start?: string, start_s?: number}} event @param {number} nowMs
 */
export function began({ start, start_s = 0 }, nowMs) {
  if (!start) return `+${length(start_s)}`;
  const today = new Date(start).toISOString().slice(0, 10) === new Date(nowMs).toISOString().slice(0, 10);
  return today ? clock(start) : `${day(start)} ${clock(start).slice(0, 5)}`;
}

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} name Such as stuck_microphone. */
export const words = (name) => sentence(name.replaceAll("_", " "));

/** @param {string} kind */
export const kindName = (kind) => (["acars", "vdl2", "elt", "fm"].includes(kind) ? kind.toUpperCase() : words(kind));

/** @type {Record<string, string>} Why an artefact is no call, and why a channel is unknown. */
const reasons = {
  dc: "DC spike", image: "Mirror image", comb: "Comb of lines", modulated_line: "Humming or buzzing line",
  foreign_modulation: "Not an airband signal", alias: "From outside the span", sweep: "Sweeping tone", ignored: "On the ignore list",
  not_tuned: "No radio is tuned here", no_samples: "No samples are arriving", not_judged: "No recent visit could judge it",
};

/** @param {string} reason */
export const reasonName = (reason) => reasons[reason] ?? words(reason);

/** @param {string} name A class of interference. */
export const className = (name) => ({ interference: "Wide signal", broadband: "Broadband noise", impulse: "Impulses" })[name] ?? reasonName(name);

/** @param {import("./wire.js").Emission} emission */
export const emissionName = ({ class: name, frequency_hz: hz }) => className(name) + (hz ? ` at ${mhz(hz)}\u00a0MHz` : "");

/** @type {Record<string, string>} */
const classes = {
  interference: "A signal far wider than any airband transmitter's, such as broadcast FM or a digital link.",
  broadband: "The noise rose over all that the radio was tuned to.",
  foreign_modulation: "A signal with a modulation that aviation does not use, such as FM or a pager's.",
  steady_noise: "A steady lump of noise.",
  steady_carrier: "A bare carrier that stayed on.",
  drifting_carrier: "A bare carrier that wandered, as those of power supplies and clocks do.",
  modulated_line: "A carrier with mains hum or video on it.",
  comb: "Several carriers that came up together, as from a network link.",
  possible_stuck_microphone: "A long bare carrier on a channel that is not known to be in use.",
  impulse: "Repeated clicks over the whole span, as from sparks.",
  sweep: "A tone that crossed the span.",
};

/** @param {string} name A class of interference. */
export const classMeaning = (name) => classes[name] ?? "";
