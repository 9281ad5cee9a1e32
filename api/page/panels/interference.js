// What comes from outside and is no call: the last week's emitters, and the time lost to them in this run.
import { Answer } from "../answer.js";
import { h, patch, watchVisible } from "../dom.js";
import { nowMs, repeat } from "../net.js";
import { channelHref, href } from "../route.js";
import { dayMs, hourMs, minuteMs, rfc3339 } from "../time.js";
import { panel } from "../widgets.js";
import { artefactTable } from "./artefacts.js";
import { emitterList, lossList, mostEmitters } from "./emitters.js";

/** Grouping a week is a slow query, so a busy site's events are followed no faster than this. */
const soonestMs = 3000;

/** @param {import("../station.js").Station} station */
export function interferencePanel(station) {
  const body = h("div"), more = h("a", { class: "figures" }, "Last 7 days"), element = panel("interference", "Interference", more, body);
  /** @type {Answer<import("../wire.js").Emitters>} */
  const emitters = new Answer(show);
  const sinceMs = () => Math.floor(nowMs() / hourMs) * hourMs - 7 * dayMs;
  let visible = false, changed = false;

  function show() {
    const pieces = station.artefacts.filter((artefact) => artefact.interference);
    // Stations keep their interference to themselves.
    element.hidden = Boolean(station.fleet);
    more.href = href({ view: "history", since: rfc3339(sinceMs()), until: rfc3339(sinceMs() + 7 * dayMs + hourMs), list: "interference" });
    patch(body, emitterList(emitters, station, "in the last 7 days"), lossList(station.channels, station, "Time lost in this run", channelHref),
      pieces.length > 0 && h("details", {}, h("summary", {}, "The latest signals from outside"), h("div", { class: "scroll" }, artefactTable(pieces))));
  }

  function load() {
    if (station.link !== "live") emitters.drop();
    if (!visible || station.link !== "live") return;
    emitters.ask("emitters", { since: rfc3339(sinceMs()), limit: mostEmitters });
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
