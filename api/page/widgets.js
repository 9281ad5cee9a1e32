// The parts that panels share.
import { h } from "./dom.js";
import { fixed } from "./format.js";
import { channelHref, currentRoute, go, hrefWith, watchRoute } from "./route.js";

/** @typedef {import("./dom.js").Child} Child */

/** @param {string} id @param {string} title @param {Child} tools @param {Child[]} content */
export function panel(id, title, tools, ...content) {
  return h("section", { id, class: "panel", "aria-labelledby": `${id}-title` },
    h("header", {}, h("h2", { id: `${id}-title` }, title), tools), ...content);
}

/** @param {Child[]} text */
export const note = (...text) => h("p", { class: "note" }, ...text);

/** @param {string} text @param {string} [tone] @param {string} [title] */
export const tag = (text, tone = "", title) => h("span", { class: `tag ${tone}`, title }, text);

/** @param {string} channel @param {string} [call] */
export const channelLink = (channel, call) => h("a", { class: "channel", href: channelHref(channel, call) }, channel);

/** @param {string | undefined} text A user's name for a channel, which may be in any script. */
export const label = (text) => text && h("bdi", { class: "label", title: text }, text);

/** @param {string} text @param {string} name @param {() => void} act */
export function button(text, name, act) {
  const element = h("button", { type: "button", "aria-label": name, title: name }, text);
  element.addEventListener("click", act);
  return element;
}

/** @param {string} name @param {[value: string, text: string][]} options @param {() => void} change */
export function choice(name, options, change) {
  const element = h("select", { "aria-label": name }, options.map(([value, text]) => h("option", { value }, text)));
  element.addEventListener("change", change);
  return element;
}

/**
 * A choice that the address holds. The default is the option with the empty value, or else the first.
 * @param {string} name @param {string} key Its name in the address. @param {[value: string, text: string][]} options
 * @param {import("./route.js").Route} [also] What else changes with it.
 */
export function addressChoice(name, key, options, also) {
  const element = choice(name, options, () => go({ [key]: element.value, ...also }));
  watchRoute(() => { element.value = chosen(key, options); });
  return element;
}

/** The same as a row of links, to be made anew when the address changes. @type {(...as: Parameters<typeof addressChoice>) => HTMLElement} */
export function segments(name, key, options, also) {
  return h("div", { class: "segments", role: "group", "aria-label": name },
    options.map(([value, text]) => h("a", { href: hrefWith({ [key]: value, ...also }), "aria-current": value === chosen(key, options) && "true" }, text)));
}

/** @param {string} key @param {[value: string, text: string][]} options */
const chosen = (key, options) => (options.find(([value]) => value === currentRoute()[key]) ?? options.find(([value]) => !value) ?? options[0])[0];

/** @param {[name: string, value: string | undefined][]} pairs Those with no value are left out. */
export function facts(pairs) {
  return h("dl", { class: "facts" },
    pairs.map(([name, value]) => value && h("div", { "data-key": name }, h("dt", {}, name), h("dd", {}, value))));
}

/** @param {string[]} headings @param {HTMLElement[]} rows */
export function table(headings, rows) {
  return h("table", {},
    h("thead", {}, h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text)))),
    h("tbody", {}, rows));
}

/** @param {string | number} key @param {Child[]} cells */
export const row = (key, ...cells) => h("tr", { "data-key": key }, cells.map((cell) => h("td", {}, cell)));

/** A whole row is easier to hit than its link. @param {HTMLElement} rows @param {() => boolean} [applies] */
export function followRowLinks(rows, applies = () => true) {
  rows.addEventListener("click", ({ target }) => {
    if (target instanceof Element && !target.closest("a, button") && applies() && getSelection()?.isCollapsed) target.closest("tr")?.querySelector("a")?.click();
  });
}

/** @param {import("./wire.js").Transmission} call */
export function heardBy({ hearers = [] }) {
  return `Heard by ${hearers.map(({ station, cn0_dbhz: level }) => (level === null ? station : `${station} (${fixed(level)} dB-Hz)`)).join(", ")}`;
}

/** @param {import("./wire.js").Match[]} matches */
export function matchList(matches) {
  return h("ul", { class: "matches" }, matches.map((match) => h("li", { "data-key": match.channel },
    h("a", { href: channelHref(match.channel) }, h("b", {}, match.channel), label(match.label)))));
}

/** @param {import("./wire.js").Transmission} call */
export function callFlags(call) {
  return [
    call.blocked && tag("blocked", "critical", "Two transmitters were keyed at once"),
    call.partial && tag("partial", "", "The radio was tuned elsewhere for some of it"),
    call.cut && tag("cut", "", "Listening stopped while it was on air"),
    call.hearers && tag(`by ${call.hearers.length}`, "info", heardBy(call)),
    !call.clear && tag("faint", "", "Noise alone can give such evidence"),
  ];
}
