// What was heard and rejected.
import { h, patch } from "../dom.js";
import { began, fixed, length, reasonName } from "../format.js";
import { nowMs } from "../net.js";
import { channelLink, note, panel, row, table, tag } from "../widgets.js";

/** @param {import("../station.js").Station} station */
export function artefactsPanel(station) {
  const body = h("div", { class: "scroll" });
  station.watch(["link", "artefacts"], () => {
    const failure = station.failures.get("artefacts");
    patch(body, failure && note(`The list may be incomplete: ${failure}`),
      station.artefacts.length ? table(["Start", "Near", "Reason", "Length", "dB-Hz"], station.artefacts.map((a) => row(a.id,
        began(a, nowMs()), a.channel ? channelLink(a.channel) : "Whole span",
        [reasonName(a.reason), a.count > 1 && tag(`×${a.count}`), a.surveyed && tag("surveyed")],
        a.ongoing ? "ongoing" : length(a.duration_s), a.cn0_dbhz ? fixed(a.cn0_dbhz) : "–")))
        : !failure && note(station.knows("artefacts") ? "Nothing has been rejected." : "Waiting for the station."));
  });
  const element = panel("artefacts", "Artefacts", h("span", { class: "readout" }, "Heard, but not calls"), body);
  // Stations keep their artefacts to themselves.
  station.watch(["fleet"], () => { element.hidden = Boolean(station.fleet); });
  return element;
}
