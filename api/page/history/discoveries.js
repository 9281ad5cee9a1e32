// The channels that were heard in the period, ranked, and the files that take them to other programs.
import { h, patch } from "../dom.js";
import { clock, counted, day, fixed, kindName, length, moment } from "../format.js";
import { hrefWith } from "../route.js";
import { periodQuery } from "../time.js";
import { followRowLinks, label, note, panel, row, table, tag } from "../widgets.js";
import { channelRoute } from "./filters.js";

/** @typedef {import("./past.js").Past} Past */
/** @typedef {import("../wire.js").Discovery} Discovery */

const openRows = 10;
const headings = ["Channel", "Kind", "Calls", "Busy", "dB-Hz", "First heard", "Last heard"];

/** @param {string} time */
const heardAt = (time) => h("time", { datetime: time, title: `${moment(time)} UTC` }, h("span", {}, day(time)), " ", clock(time).slice(0, 5));

/** @param {Discovery} found @param {Past} past @param {boolean} hasList */
function discoveryRow(found, { route, station }, hasList) {
  const { channel, cn0_dbhz: level } = found;
  return row(channel,
    [h("a", { href: hrefWith(channelRoute(channel)), "aria-current": route.channel === channel && "true" }, h("b", {}, channel)),
      label(station.labelOf(channel) ?? found.label), hasList && !found.listed && tag("unlisted", "info", "It is not on your channel list")],
    kindName(found.kind), fixed(found.calls), length(found.busy_s), level === null ? "–" : fixed(level), heardAt(found.first_heard), heardAt(found.last_heard));
}

/** @param {import("../wire.js").Discoveries} ranking @param {import("../time.js").Period} period */
function exportLinks({ exports }, period) {
  return exports.map(({ format, program }) => h("a", {
    class: "button", "data-key": format, download: true, href: `api/v1/discoveries/export?${new URLSearchParams({ format, ...periodQuery(period) })}`,
  }, program));
}

/**
 * It ranks every channel, also while one is chosen, so that it leads from one to the next.
 * @param {Past} past @param {HTMLElement} sound The controls for listening to the chosen channel.
 */
export function discoveriesPanel(past, sound) {
  /** @type {import("../answer.js").Answer<import("../wire.js").Discoveries>} */
  const ranking = past.answer();
  const about = h("span", { class: "readout" }), body = h("div", { class: "rows" }), more = h("button", { type: "button" });
  const links = h("div", { class: "exports", role: "group", "aria-label": "Export these channels" });
  let showsAll = false;

  function show() {
    const { latest, failure, waiting } = ranking, { period, station } = past, channels = latest?.channels ?? [];
    const hasList = channels.some((c) => c.listed) || station.channels.some((c) => c.listed);
    patch(about, channels.length > 0 && [`${counted(channels.length, "channel")}, the busiest first `, channels.some((c) => c.simulated) && tag("simulated")]);
    body.setAttribute("aria-busy", String(waiting));
    patch(body, channels.length ? table(headings, (showsAll ? channels : channels.slice(0, openRows)).map((c) => discoveryRow(c, past, hasList)))
      : note(failure ? `The channels are not available: ${failure}` : waiting ? "Waiting for the history." : "No channel was heard in this period."));
    more.hidden = channels.length <= openRows;
    patch(more, showsAll ? `Show the first ${openRows}` : `Show all ${fixed(channels.length)}`);
    patch(links, latest && period && channels.length > 0 && [h("span", { class: "readout" }, "Export for"), ...exportLinks(latest, period)]);
  }

  more.addEventListener("click", () => {
    showsAll = !showsAll;
    show();
  });
  followRowLinks(body);
  past.watch(show, () => past.period && ranking.ask("discoveries", periodQuery(past.period)));
  return panel("discoveries", "Channels heard", about, body, sound, h("div", { class: "pager" }, links, more));
}
