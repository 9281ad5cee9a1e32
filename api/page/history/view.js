// Lays out the history.
import { h } from "../dom.js";
import { discoveriesPanel } from "./discoveries.js";
import { Past } from "./past.js";
import { periodPanel } from "./period.js";
import { picturePanel } from "./picture.js";
import { recordsPanel } from "./records.js";
import { selectionPanel } from "./selection.js";
import { historySound } from "./sound.js";
import { emittersPanel, pastHealthPanel, totalsPanel } from "./summary.js";

/** @param {import("../station.js").Station} station */
export function historyView(station) {
  const past = new Past(station), sound = historySound(past);
  const period = periodPanel(past), picture = picturePanel(past), selection = selectionPanel(past, sound.ofCall);
  const columns = [
    h("div", { class: "column", hidden: true }, picture, discoveriesPanel(past, sound.ofChannel), recordsPanel(past)),
    h("div", { class: "column", hidden: true }, selection, totalsPanel(past), emittersPanel(past), pastHealthPanel(past)),
  ];
  let shownMs = 0;
  past.watch(() => {
    for (const column of columns) column.hidden = !past.period;
    // A link that zooms in on something may be far from the picture, which must also clear the selection where that is a sheet.
    const { activeElement: active } = document, zoomed = past.period?.sinceMs !== shownMs && !selection.hidden && !period.contains(active) && !picture.contains(active);
    if (zoomed) picture.querySelector("canvas")?.scrollIntoView({ block: getComputedStyle(selection).position === "fixed" ? "start" : "nearest" });
    shownMs = past.period?.sinceMs ?? 0;
  });
  return [period, ...columns];
}
