// What comes from outside and is no call: the last week's emitters, and the time lost to them in this run.
import { Answer } from "../answer.js";
import { h, patch, watchVisible } from "../dom.js";
import { get, nowMs, repeat } from "../net.js";
import { channelHref, href } from "../route.js";
import { dayMs, hourMs, minuteMs, periodQuery, rfc3339 } from "../time.js";
import { panel } from "../widgets.js";
import { artefactTable } from "./artefacts.js";
import { emitterList, lossList, mostEmitters } from "./emitters.js";

/** Grouping a week is a slow query, so a busy site's events are followed no faster than this. */
const soonestMs = 3000;

/** Those of the last week or, if it had none, of any time: a recording may be old, or have no date. @param {AbortSignal} signal */
async function recentEmitters(signal) {
  const sinceMs = Math.floor(nowMs() / hourMs) * hourMs - 7 * dayMs, week = await get("emitters", { since: rfc3339(sinceMs), limit: mostEmitters }, signal);
  return week.total ? { ...week, sinceMs } : get("emitters", { limit: mostEmitters }, signal);
}

/** @param {import("../station.js").Station} station */
export function interferencePanel(station) {
  const body = h("div"), more = h("a", { class: "figures" }), element = panel("interference", "Interference", more, body);
  /** @type {Answer<import("../wire.js").Emitters & {sinceMs?: number}>} */
  const emitters = new Answer(show);
  let visible = false, changed = false;

  function show() {
    const pieces = station.artefacts.filter((artefact) => artefact.interference);
    // Stations keep their interference to themselves.
    element.hidden = Boolean(station.fleet);
    const sinceMs = emitters.value?.sinceMs;
    more.href = href({ view: "history", list: "interference", ...(sinceMs && periodQuery({ sinceMs, untilMs: sinceMs + 7 * dayMs + hourMs })) });
    patch(more, sinceMs ? "Last 7 days" : Boolean(emitters.value?.total) && "All on record");
    patch(body, emitterList(emitters, station, ""), lossList(station.channels, station, "Time lost in this run", channelHref),
      pieces.length > 0 && h("details", {}, h("summary", {}, "The latest signals from outside"), h("div", { class: "scroll" }, artefactTable(pieces))));
  }

  function load() {
    if (station.link !== "live") emitters.drop();
    if (!visible || station.link !== "live") return;
    emitters.find("emitters", recentEmitters);
    if (emitters.refresh(changed ? 0 : minuteMs)) changed = false;
  }

  watchVisible(element, (now) => {
    visible = now;
    load();
  });
  station.watch(["interference"], () => { changed = true; });
  station.watch(["link"], load);
  station.watch(["link", "channels", "artefacts", "fleet"], show);
  repeat(soonestMs, async () => load());
  return element;
}
