// One channel in depth, in a sheet over the page.
import { h, patch } from "../dom.js";
import { identity, merge } from "../feed.js";
import { began, fixed, kindName, length, mhz, percent, reasonName } from "../format.js";
import { get, nowMs, repeat, why } from "../net.js";
import { channelHref, clearRoute, currentRoute } from "../route.js";
import { button, callFlags, facts, label, note, row, table, tag } from "../widgets.js";
import { channelSpectrum } from "./channel-spectrum.js";
import { clipList } from "./clips.js";
import { explain } from "./evidence.js";

const listedCalls = 20, refreshMs = 5000;

/** @param {import("../station.js").Station} station */
export function channelView(station) {
  const title = h("h2", { id: "channel-title" }), summary = h("div"), evidence = h("div", { id: "evidence" }), calls = h("div", { class: "scroll" });
  const spectrum = channelSpectrum(station), clips = clipList();
  const details = h("div", {},
    spectrum.element,
    h("section", {}, h("h3", {}, "Why it was declared"), evidence),
    h("section", {}, h("h3", {}, "Recent calls"), calls),
    clips.element);
  const dialog = h("dialog", { id: "channel", "aria-labelledby": "channel-title" },
    h("div", { class: "sheet", tabindex: -1, autofocus: true }, h("header", {}, title, button("✕", "Close", () => dialog.close())), summary, details));
  /** @type {import("../wire.js").Transmission[]} */
  let past = [];
  let name = "", failure = "";

  async function load() {
    const asked = name;
    if (!asked || station.link !== "live") return;
    void clips.load(asked);
    try {
      const reply = await get("transmissions", { channel: asked, limit: listedCalls });
      if (asked === name) [past, failure] = [reply.transmissions, ""];
    } catch (error) {
      if (asked === name) failure = why(error);
    }
    show();
  }

  function show() {
    const route = currentRoute(), channel = route.channel ? station.find(route.channel) : undefined;
    if (name !== (channel?.channel ?? "")) {
      [name, past, failure] = [channel?.channel ?? "", [], ""];
      clips.clear();
      void load();
    }
    spectrum.aim(name);
    if (!route.channel) return dialog.close();
    if (!dialog.open && dialog.isConnected) dialog.showModal();
    details.hidden = !channel;
    if (!channel) {
      patch(title, route.channel);
      return patch(summary, note(station.status ? "This station has no such channel." : "Waiting for the station."));
    }

    const state = station.stateOf(channel), visited = station.visited(channel.frequency_hz), reason = station.reasonOf(channel);
    patch(title, h("span", { class: "large" }, name), tag(state === "idle" && visited ? "idle at last visit" : state, state),
      station.status?.simulated && tag("simulated", "warning"), station.link === "stale" && tag("no connection", "critical"), label(channel.label));
    patch(summary, facts([
      ["Centre", `${mhz(channel.frequency_hz, 4)} MHz`],
      ["Unknown because", reason && reasonName(reason)],
      ["Hears calls from", channel.sensitivity_dbhz === null ? undefined : `${fixed(channel.sensitivity_dbhz)} dB-Hz`],
      ["Occupancy", percent(channel.occupancy) + (visited && channel.occupancy !== null ? ` (${percent(channel.occupancy_low)} to ${percent(channel.occupancy_high)})` : "")],
      ["Time observed", percent(channel.coverage)],
      ["Calls in this run", fixed(channel.transmissions)],
    ]));

    const onAir = station.onAir.get(name);
    const ended = merge(station.recent.filter((call) => call.channel === name), past, identity).slice(0, listedCalls);
    const all = onAir ? [onAir, ...ended] : ended, chosen = all.find((call) => call.id === route.call) ?? all[0];
    patch(evidence, chosen ? explain(chosen) : note("No call has been declared on this channel."));
    patch(calls, failure && note(`Earlier calls are not available: ${failure}`),
      all.length ? table(["Start", "Offset", "Kind", "Length", "dB-Hz"], all.map((call) => row(identity(call),
        h("a", { href: channelHref(name, call.id), "aria-current": call === chosen && "true" }, began(call, nowMs())),
        `${fixed(call.offset_hz)} Hz`, [kindName(call.kind), ...callFlags(call)],
        call === onAir ? "on air" : length(call.duration_s), fixed(call.cn0_dbhz))))
        : !failure && note("None."));
  }

  dialog.addEventListener("close", () => {
    // The event comes late, by when another channel may have been opened.
    if (!dialog.open) clearRoute();
    show();
  });
  dialog.addEventListener("click", (event) => { if (event.target === dialog) dialog.close(); });
  addEventListener("hashchange", show);
  station.watch(["link", "channels", "calls"], () => { if (dialog.open || !name) show(); });
  repeat(refreshMs, load);
  return dialog;
}
