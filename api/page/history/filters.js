// The controls that narrow the history to a channel, or to some calls.
import { h, patch } from "../dom.js";
import { kindName } from "../format.js";
import { why } from "../net.js";
import { go } from "../route.js";
import { search } from "../search.js";
import { addressChoice, button } from "../widgets.js";

/** @param {string} channel @returns {import("../route.js").Route} */
export const channelRoute = (channel) => ({ channel, low: "", high: "", cursor: "" });

/** Takes whatever the search does, and offers the channels that have labels or calls. @param {import("./past.js").Past} past */
export function channelFilter(past) {
  const input = h("input", { id: "channel-filter", placeholder: "All channels", "aria-label": "Channel", list: "known-channels", autocomplete: "off", maxlength: 200 });
  const known = h("datalist", { id: "known-channels" }), clear = button("✕", "Show all channels", () => go(channelRoute("")));
  let shown = "";

  input.addEventListener("input", () => input.setCustomValidity(""));
  input.addEventListener("change", async () => {
    const text = input.value;
    if (!text.trim()) return go(channelRoute(""));
    let problem;
    try {
      const { matches, meant } = await search(text);
      if (text !== input.value) return;
      if (meant) return go(channelRoute((input.value = meant)));
      problem = matches.length ? `Several channels match: give one of ${matches.slice(0, 5).map((match) => match.channel).join(", ")}.`
        : "No such channel: give a frequency such as 121.5, or part of a label.";
    } catch (error) {
      problem = `The search is not available: ${why(error)}`;
    }
    input.setCustomValidity(problem);
    input.reportValidity();
  });
  input.addEventListener("focus", () => {
    const busy = new Set(past.occupancy.latest?.series.map((series) => series.channel));
    patch(known, past.station.channels.filter((c) => c.listed || c.transmissions > 0 || busy.has(c.channel)).map((c) => h("option", { value: c.channel }, c.label)));
  });
  past.watch(() => {
    const { channel = "" } = past.route;
    if (channel !== shown) input.value = shown = channel;
    clear.hidden = !channel;
  });
  return h("div", { class: "filter" }, input, clear, known);
}

export function callFilters() {
  const kinds = ["voice", "acars", "vdl2", "elt", "carrier", "fm", "digital", "unknown"], firstPage = { cursor: "" };
  return h("div", { class: "buttons" },
    addressChoice("Kind of call", "kind", [["", "Every kind"], ...kinds.map((kind) => /** @type {[string, string]} */ ([kind, kindName(kind)]))], firstPage),
    addressChoice("Blocked calls", "blocked", [["", "Blocked or not"], ["true", "Blocked only"], ["false", "Not blocked"]], firstPage));
}
