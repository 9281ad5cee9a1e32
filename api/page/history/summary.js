// The period's totals, its emitters, and what they cost each channel.
import { h, patch } from "../dom.js";
import { fixed, length, percent } from "../format.js";
import { bundleButton } from "../panels/bundle.js";
import { emitterList, lossList, mostEmitters } from "../panels/emitters.js";
import { healthCharts } from "../panels/health-charts.js";
import { channelHref, hrefWith } from "../route.js";
import { minuteMs, periodQuery } from "../time.js";
import { facts, label, note, panel } from "../widgets.js";
import { channelRoute } from "./filters.js";

/** @typedef {import("./past.js").Past} Past */

const namedChannels = 5;

/** @param {string} channel */
const filterHref = (channel) => hrefWith(channelRoute(channel));

/** @param {import("../wire.js").Occupancy} report @param {Past} past */
function totals(report, { route, period, station }) {
  if (!report.observed_channels) return [note(report.interference.length ? "Interference hid all that was listened to." : "Nothing was observed in this period.")];
  const busiest = report.channels.filter((c) => c.transmissions > 0 || c.occupancy > 0).sort((a, b) => b.occupancy - a.occupancy);
  const observedS = Math.max(...report.channels.map((c) => c.observed_s));
  return [
    facts([
      ["Listened for", length(observedS)], ["Calls", fixed(report.transmissions)],
      route.channel ? ["Busy", percent(report.band_occupancy)] : ["Channels in use", fixed(report.active_channels)],
    ]),
    !route.channel && busiest.length > 0 && h("ul", { class: "shares", "aria-label": "The busiest channels" }, busiest.slice(0, namedChannels).map((c) => h("li", { "data-key": c.channel },
      h("a", { href: filterHref(c.channel) }, h("b", {}, c.channel), label(station.labelOf(c.channel) ?? c.label)),
      h("progress", { value: c.occupancy, "aria-hidden": "true" }), h("span", { class: "figures" }, `${percent(c.occupancy)} busy`)))),
    Boolean(period && (period.sinceMs % minuteMs || period.untilMs % minuteMs)) && note("These are for the whole minutes that the period touches."),
    report.damage && note("The history has been damaged, so some records may be missing."),
  ];
}

/** @param {Past} past */
export function totalsPanel(past) {
  const body = h("div"), about = h("span", { class: "line" }), bundle = bundleButton(), hint = note("Choose a channel to download its evidence for this period.");
  past.watch(() => {
    const { occupancy: { value, failure }, route: { channel }, station } = past;
    patch(about, channel && [h("a", { class: "channel", href: channelHref(channel), title: "Open it live" }, channel), label(station.labelOf(channel))]);
    patch(body, value ? totals(value, past) : note(failure ? `The totals are not available: ${failure}` : "Adding up the period…"));
    bundle.aim(channel, past.period);
    hint.hidden = Boolean(channel);
  });
  return panel("totals", "This period", about, body, bundle.element, hint);
}

/** @param {Past} past */
export function emittersPanel(past) {
  const body = h("div"), element = panel("emitters", "Interference", h("span", { class: "readout" }, "From outside the receiver"), body);
  /** @type {import("../answer.js").Answer<import("../wire.js").Emitters>} */
  const emitters = past.answer();
  past.watch(() => {
    const { station } = past, losses = past.occupancy.value?.interference ?? [];
    // Stations keep their interference to themselves.
    element.hidden = Boolean(station.fleet) && !losses.length;
    patch(body, !station.fleet && emitterList(emitters, station, " in this period"), lossList(losses, station, "Time lost", filterHref));
  }, () => {
    if (past.period && !past.station.fleet) emitters.ask("emitters", { ...periodQuery(past.period), channel: past.route.channel, limit: mostEmitters });
  });
  return element;
}

/** @param {Past} past */
export function pastHealthPanel(past) {
  /** @type {import("../answer.js").Answer<import("../wire.js").Health>} */
  const health = past.answer();
  const charts = healthCharts(), element = panel("past-health", "Ground transmitter", null, charts.element);
  past.watch(() => {
    element.hidden = !past.route.channel || Boolean(past.station.fleet);
    charts.show(health, past.period);
  }, () => {
    const { period, route: { channel } } = past;
    if (period && channel && !past.station.fleet) health.ask("transmitters/history", { ...periodQuery(period), channel });
    else health.drop();
  });
  return element;
}
