// The button that downloads the evidence for a channel and a period.
import { h, patch } from "../dom.js";
import { download, why } from "../net.js";
import { periodName, periodQuery } from "../time.js";

export function bundleButton() {
  const button = h("button", { type: "button", class: "primary" }, "Download evidence"), status = h("span", { class: "note", role: "status" });
  const element = h("div", { class: "bundle", hidden: true }, button, status);
  /** @type {{channel: string, since: string, until: string} | undefined} */
  let query;
  let busy = false, contents = "";

  button.addEventListener("click", async () => {
    if (!query || busy) return;
    busy = true;
    patch(status, `Gathering the evidence for ${query.channel}…`);
    const name = `sensed-evidence-${query.channel}-${query.since.replace(/[-:]/g, "")}.zip`;
    const failure = await download("evidence", query, name).then(() => "", (error) => `The evidence is not available: ${why(error)}`);
    busy = false;
    patch(status, failure || contents);
  });

  /** Without both, the button is hidden. @param {string | undefined} channel @param {import("../time.js").Period | undefined} period */
  function aim(channel, period) {
    const text = channel && period ? `A zip for ${channel}, ${periodName(period)}.` : "";
    query = channel && period ? { channel, ...periodQuery(period) } : undefined;
    element.hidden = !query;
    if (text !== contents && !busy) patch(status, text);
    contents = text;
  }
  return { element, aim };
}
