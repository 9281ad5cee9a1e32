// The health of a channel's ground transmitter, and the way to the channel's past.
import { Answer } from "../answer.js";
import { h, patch } from "../dom.js";
import { length } from "../format.js";
import { nowMs } from "../net.js";
import { href } from "../route.js";
import { dayMs, hourMs, minuteMs, periodQuery, spanOf } from "../time.js";
import { addressChoice, facts, note, tag } from "../widgets.js";
import { bundleButton } from "./bundle.js";
import { figure, healthCharts, measuresOf } from "./health-charts.js";

/** @type {Record<string, [name: string, tone: string, meaning: string]>} */
const states = {
  unknown: ["not identified", "", "No ground transmitter has yet been told from the channel's other calls."],
  unheard: ["not heard", "", "It is known, but has not been heard in this run, or is off the air."],
  ok: ["normal", "good", "It is as it usually is."],
  mute: ["mute", "critical", "Its carrier is on, but it carries no speech."],
  weak: ["weak", "critical", "It is far weaker than it usually is."],
  drifting: ["drifting", "warning", "Its frequency has moved from where it usually is."],
  all_weak: ["all weak", "warning", "It has dropped together with the others, so look at this station's antenna and cable first."],
};

/** @type {Record<string, number>} By the address's name for each. */
const periods = { "": dayMs, hour: hourMs, week: 7 * dayMs, month: 30 * dayMs };

/** @param {import("../wire.js").Transmitter} transmitter */
function present({ state, faults, present: now, usual, silent_s: silentS }) {
  return [
    h("p", {}, (faults.length ? faults : [state]).flatMap((name) => {
      const [text, tone, meaning] = states[name] ?? [name, "", ""];
      return [tag(text, tone), ` ${meaning} `];
    }), silentS !== null && silentS > 5 && `It was last heard ${length(silentS)} ago.`),
    facts(measuresOf([now, usual]).map((measure) => {
      const value = figure(now, measure), before = figure(usual, measure);
      return [measure.name, value && (before ? `${value}, usually ${before.replace(measure.unit, "")}` : value)];
    })),
  ];
}

/** @param {import("../station.js").Station} station */
export function channelHealth(station) {
  /** @type {Answer<{transmitters: import("../wire.js").Transmitter[]}>} */
  const transmitters = new Answer(show);
  /** @type {Answer<import("../wire.js").Health>} */
  const health = new Answer(show);
  const over = addressChoice("Period", "over", [["hour", "Last hour"], ["", "Last day"], ["week", "Last week"], ["month", "Last month"]]);
  const state = h("div"), charts = healthCharts(), bundle = bundleButton(), open = h("a", { class: "button" }, "Open in History");
  const transmitter = h("div", { id: "transmitter" }, h("h3", {}, "Ground transmitter"), state, charts.element);
  let channel = "", period = { sinceMs: 0, untilMs: 1 };

  function show() {
    const found = transmitters.value?.transmitters.find((other) => other.channel === channel);
    // A hub does not follow transmitters.
    transmitter.hidden = Boolean(station.fleet);
    patch(state, found && station.listening ? present(found) : note(transmitters.failure ? `Its state is not available: ${transmitters.failure}`
      : found ? "Its state is not known, because nothing is listening." : transmitters.value ? "Only listed channels, and those in regular use, are followed." : "Waiting for the station."));
    charts.show({ value: health.latest, failure: health.failure }, period);
    bundle.aim(channel, period);
    open.href = href({ view: "history", channel, ...periodQuery(period) });
  }

  /** @param {string} name Empty for none. */
  function aim(name) {
    const untilMs = Math.ceil(nowMs() / minuteMs) * minuteMs, spanMs = periods[over.value];
    if (name !== channel || spanMs !== spanOf(period) || station.link !== "live") for (const answer of [transmitters, health]) answer.drop();
    [channel, period] = [name, { sinceMs: untilMs - spanMs, untilMs }];
    if (channel && station.link === "live" && !station.fleet) {
      transmitters.ask("transmitters", {});
      health.ask("transmitters/history", { channel, ...periodQuery(period) });
    }
    show();
  }

  function load() {
    transmitters.refresh(0);
    health.refresh(spanOf(period) > dayMs ? minuteMs : 0);
  }

  const element = h("section", { id: "channel-past" }, h("header", {}, h("h3", {}, "Over time"), over, open), transmitter, bundle.element);
  return { element, aim, load };
}
