// A channel's recent calls, and the evidence for one of them.
import { Answer } from "../answer.js";
import { h, patch } from "../dom.js";
import { began, fixed, kindName, length } from "../format.js";
import { get, nowMs, why } from "../net.js";
import { hrefWith } from "../route.js";
import { callFlags, note, row, table, tag } from "../widgets.js";
import { explain } from "./evidence.js";

/** @typedef {import("../wire.js").Transmission} Transmission */

const listedCalls = 20;

/** @param {import("../station.js").Station} station */
export function channelCalls(station) {
  const evidence = h("div", { id: "evidence" }), list = h("div", { id: "channel-calls", class: "scroll" });
  /** @type {{channel: string, calls?: Transmission[], failure?: string}} */
  let listed = { channel: "" };
  /** @type {{uid: string, call?: Transmission, failure?: string}} The call that the address names, which may be far older than the list. */
  let picked = { uid: "" };
  /** @type {Answer<Transmission>} The whole of a call that the stream gave in brief. */
  const whole = new Answer(show);

  /** A brief call's figures are asked for again at each message about it. @param {Transmission} call */
  function explainWhole(call) {
    if (call.evidence !== undefined) return explain(call);
    if (station.link === "live") whole.find(JSON.stringify(call), (signal) => get(`transmissions/${encodeURIComponent(call.uid)}`, {}, signal));
    if (whole.latest?.uid !== call.uid) return explain(call, whole.failure);
    const { evidence, confidence, bandwidth_hz, depth, gain_db, power_dbm, field_dbuv_m } = whole.latest;
    return explain({ ...call, evidence, confidence, bandwidth_hz, depth, gain_db, power_dbm, field_dbuv_m });
  }

  /** Each reply goes into the object that asked for it, so a late one changes nothing. */
  async function load() {
    const forList = listed, forPick = picked;
    if (!forList.channel || station.link !== "live") return;
    whole.refresh(Infinity);
    await Promise.all([
      get("transmissions", { channel: forList.channel, limit: listedCalls }).then(
        (reply) => Object.assign(forList, { calls: reply.transmissions, failure: "" }), (error) => { forList.failure = why(error); }),
      forPick.uid && get(`transmissions/${encodeURIComponent(forPick.uid)}`).then(
        (call) => Object.assign(forPick, { call, failure: "" }), (error) => { forPick.failure = why(error); }),
    ]);
    show();
  }

  function show() {
    const { channel, calls, failure } = listed, all = station.calls.on(channel, calls ?? []).slice(0, listedCalls);
    const chosen = picked.uid ? station.calls.find(picked.uid) ?? picked.call : all[0];
    if (!chosen || chosen.withdrawn || chosen.evidence !== undefined) whole.drop();
    const open = station.listening ? "on air" : "not known";
    const none = failure ? `Earlier calls are not available: ${failure}`
      : calls && station.link === "live" ? "No call is on record for this channel." : "Waiting for the station.";
    patch(evidence, chosen?.withdrawn ? note("This was withdrawn: it proved to be no call, or a part of another.") : chosen ? explainWhole(chosen)
      : note(!picked.uid ? none : picked.failure ? `This call is not available: ${picked.failure}` : "Waiting for the station."));
    patch(list, Boolean(failure || !all.length) && note(none),
      all.length > 0 && table(["Start", "Offset", "Kind", "Length", "dB-Hz"], all.map((call) => row(call.uid,
        h("a", { href: hrefWith({ channel, call: call.uid }), "aria-current": call.uid === chosen?.uid && "true" }, began(call, nowMs())),
        `${fixed(call.offset_hz)} Hz`, [kindName(call.kind), call.sender && tag(call.sender), ...callFlags(call)],
        station.calls.onAir.has(call.uid) ? open : length(call.duration_s), fixed(call.cn0_dbhz)))));
  }

  /** @param {string} channel Empty for none. @param {string} uid Empty for its latest call. */
  function aim(channel, uid) {
    const changed = channel !== listed.channel || uid !== picked.uid;
    if (channel !== listed.channel) listed = { channel };
    if (uid !== picked.uid) picked = { uid };
    if (changed) void load();
    show();
  }

  const elements = [h("section", {}, h("h3", {}, "Why it was declared"), evidence), h("section", {}, h("h3", {}, "Recent calls"), list)];
  return { elements, aim, load };
}
