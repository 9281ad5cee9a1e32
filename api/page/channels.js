// Asks for what the page shows of every channel.
import { getChannels } from "./net.js";

/** @typedef {import("./wire.js").Channel} Channel */

/** @type {(keyof Channel)[]} */
const planFields = ["channel", "frequency_hz"];
/** @type {(keyof Channel)[]} */
const changingFields = ["label", "listed", "reason", "sensitivity_dbhz", "coverage", "transmissions", "interference_s", "occupancy", "occupancy_low", "occupancy_high"];

/** @type {{plan: string, channels: Channel[]} | undefined} The latest reply that had the names and frequencies. */
let named;

/** The names and frequencies are most of the bytes, so they are asked for only when the plan has changed. @returns {Promise<Channel[]>} */
export async function currentChannels() {
  const known = named;
  if (known) {
    /** @type {{plan: string, channels: Partial<Channel>[]}} */
    const { plan, channels } = await getChannels("channels", changingFields);
    if (plan === known.plan) return known.channels.map((channel, i) => ({ ...channel, ...channels[i] }));
  }
  const reply = await getChannels("channels", [...planFields, ...changingFields]);
  named = reply;
  return reply.channels;
}
