// Calls on air, then those that have ended.
import { h, patch } from "../dom.js";
import { began, fixed, kindName, length } from "../format.js";
import { nowMs } from "../net.js";
import { callFlags, channelLink, label, note, panel, row, table } from "../widgets.js";
import { followButtons } from "./listen.js";

const leastRows = 4, mostRows = 10;

/** @param {import("../station.js").Station} station */
export function callsPanel(station) {
  const onAir = h("ul", { id: "on-air", class: "scroll", "aria-label": "On air" });
  const recent = h("div", { id: "recent", class: "scroll" }), count = h("span", { class: "readout" });
  let rows = leastRows;

  function showOnAir() {
    const calls = station.listening ? [...station.calls.onAir.values()] : [];
    // The list grows but never shrinks, which keeps the page still while calls come and go.
    rows = Math.min(Math.max(rows, calls.length), mostRows);
    onAir.style.setProperty("--rows", String(rows));
    const watching = station.listening && Boolean(station.status?.coverage.length);
    const hopping = station.status?.radios.some((radio) => radio.hopping);
    patch(count, (watching || calls.length > 0) && `${calls.length} on air`);
    patch(onAir, calls.length ? calls.map((call) => h("li", { "data-key": call.uid },
      h("i", { class: "shape busy" }), channelLink(call.channel, call.uid), label(station.labelOf(call.channel)),
      h("span", { class: "figures" }, `${fixed(call.cn0_dbhz)} dB-Hz · ${length(station.elapsedS(call))}`)))
      : h("li", { class: "note" }, !watching ? "What is on air is not known."
        : hopping ? "Nothing was on air at the last visits." : "Nothing is on air on the channels that are watched."));
  }

  function showRecent() {
    const failure = station.failures.get("transmissions"), ended = station.calls.recent;
    patch(recent, failure && note(`Earlier calls are not available: ${failure}`),
      ended.length ? table(["Start", "Channel", "Kind", "Length", "dB-Hz"], ended.map((call) => row(call.uid,
        began(call, nowMs()), [channelLink(call.channel, call.uid), label(station.labelOf(call.channel) ?? call.label)],
        [kindName(call.kind), ...callFlags(call)], length(call.duration_s), fixed(call.cn0_dbhz))))
        : !failure && note(station.knows("transmissions") ? "No ended call is on record." : "Waiting for the station."));
  }

  station.watch(["link", "status", "calls", "channels"], showOnAir);
  station.watch(["link", "calls", "channels"], showRecent);
  setInterval(() => { if (!document.hidden && station.calls.onAir.size) showOnAir(); }, 500);
  return panel("calls", "Calls", [count, followButtons(station)], onAir, recent);
}
