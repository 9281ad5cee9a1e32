// What nobody should miss. It heads the page, and also the channel view, which can cover the page.
import { h, patch } from "../dom.js";
import { clock, words } from "../format.js";
import { channelLink } from "../widgets.js";

const namedAlerts = 3;

/** The active warnings and critical alerts, the latter first. @param {import("../station.js").Station} station */
export function pressing(station) {
  return station.alerts.filter((alert) => alert.active && alert.severity !== "info")
    .sort((a, b) => Number(b.severity === "critical") - Number(a.severity === "critical"));
}

/** @param {import("../station.js").Station} station @param {string} id */
export function urgentBanner(station, id) {
  const element = h("div", { id, class: "urgent", role: "alert" });
  station.watch(["link", "alerts"], () => {
    const alerts = pressing(station);
    patch(element, station.link === "stale" ? h("p", { class: "banner critical" }, h("b", {}, "No connection."),
      station.heardMs > 0 && ` What you see is from ${clock(station.heardMs)} UTC.`, " Reconnecting…")
      : alerts.length > 0 && h("p", { class: `banner line ${alerts[0].severity}` },
        alerts.slice(0, namedAlerts).map((alert) => h("span", {},
          h("b", {}, `▲ ${words(alert.kind)} `), alert.channel ? channelLink(alert.channel) : h("bdi", {}, alert.radio))),
        alerts.length > namedAlerts && `and ${alerts.length - namedAlerts} more`));
  });
  return element;
}
