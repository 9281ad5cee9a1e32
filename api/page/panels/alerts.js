// Active alerts, then those that have cleared.
import { h, patch } from "../dom.js";
import { began, length, words } from "../format.js";
import { closeUpHref } from "../history/address.js";
import { nowMs } from "../net.js";
import { channelLink, label, note, panel, tag } from "../widgets.js";

/** @param {import("../station.js").Station} station */
export function alertsPanel(station) {
  const body = h("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": "Alerts" }), count = h("span", { class: "readout" });

  /** @param {import("../wire.js").Alert} alert */
  function entry(alert) {
    const lastedS = alert.end ? (Date.parse(alert.end) - Date.parse(alert.start)) / 1000 : 0;
    return h("li", { "data-key": alert.uid },
      h("div", { class: "line" },
        alert.active ? tag(alert.severity, alert.severity) : tag("cleared"), h("b", {}, words(alert.kind)),
        alert.channel && channelLink(alert.channel), label(station.labelOf(alert.channel)),
        h("a", { class: "figures", href: closeUpHref({ type: "alert", record: alert }), title: "Open it in the history" }, began(alert, nowMs()), lastedS > 0 && ` · ${length(lastedS)}`)),
      note(alert.message));
  }

  station.watch(["link", "alerts", "channels"], () => {
    const failure = station.failures.get("alerts");
    patch(count, station.link === "live" && `${station.alerts.filter((alert) => alert.active).length} active`);
    patch(body, failure && note(`Earlier alerts are not available: ${failure}`),
      station.alerts.length ? h("ul", { class: "entries" }, station.alerts.map(entry)) : !failure && note(station.knows("alerts") ? "No alerts." : "Waiting for the station."));
  });
  return panel("alerts", "Alerts", count, body);
}
