// What was heard and rejected: the receiver's own faults, and by-products of calls.
import { h, patch } from "../dom.js";
import { began, fixed, length, reasonName } from "../format.js";
import { nowMs } from "../net.js";
import { channelLink, note, panel, row, table, tag } from "../widgets.js";

/** @param {import("../wire.js").Artefact[]} artefacts */
export function artefactTable(artefacts) {
  return table(["Start", "Near", "Reason", "Length", "dB-Hz"], artefacts.map((a) => row(a.uid,
    began(a, nowMs()), a.channel ? channelLink(a.channel) : "Whole span",
    [reasonName(a.reason), a.count > 1 && tag(`×${a.count}`), a.surveyed && tag("surveyed")],
    a.ongoing ? "ongoing" : length(a.duration_s), a.cn0_dbhz ? fixed(a.cn0_dbhz) : "–")));
}

/** @param {import("../station.js").Station} station */
export function artefactsPanel(station) {
  const body = h("div", { class: "scroll" });
  station.watch(["link", "artefacts"], () => {
    const failure = station.failures.get("artefacts"), own = station.artefacts.filter((artefact) => !artefact.interference);
    const none = station.artefacts.length ? "The latest rejected signals all came from outside." : "Nothing has been rejected.";
    patch(body, failure && note(`The list may be incomplete: ${failure}`),
      own.length ? artefactTable(own) : !failure && note(station.knows("artefacts") ? none : "Waiting for the station."));
  });
  const element = panel("artefacts", "Receiver artefacts", h("span", { class: "readout" }, "Neither calls nor interference"), body);
  // Stations keep their artefacts to themselves.
  station.watch(["fleet"], () => { element.hidden = Boolean(station.fleet); });
  return element;
}
