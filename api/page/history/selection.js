// The selected call, interference event or alert, with the way to what belongs with it.
import { h, patch } from "../dom.js";
import { classMeaning, date, clock, fixed, hertz, length } from "../format.js";
import { bundleButton } from "../panels/bundle.js";
import { clipEntry, noClips } from "../panels/clips.js";
import { coveredChannels } from "../panels/emitters.js";
import { explain } from "../panels/evidence.js";
import { go } from "../route.js";
import { spanOf } from "../time.js";
import { button, facts, label, note, tag } from "../widgets.js";
import { closeUpHref, lifeOf, noSelection } from "./address.js";
import { hasCause, lookUp } from "./lookup.js";
import { itemTitle } from "./names.js";

/** @typedef {import("./address.js").Item} Item */
/** @typedef {import("../station.js").Station} Station */

/** @param {string} title @param {import("../dom.js").Child[]} content */
const part = (title, ...content) => h("section", { "data-key": title }, h("h3", {}, title), ...content);

/** @param {Item} item */
const card = (item) => h("a", { class: `card ${item.type}`, href: closeUpHref(item), "data-key": item.record.uid },
  h("b", {}, h("i", { class: `shape ${item.type}` }), itemTitle(item)),
  h("span", { class: "note" }, clock(item.record.start ?? 0), item.type !== "alert" && ` · ${length(item.record.duration_s)}`));

/** @param {import("../wire.js").Interference} event @param {Station} station */
function describeEvent(event, station) {
  return [
    h("p", {}, classMeaning(event.class), event.lost_s > 0 ? ` For ${length(event.lost_s)} it could have hidden a call.` : " No listening time was lost to it."),
    facts([
      [event.ongoing ? "So far" : "Length", length(event.duration_s)],
      ["Without its pauses", event.duration_s - event.on_s > 0.5 ? length(event.on_s) : undefined],
      ["Width", event.width_hz ? hertz(event.width_hz) : undefined],
      ["Level", event.cn0_dbhz ? `${fixed(event.cn0_dbhz)} dB-Hz` : undefined],
    ]),
    coveredChannels(event.covered_channels, station),
  ];
}

/** @param {import("../wire.js").Alert} alert @param {Item | undefined} cause */
function describeAlert(alert, cause) {
  const state = alert.active ? "It is still active." : alert.end ? `It cleared after ${length(spanOf(lifeOf({ type: "alert", record: alert })) / 1000)}.` : "sensed stopped before it cleared.";
  return [
    h("p", {}, alert.message), note(state),
    hasCause(alert) && part("What raised it", cause?.record.start ? card(cause) : note("That is not on record."),
      cause && !alert.cause_uid && note("This alert does not name its cause. That was on its channel at the time.")),
  ];
}

/** The channel that an item's evidence is for: the filter's if it covers that, else one that is listed. @param {Item} item @param {import("./past.js").Past} past */
function channelOf({ type, record }, { route, station }) {
  if (type !== "event") return record.channel;
  const { covered_channels: channels } = record;
  return channels.find((name) => name === route.channel) ?? channels.find((name) => station.byName.get(name)?.listed) ?? channels[channels.length >> 1];
}

/** @param {import("./past.js").Past} past @param {HTMLElement} sound The controls for listening to a call. */
export function selectionPanel(past, sound) {
  const { station, selection } = past, title = h("h2", { id: "selection-title" }), body = h("div"), bundle = bundleButton();
  const zoom = h("a", { class: "button", title: "Zoom the spectrogram in on it" }, "Zoom");
  const element = h("section", { id: "selection", class: "panel", tabindex: -1, hidden: true, "aria-labelledby": "selection-title" },
    h("header", {}, title, zoom, button("✕", "Close", () => go(noSelection))), sound, body, bundle.element);
  const selected = () => past.route.call || past.route.event || past.route.alert || "";
  /** @type {Element | null} */
  let opener = null;
  let shown = "";

  function load() {
    const { route, period } = past;
    if (selected() && period) selection.find(selected(), (signal) => lookUp(route, period, signal));
    else selection.drop();
  }

  /** The focus follows a selection and comes back, but stays on the picture, whose keys go from mark to mark. */
  function reveal() {
    const uid = past.period ? selected() : "", { activeElement: active } = document, within = element.contains(active);
    if (uid === shown) return;
    if (!within) opener = active;
    element.hidden = !(shown = uid);
    element.scrollTop = 0;
    if (uid && !(active instanceof HTMLCanvasElement)) element.focus({ preventScroll: true });
    else if (within && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  }

  function show() {
    reveal();
    const found = selection.value;
    bundle.aim(found && channelOf(found.item, past), past.period);
    zoom.hidden = !found?.item.record.start;
    if (found?.item.record.start) zoom.href = closeUpHref(found.item);
    if (!found) {
      patch(title, past.route.call ? "Call" : past.route.event ? "Interference" : "Alert");
      return patch(body, note(selection.failure ? `This is not available: ${selection.failure}` : "Waiting for the history."));
    }
    const { item, cause, alerts, clips, recording } = found, { type, record } = item;
    patch(title, itemTitle(item), " ", type !== "event" && label(station.labelOf(record.channel)));
    patch(body,
      h("div", { class: "line when" }, record.start && h("span", {}, `${date(record.start)}, ${clock(record.start)}`),
        type === "alert" ? tag(record.severity, record.severity) : type === "event" && tag("interference", "interference"), record.simulated && tag("simulated", "warning")),
      h("div", { "data-key": record.uid }, type === "call" ? explain(record) : type === "event" ? describeEvent(record, station) : describeAlert(record, cause)),
      alerts.length > 0 && part("Its alerts", alerts.map((alert) => card({ type: "alert", record: alert }))),
      !station.fleet && (type !== "alert" || hasCause(record) || clips.length > 0)
        && part("Clip", clips.length ? h("ul", { class: "entries" }, clips.map(clipEntry)) : note(noClips(recording, "None is kept of this."))));
  }

  document.addEventListener("keydown", (event) => { if (event.key === "Escape" && element.checkVisibility() && !(event.target instanceof HTMLInputElement)) go(noSelection); });
  past.watch(show, load);
  return element;
}
