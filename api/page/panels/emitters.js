// Emitters, with when each recurs, and the time that channels have lost to them.
import { h } from "../dom.js";
import { counted, emissionName, fixed, hertz, length, moment, weekday } from "../format.js";
import { closeUpHref } from "../history/address.js";
import { label, note, tag } from "../widgets.js";

/** @typedef {import("../station.js").Station} Station */

export const mostEmitters = 20;
const weekdays = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
/** As in the style sheet. */
const barLevels = 4;
const namedChannels = 3, openEmitters = 2, openLosses = 3;

/** Says which channels something lay in, and names those of them that matter. @param {string[]} channels @param {Station} station */
export function coveredChannels(channels, station) {
  const listed = channels.length > 1 ? channels.filter((name) => name === "121.500" || station.byName.get(name)?.listed) : channels;
  const names = listed.slice(0, namedChannels).flatMap((name, i) => [i > 0 && ", ", h("b", {}, name), station.labelOf(name) && " ", h("bdi", {}, station.labelOf(name))]);
  return channels.length > 0 && note("It lay in ", channels.length > 1 && `${fixed(channels.length)} channels from ${channels[0]} to ${channels.at(-1)}${listed.length ? ", among them " : ""}`,
    names, listed.length > namedChannels && ` and ${listed.length - namedChannels} more that are listed`, ".");
}

/** @param {string} title @param {number[]} counts @param {(i: number) => string} name @param {(i: number) => string} tick */
function bars(title, counts, name, tick) {
  const most = Math.max(1, ...counts), text = (/** @type {number} */ i) => `${name(i)}: ${counted(counts[i], "event")}`;
  return h("div", { class: "bars", role: "img", "aria-label": `${title}. ${counts.flatMap((count, i) => (count ? text(i) : [])).join(", ")}` },
    counts.map((count, i) => h("span", { title: text(i), "data-level": Math.ceil((barLevels * count) / most) }, h("small", {}, tick(i)))));
}

/** @param {import("../wire.js").Emitter} emitter @param {Station} station */
function entry(emitter, station) {
  const { width_hz: widthHz, cn0_dbhz: level, count, events } = emitter, hour = (/** @type {number} */ i) => String(i).padStart(2, "0");
  const links = events.flatMap((event) => (!event.start ? [] : h("a", { class: "button", href: closeUpHref({ type: "event", record: { ...emitter, ...event } }) },
    `${weekday(event.start)} ${moment(event.start).slice(0, -3)}`)));
  return h("li", { class: "emitter", "data-key": events.at(-1)?.uid },
    h("div", { class: "line" }, h("b", {}, emissionName(emitter), " ",
      emitter.ongoing && station.listening && tag("ongoing", "interference", "It has been heard lately, and may go on")), h("span", { class: "figures" }, counted(count, "event"))),
    note([widthHz > 0 && `${hertz(widthHz)} wide`, level && `up to ${fixed(level)} dB-Hz`, `on for ${length(emitter.on_s)}`].filter(Boolean).join(" · ")),
    coveredChannels(emitter.covered_channels, station),
    emitter.recurs && h("p", { class: "recurs" }, `Recurs ${emitter.recurs.replaceAll("-", "–")}`),
    count > 1 && h("div", { class: "rhythm" },
      bars("By hour, in UTC", emitter.by_hour, (i) => `${hour(i)}:00`, (i) => (i % 6 ? "" : `${hour(i)} h`)),
      bars("By weekday", emitter.by_weekday, (i) => weekdays[i], (i) => weekdays[i][0])),
    count === 1 ? h("div", { class: "chips" }, links)
      : h("details", {}, h("summary", {}, count > events.length ? `Its latest ${events.length} events` : "Its events"), h("div", { class: "chips" }, links)));
}

/** @param {import("../answer.js").Answer<import("../wire.js").Emitters>} answer @param {Station} station @param {string} when Such as " in this period". */
export function emitterList({ value, failure }, station, when) {
  if (!value) return [note(failure ? `The emitters are not available: ${failure}` : "Waiting for the history.")];
  const { emitters, total, complete } = value;
  // What goes on now is never folded away.
  const open = emitters.filter((emitter, i) => i < openEmitters || emitter.ongoing), rest = emitters.filter((emitter) => !open.includes(emitter));
  const list = (/** @type {typeof emitters} */ some) => h("ul", { class: "entries" }, some.map((emitter) => entry(emitter, station)));
  return [
    emitters.length ? list(open) : note(`No interference is on record${when}.`),
    rest.length > 0 && h("details", { "data-key": "emitters" }, h("summary", {}, counted(rest.length, "more emitter")), list(rest)),
    total > emitters.length && note(`These are the ${emitters.length} of ${fixed(total)} emitters that cost the most.`),
    !complete && note("There are too many events to group, so only the latest were."),
  ];
}

/**
 * Listed channels come first, and the long tail of their neighbours folds away.
 * @param {{channel: string, interference_s?: number}[]} channels @param {Station} station @param {string} title @param {(channel: string) => string} hrefOf
 */
export function lossList(channels, station, title, hrefOf) {
  const losses = channels.flatMap(({ channel, interference_s: lostS }) => (lostS ? { channel, lostS, listed: Boolean(station.byName.get(channel)?.listed) } : []))
    .sort((a, b) => Number(b.listed) - Number(a.listed) || b.lostS - a.lostS);
  const mostS = Math.max(...losses.map((loss) => loss.lostS)), open = Math.max(losses.filter((loss) => loss.listed).length, openLosses);
  const list = (/** @type {typeof losses} */ some) => h("ul", { class: "shares lost" }, some.map(({ channel, lostS }) => h("li", { "data-key": channel },
    h("a", { href: hrefOf(channel) }, h("b", {}, channel), label(station.labelOf(channel))),
    h("progress", { value: lostS / mostS, "aria-hidden": "true" }), h("span", { class: "figures" }, length(lostS)))));
  return losses.length > 0 && h("section", { class: "losses" }, h("h3", {}, title), list(losses.slice(0, open)),
    losses.length > open && h("details", {}, h("summary", {}, counted(losses.length - open, "more channel")), h("div", { class: "scroll" }, list(losses.slice(open)))));
}
