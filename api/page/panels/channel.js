// One channel in depth, in a sheet over the page.
import { h, patch } from "../dom.js";
import { fixed, length, mhz, percent, reasonName } from "../format.js";
import { repeat, why } from "../net.js";
import { closeChannel, currentRoute, sheetChannel } from "../route.js";
import { search } from "../search.js";
import { button, facts, label, matchList, note, tag } from "../widgets.js";
import { channelCalls } from "./channel-calls.js";
import { channelHealth } from "./channel-health.js";
import { channelSpectrum } from "./channel-spectrum.js";
import { clipList } from "./clips.js";
import { channelSound } from "./listen.js";
import { urgentBanner } from "./urgent.js";

const refreshMs = 5000;

/** @param {import("../station.js").Station} station */
export function channelView(station) {
  const title = h("h2", { id: "channel-title" }), summary = h("div"), sound = channelSound(station, "channel-sound");
  const spectrum = channelSpectrum(station), calls = channelCalls(station), clips = clipList(), health = channelHealth(station);
  const details = h("div", {}, spectrum.element, calls.elements, health.element, clips.element);
  const dialog = h("dialog", { id: "channel", "aria-labelledby": "channel-title" },
    h("div", { class: "sheet", tabindex: -1, autofocus: true },
      h("header", {}, title, button("✕", "Close", () => dialog.close()), sound.element, urgentBanner(station, "channel-urgent")), summary, details));
  /** @type {{text: string, meant?: string, matches?: import("../wire.js").Match[], failure?: string}} What the address may mean. */
  let address = { text: "" };
  let name = "";

  /** An address that is not a channel's own name is resolved as a search is. */
  async function resolve() {
    const asked = address;
    if (!asked.text || station.byName.has(asked.text) || station.link !== "live") return;
    Object.assign(asked, await search(asked.text).catch((error) => ({ failure: why(error) })));
    show();
  }

  async function refresh() {
    if (station.link === "live") await Promise.all(name ? [calls.load(), health.load(), clips.load(name)] : [resolve()]);
  }

  function unresolved() {
    const { matches, failure } = address;
    if (matches?.length) return [note("Choose a channel."), matchList(matches)];
    return note(matches ? "This station has no such channel." : failure ? `The search is not available: ${failure}` : "Waiting for the station.");
  }

  function show() {
    const route = { channel: sheetChannel(), call: currentRoute().call ?? "" };
    if (address.text !== route.channel) {
      address = { text: route.channel };
      void resolve();
    }
    const channel = station.byName.get(address.meant ?? address.text);
    if (name !== (channel?.channel ?? "")) {
      name = channel?.channel ?? "";
      clips.clear();
      if (name && station.link === "live") void clips.load(name);
    }
    spectrum.aim(name);
    health.aim(name);
    sound.aim(channel, route.call);
    calls.aim(name, route.call);
    if (!route.channel) return dialog.close();
    if (!dialog.open && dialog.isConnected) dialog.showModal();
    details.hidden = !channel;
    if (!channel) {
      patch(title, h("bdi", {}, route.channel));
      return patch(summary, unresolved());
    }

    const state = station.stateOf(channel), visited = station.visited(channel.frequency_hz), reason = station.reasonOf(channel);
    patch(title, h("span", { class: "large" }, name), tag(state === "idle" && visited ? "idle at last visit" : state, state),
      station.status?.simulated && tag("simulated", "warning"), label(channel.label));
    patch(summary, facts([
      ["Centre", `${mhz(channel.frequency_hz, Math.max(4, channel.channel.split(".")[1]?.length ?? 0))} MHz`],
      ["Unknown because", reason && reasonName(reason)],
      ["Hears calls from", channel.sensitivity_dbhz === null ? undefined : `${fixed(channel.sensitivity_dbhz)} dB-Hz`],
      ["Occupancy", percent(channel.occupancy) + (visited && channel.occupancy !== null ? ` (${percent(channel.occupancy_low)} to ${percent(channel.occupancy_high)})` : "")],
      ["Time observed", percent(channel.coverage)],
      ["Lost to interference", channel.interference_s ? length(channel.interference_s) : undefined],
      ["Calls in this run", fixed(channel.transmissions)],
    ]));
  }

  dialog.addEventListener("close", () => {
    // The event comes late, by when another channel may have been opened.
    if (!dialog.open) closeChannel();
    show();
  });
  dialog.addEventListener("click", (event) => { if (event.target === dialog) dialog.close(); });
  addEventListener("hashchange", show);
  station.watch(["link", "status", "channels", "calls"], () => { if (dialog.open || !name) show(); });
  station.watch(["link"], () => void refresh());
  repeat(refreshMs, refresh);
  return dialog;
}
