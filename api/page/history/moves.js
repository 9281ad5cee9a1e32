// The ways in which a frame is zoomed and moved, and the keys for them.
import { clamp } from "../canvas.js";
import { spanOf } from "../time.js";
import { lifeOf, longestMs, narrowestHz, shortestMs } from "./address.js";

/** @typedef {import("./past.js").Frame} Frame */
/** @typedef {import("./past.js").Past} Past */
/** @typedef {{factor?: number, from?: number, to?: number}} Move Scales an axis, and brings what was at one share of it to another. */

/** @param {Frame} frame @param {Move} move @returns {Frame} */
export function moveTime(frame, { factor = 1, from = 0.5, to = from }) {
  const spanMs = clamp(factor * spanOf(frame), shortestMs, longestMs), sinceMs = frame.sinceMs + from * spanOf(frame) - to * spanMs;
  return { ...frame, sinceMs, untilMs: sinceMs + spanMs };
}

/** It stays within the whole, or within what is shown already. @param {Frame} frame @param {Move} move @param {import("../plot.js").Range} whole @returns {Frame} */
export function moveFrequency(frame, { factor = 1, from = 0.5, to = from }, whole) {
  const leastHz = Math.min(whole.lowHz, frame.lowHz), mostHz = Math.max(whole.highHz, frame.highHz), beforeHz = frame.highHz - frame.lowHz;
  const widthHz = Math.min(Math.max(factor * beforeHz, narrowestHz), mostHz - leastHz);
  const lowHz = clamp(frame.lowHz + from * beforeHz - to * widthHz, leastHz, mostHz - widthHz);
  return { ...frame, lowHz, highHz: lowHz + widthHz };
}

/** Where the selection is on each axis, if it is in view. A zoom brings that to the middle. @param {Past} past @param {Frame} frame */
export function focusOf(past, frame) {
  const item = past.selection.value?.item, inView = (/** @type {number} */ share) => (share >= 0 && share <= 1 ? share : undefined);
  if (!item) return {};
  const { sinceMs, untilMs } = lifeOf(item);
  return {
    time: inView(((sinceMs + untilMs) / 2 - frame.sinceMs) / spanOf(frame)),
    frequency: inView(((item.record.frequency_hz ?? NaN) - frame.lowHz) / (frame.highHz - frame.lowHz)),
  };
}

/** @type {Record<string, (frame: Frame, past: Past) => Frame>} */
const steps = {
  earlier: (frame) => moveTime(frame, { to: 0.75 }),
  later: (frame) => moveTime(frame, { to: 0.25 }),
  previous: (frame) => moveTime(frame, { to: 1.5 }),
  next: (frame) => moveTime(frame, { to: -0.5 }),
  shorter: (frame, past) => moveTime(frame, { factor: 0.5, from: focusOf(past, frame).time, to: 0.5 }),
  longer: (frame) => moveTime(frame, { factor: 2 }),
  higher: (frame, past) => moveFrequency(frame, { to: 0.25 }, past.whole),
  lower: (frame, past) => moveFrequency(frame, { to: 0.75 }, past.whole),
  narrower: (frame, past) => moveFrequency(frame, { factor: 0.5, from: focusOf(past, frame).frequency, to: 0.5 }, past.whole),
  wider: (frame, past) => moveFrequency(frame, { factor: 2 }, past.whole),
  all: (frame, past) => ({ ...frame, ...past.whole }),
};

/** @type {Record<string, string>} */
const keys = {
  ArrowLeft: "earlier", ArrowRight: "later", PageUp: "previous", PageDown: "next", "+": "shorter", "=": "shorter", "-": "longer",
  ArrowUp: "higher", ArrowDown: "lower", "]": "narrower", "[": "wider", 0: "all",
};

/** @param {Past} past @param {string} name One of steps. @param {boolean} [replace] */
export function step(past, name, replace) {
  if (past.frame) past.commit(steps[name](past.frame, past), replace);
}

/** A key that is held down makes one step of Back. @param {HTMLElement} element @param {Past} past */
export function moveByKeys(element, past) {
  element.addEventListener("keydown", (event) => {
    // Many keyboards need AltGr for the brackets, which some report as Ctrl and Alt.
    const shortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (shortcut || !(event.key in keys)) return;
    event.preventDefault();
    step(past, keys[event.key], event.repeat);
  });
}
