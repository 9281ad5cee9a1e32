// The period's calls, interference, alerts and artefacts, a page at a time.
import { h, patch } from "../dom.js";
import { className, clock, date, fixed, hertz, kindName, length, mhz, words } from "../format.js";
import { artefactTable } from "../panels/artefacts.js";
import { hrefWith } from "../route.js";
import { periodQuery, spanOf } from "../time.js";
import { callFlags, followRowLinks, label, note, row, segments, table, tag } from "../widgets.js";
import { lifeOf, selectionRoute } from "./address.js";
import { callFilters } from "./filters.js";
import { callsName } from "./names.js";

/** @typedef {import("./address.js").Item} Item */

const pageSize = 25;

/** @type {Record<string, {path: string, field: string, name: string, type?: Item["type"], headings?: string[]}>} By the address's name for each. */
const lists = {
  calls: { path: "transmissions", field: "transmissions", name: "calls", type: "call", headings: ["Start", "Channel", "Kind", "Length", "dB-Hz"] },
  interference: { path: "interference", field: "events", name: "interference events", type: "event", headings: ["Start", "MHz", "Class", "Length", "dB-Hz"] },
  alerts: { path: "alerts", field: "alerts", name: "alerts", type: "alert", headings: ["Raised", "About", "Alert", "Lasted"] },
  artefacts: { path: "artefacts", field: "artefacts", name: "artefacts" },
};

/** All of a row but its time. @param {Item} item @param {import("../station.js").Station} station @returns {import("../dom.js").Child[]} */
function cells(item, station) {
  const { type, record } = item;
  if (type === "call") {
    return [[h("b", {}, record.channel), label(station.labelOf(record.channel) ?? record.label)],
      [kindName(record.kind), record.sender && tag(record.sender), ...callFlags(record)], length(record.duration_s), fixed(record.cn0_dbhz)];
  }
  if (type === "event") {
    return [[h("b", {}, record.frequency_hz ? mhz(record.frequency_hz) : "All"), label(record.width_hz ? `${hertz(record.width_hz)} wide` : "")],
      className(record.class), record.ongoing ? "ongoing" : length(record.duration_s), record.cn0_dbhz ? fixed(record.cn0_dbhz) : "–"];
  }
  return [[h("b", {}, record.channel), label(record.channel ? station.labelOf(record.channel) : record.radio)],
    [words(record.kind), tag(record.severity, record.severity)], record.active ? "active" : record.end ? length(spanOf(lifeOf(item)) / 1000) : "–"];
}

/** Rows under a heading for each day. @param {Item[]} items @param {string[]} headings @param {import("./past.js").Past} past */
function itemTable(items, headings, { route, station }) {
  return table(headings, items.flatMap((item, i) => {
    const { uid, start = "" } = item.record, selected = route[item.type] === uid;
    const line = row(uid, h("a", { href: hrefWith(selectionRoute(item)), "aria-current": selected && "true" }, clock(start)), ...cells(item, station));
    const sameDay = i > 0 && date(items[i - 1].record.start ?? "") === date(start);
    return sameDay ? line : [h("tr", { class: "day" }, h("th", { colspan: headings.length, scope: "rowgroup" }, date(start))), line];
  }));
}

/** @param {import("../wire.js").Artefact[]} artefacts */
function artefactTables(artefacts) {
  return /** @type {const} */ ([["The receiver's own faults, and by-products of calls", false], ["From outside", true]]).flatMap(([title, outside]) => {
    const some = artefacts.filter((artefact) => artefact.interference === outside);
    return some.length ? [h("h3", {}, title), artefactTable(some)] : [];
  });
}

/** @param {import("./past.js").Past} past */
export function recordsPanel(past) {
  const tabs = h("div"), filters = callFilters(), body = h("div", { class: "rows" }), pager = h("div", { class: "pager" });
  /** @type {import("../answer.js").Answer<import("../wire.js").Paged & Record<string, any>>} */
  const page = past.answer();
  /** @type {Map<string, string>} The cursor of the page before each that has been reached, since the API pages only towards the past. */
  const newer = new Map();
  const listOf = () => (Object.hasOwn(lists, past.route.list ?? "") ? lists[past.route.list ?? ""] : lists.calls);
  let question = "";

  function load() {
    const { period, route: { channel, kind, blocked, cursor } } = past, list = listOf();
    if (!period) return;
    const query = { ...periodQuery(period), channel, limit: pageSize, ...(list === lists.calls && { kind, blocked }) }, asked = JSON.stringify([list.path, query]);
    if (asked !== question) newer.clear();
    question = asked;
    page.ask(list.path, { ...query, cursor });
  }

  function show() {
    const { route } = past, list = listOf(), { type, headings = [] } = list, records = page.latest?.[list.field];
    const name = list === lists.calls ? callsName(route) : list.name, next = String(page.value?.next_cursor ?? ""), { cursor = "" } = route;
    if (next) newer.set(next, cursor);
    patch(tabs, segments("Records", "list", [["", "Calls"], ["interference", "Interference"], ["alerts", "Alerts"], ["artefacts", "Artefacts"]], { cursor: "" }));
    filters.hidden = list !== lists.calls;
    body.setAttribute("aria-busy", String(page.waiting));
    const atStations = past.station.fleet && (list === lists.interference || list === lists.artefacts);
    patch(body, page.failure ? note(`The ${list.name} are not available: ${page.failure}`)
      : records?.length ? (type ? itemTable(records.map((/** @type {any} */ record) => ({ type, record })), headings, past) : artefactTables(records))
        : note(page.waiting ? "Waiting for the history." : atStations ? `Each station keeps its own ${name}: open its page for them.`
          : `No ${cursor ? "older " : ""}${name} are on record${route.channel ? ` for ${route.channel}` : ""} in this period.`));

    const turn = (/** @type {string} */ text, /** @type {string | undefined} */ to) =>
      h("a", { class: "button", "data-key": text, href: hrefWith({ cursor: to ?? cursor }), "aria-disabled": to === undefined && "true" }, text);
    const count = page.value?.[list.field].length ?? 0;
    patch(pager, h("span", { class: "readout", role: "status" }, count > 0 && (next ? `${count} shown, newest first. There are older ones.` : cursor ? `The oldest ${count}.` : `All ${count} shown.`)),
      Boolean(cursor || page.latest?.next_cursor) && h("div", { class: "buttons" },
        turn("Newest", cursor ? "" : undefined), turn("Newer", newer.get(cursor)), turn("Older", next || undefined)));
  }

  followRowLinks(body, () => Boolean(listOf().type));
  const element = h("section", { id: "records", class: "panel", "aria-label": "Records" }, h("header", {}, tabs, filters), body, pager);
  pager.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLAnchorElement && element.getBoundingClientRect().top < 0) element.scrollIntoView();
  });
  past.watch(show, load);
  return element;
}
