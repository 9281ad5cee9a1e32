// The best free channel, and why. Few need it, so it is folded away.
import { h, patch } from "../dom.js";
import { clock } from "../format.js";
import { channelLink, note } from "../widgets.js";

/** @param {import("../station.js").Station} station */
export function advicePanel(station) {
  const body = h("div");
  station.watch(["link", "advice"], () => {
    const { advice, handoff } = station;
    if (!advice || station.link !== "live") return patch(body, note("There is no advice without the station."));
    patch(body,
      h("div", { class: "offer" },
        h("span", { class: "large" }, advice.channel ? channelLink(advice.channel) : "Nothing to offer"),
        advice.backups.length > 0 && h("span", { class: "line" }, "then", advice.backups.map((backup) => channelLink(backup.channel)))),
      h("ul", { class: "reasons" }, advice.reasons.map((reason) => h("li", {}, reason))),
      handoff && note(`${clock(handoff.atMs)}: a call on ${handoff.busy} forced a move from ${handoff.from} to ${handoff.to ?? "no channel"}.`));
  });
  return h("details", { id: "advice", class: "panel" },
    h("summary", {}, h("h2", {}, "Advice on a free channel")), body, note("Quiet here is no permission to transmit."));
}
