// A hub's stations: their health and why, and their clusters.
import { h, patch } from "../dom.js";
import { began, fixed, length, words } from "../format.js";
import { nowMs } from "../net.js";
import { href } from "../route.js";
import { note, panel, tag } from "../widgets.js";
import { condition, stationPlot } from "./station-plot.js";

const namedChannels = 4;

/** @param {import("../wire.js").Member} member */
function entry(member) {
  const { text, tone } = condition(member);
  return h("li", { "data-key": member.name },
    h("div", { class: "line" },
      tag(text, tone), h("b", {}, h("bdi", {}, member.name)),
      member.cluster === member.name && tag("head", "info"),
      member.redundant && tag("redundant", "", "It adds little to another station"),
      !member.position && tag("no position"),
      h("span", { class: "figures" }, member.group > 0 && `group ${member.group} · `,
        `${fixed(member.calls)} heard · clock ${fixed(member.clock_offset_s, 2)} s`)),
    !member.online && note(`Last heard from at ${began({ start: member.last_seen }, nowMs())}.`),
    member.reason && note(words(member.reason)));
}

/** @param {import("../wire.js").Cluster} cluster @param {import("../station.js").Station} station */
function clusterEntry({ head, members, common_channels: listed }, station) {
  // Clusters are asked for only now and then, and the stream may since have told of a call.
  const common = listed.filter((name) => {
    const channel = station.byName.get(name);
    return channel && station.stateOf(channel) === "idle";
  });
  return h("li", { "data-key": head, class: "line" },
    h("span", {}, h("b", {}, h("bdi", {}, head)), members.length > 1 ? ` heads ${members.filter((name) => name !== head).join(", ")}.` : " is alone."),
    h("span", { class: "note" }, common.length ? "Free throughout:" : "No channel is known to be free."),
    common.slice(0, namedChannels).map((channel) => h("a", { class: "channel", href: href({ view: "fleet", channel }) }, channel)),
    common.length > namedChannels && h("span", { class: "note" }, `and ${fixed(common.length - namedChannels)} more`));
}

/** @param {import("../station.js").Station} station */
export function stationsPanel(station) {
  const plot = stationPlot(station), summary = h("span", { class: "readout" }), notes = h("div");
  const list = h("ul", { class: "entries scroll", "aria-label": "Stations", tabindex: 0 });
  const clusters = h("ul", { class: "entries scroll", "aria-label": "Clusters" });
  station.watch(["link", "fleet"], () => {
    const { fleet } = station, failure = station.failures.get("stations");
    if (!fleet) return patch(notes, note(station.knows("stations") ? "This is a station, and only a hub has a fleet. Start one with sensed hub." : "Waiting for the hub."));
    const refused = Object.entries(fleet.refused).filter(([, count]) => count > 0);
    const troubled = (/** @type {import("../wire.js").Member} */ member) => Number(condition(member).tone === "critical");
    patch(summary, station.link === "live" && `${fleet.stations.filter((s) => s.online).length} of ${fleet.stations.length} online · rule ${fleet.rule} · ${length(Math.max(0, fleet.delay_s))} behind`);
    patch(notes, failure && note(`This may be out of date: ${failure}`),
      !fleet.stations.length && note("No station has reported yet. Start one with sensed run --hub URL --station NAME."),
      refused.length > 0 && note("Messages refused: ", refused.map(([reason, count]) => `${fixed(count)} ${reason.replaceAll("_", " ")}`).join(", "), "."));
    patch(list, fleet.stations.toSorted((a, b) => troubled(b) - troubled(a)).map(entry));
  });
  station.watch(["link", "status", "channels", "calls", "fleet"], () => {
    patch(clusters, station.link === "live" && station.fleet?.clusters.map((cluster) => clusterEntry(cluster, station)));
  });
  return panel("stations", "Stations", summary, notes, h("div", { class: "fleet" }, plot, list), clusters);
}
