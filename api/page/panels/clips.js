// A channel's evidence clips.
import { h, patch } from "../dom.js";
import { began, length, words } from "../format.js";
import { get, nowMs, why } from "../net.js";
import { note, tag } from "../widgets.js";

const listedClips = 10;

/** @param {import("../wire.js").Clip} clip */
export function clipEntry(clip) {
  const when = began(clip, nowMs());
  return h("li", { "data-key": clip.id },
    h("div", { class: "line" }, h("b", {}, when), length(clip.duration_s), clip.reason !== "channel" && ` · ${words(clip.reason)}`,
      clip.simulated && tag("simulated", "warning"),
      h("a", { class: "figures", href: clip.sigmf_url, download: true }, "Download SigMF")),
    h("audio", { controls: true, preload: "none", src: clip.audio_url, "aria-label": `Clip of ${when}` }));
}

/** @param {boolean} recording @param {string} none What to say if recording is on. */
export const noClips = (recording, none) => (recording ? none : "Recording is off. Start sensed with --clips to keep some.");

export function clipList() {
  const status = h("div"), list = h("ul", { class: "entries" });
  let wanted = "";

  /** @param {string} channel */
  async function load(channel) {
    wanted = channel;
    try {
      /** @type {{enabled: boolean, clips: import("../wire.js").Clip[]}} */
      const { enabled, clips } = await get("clips", { channel, limit: listedClips });
      const playing = [...list.querySelectorAll("audio")].some((audio) => !audio.paused);
      if (wanted !== channel || playing) return;
      patch(status, !clips.length && note(noClips(enabled, "None for this channel.")));
      patch(list, clips.map(clipEntry));
    } catch (error) {
      if (wanted === channel) patch(status, note(`Clips are not available: ${why(error)}`));
    }
  }

  function clear() {
    wanted = "";
    patch(status, note("Waiting for the station."));
    patch(list);
  }

  return { element: h("section", { id: "clips" }, h("h3", {}, "Clips"), status, list), load, clear };
}
