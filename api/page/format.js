// Numbers and times as people read them.

/** @param {number} value @param {number} [digits] */
export function fixed(value, digits = 0) {
  return value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay: "negative" }).replace("-", "−");
}

/** @param {number} hz @param {number} [digits] */
export const mhz = (hz, digits = 3) => (hz / 1e6).toFixed(digits);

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
export const clock = (time) => new Date(time).toISOString().slice(11, 19);

/**
 * When something began, with the day unless that is today.
 * @param {{start?: string, start_s?: number}} event @param {number} nowMs
 */
export function began({ start, start_s = 0 }, nowMs) {
  if (!start) return `+${length(start_s)}`;
  const today = new Date(start).toISOString().slice(0, 10) === new Date(nowMs).toISOString().slice(0, 10);
  return today ? clock(start) : `${day(start)} ${clock(start).slice(0, 5)}`;
}

/** @param {string} name Such as stuck_microphone. */
export const words = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** @param {string} kind */
export const kindName = (kind) => (["acars", "vdl2", "elt"].includes(kind) ? kind.toUpperCase() : words(kind));

/** @type {Record<string, string>} Why an artefact is no call, and why a channel is unknown. */
const reasons = {
  dc: "DC spike", image: "Mirror image", comb: "Comb of lines", modulated_line: "Humming or buzzing line",
  foreign_modulation: "Not an airband signal", alias: "From outside the span", sweep: "Sweeping tone", ignored: "On the ignore list",
  not_tuned: "No radio is tuned here", no_samples: "No samples are arriving", not_judged: "No recent visit could judge it",
};

/** @param {string} reason */
export const reasonName = (reason) => reasons[reason] ?? words(reason);
