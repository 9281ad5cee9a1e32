// The controls of live audio.
import { h, patch } from "../dom.js";
import { button, channelLink, label } from "../widgets.js";

/** @typedef {import("../station.js").Station} Station */

/** @type {Record<string, string>} */
const groups = { listed: "listed channels", all: "every channel" };

/** @param {Station} station */
function nowHeard(station) {
  const { state, channel, failure } = station.playlist.speaker;
  if (state === "refused") return `No sound: ${failure}`;
  if (state === "connecting" || !station.listening) return "Waiting for the station.";
  if (state === "clip") return "Playing this call's clip.";
  return channel ? [h("i", { class: "shape busy" }), "Hearing ", channelLink(channel), " ", label(station.labelOf(channel))] : "Waiting for a call.";
}

/** @param {HTMLElement} element @param {boolean} on */
const press = (element, on) => element.setAttribute("aria-pressed", String(on));

/** The buttons that follow many channels at once. @param {Station} station */
export function followButtons(station) {
  const { playlist } = station;
  const buttons = Object.entries(groups).map(([key, name]) => button(key === "all" ? "All" : "Listed", `Listen to ${name}`, () => playlist.toggleFollowed(key)));
  const element = h("div", { class: "buttons" }, h("span", { class: "note" }, "Listen"), buttons);
  station.watch(["status", "channels", "sound"], () => {
    element.hidden = !station.status?.audio;
    buttons[0].hidden = !station.channels.some((channel) => channel.listed);
    Object.keys(groups).forEach((key, i) => press(buttons[i], playlist.followed.includes(key)));
  });
  return element;
}

/** Says what is followed, at the top of every view. @param {Station} station */
export function followBanner(station) {
  const { playlist } = station, followed = h("span"), heard = h("span", { class: "heard" });
  const volume = h("input", { type: "range", min: 0, max: 1, step: 0.05, value: 1, "aria-label": "Volume" });
  volume.addEventListener("input", () => playlist.speaker.setVolume(volume.valueAsNumber));
  const element = h("div", { id: "following", class: "banner sound" }, followed, heard, volume, button("Stop", "Stop listening", () => playlist.follow([])));
  station.watch(["link", "status", "sound"], () => {
    element.hidden = !playlist.followed.length;
    patch(followed, h("b", {}, "Following "), playlist.followed.map((name) => groups[name] ?? name).join(", "));
    patch(heard, !playlist.hearsOpened && nowHeard(station));
  });
  return element;
}

/** The controls for one channel, which is played while they are aimed at it. @param {Station} station @param {string} id */
export function channelSound(station, id) {
  const { playlist } = station, heard = h("span", { class: "heard note" });
  const listen = button("Listen", "Listen", () => playlist.toggleOpened());
  const follow = button("Follow", "Follow: go on listening after this is closed", () => playlist.toggleFollowed(name));
  const element = h("div", { id, class: "sound of-channel", hidden: true }, listen, follow, heard);
  let name = "", covered = false;

  function show() {
    const on = Boolean(station.status?.audio);
    element.hidden = !name || station.radioless;
    listen.hidden = follow.hidden = !on || !covered;
    press(listen, playlist.hearsOpened);
    press(follow, playlist.followed.includes(name));
    patch(heard, !on ? "Live audio is off. Start sensed with --audio to listen." : !covered ? "No radio covers this channel, so it cannot be heard."
      : playlist.hearsOpened && nowHeard(station));
  }

  /** @param {import("../wire.js").Channel | undefined} channel @param {string} call The uid of a call on it, or empty. */
  function aim(channel, call) {
    name = channel?.channel ?? "";
    covered = channel !== undefined && (station.stateOf(channel) !== "unknown" || station.reasonOf(channel) !== "not_tuned");
    playlist.open(id, covered && station.status?.audio ? { channels: name, call } : undefined);
    show();
  }

  station.watch(["sound"], show);
  return { element, aim };
}
