// Lays out the history.
import { h } from "../dom.js";
import { Past } from "./past.js";
import { periodPanel } from "./period.js";
import { picturePanel } from "./picture.js";
import { recordsPanel } from "./records.js";
import { selectionPanel } from "./selection.js";
import { emittersPanel, pastHealthPanel, totalsPanel } from "./summary.js";

/** @param {import("../station.js").Station} station */
export function historyView(station) {
  const past = new Past(station), period = periodPanel(past);
  const columns = [
    h("div", { class: "column", hidden: true }, picturePanel(past), recordsPanel(past)),
    h("div", { class: "column", hidden: true }, selectionPanel(past), totalsPanel(past), emittersPanel(past), pastHealthPanel(past)),
  ];
  past.watch(() => { for (const column of columns) column.hidden = !past.period; });
  return [period, ...columns];
}
