// Finds the selected record, and what belongs with it: an alert's cause, a cause's alerts, and their clips.
import { get, Refusal } from "../net.js";
import { minuteMs, parseTime, periodQuery, rfc3339, secondMs } from "../time.js";
import { lifeOf } from "./address.js";
import { mostDrawn } from "./past.js";

/** @typedef {import("./address.js").Item} Item */
/** @typedef {import("../wire.js").Alert} Alert */
/** @typedef {import("../wire.js").Clip} Clip */
/** @typedef {{item: Item, cause?: Item, alerts: Alert[], clips: Clip[], recording: boolean}} Selection */

/** The alerts that a call raises. */
const raisedByCalls = ["stuck_microphone", "emergency_activity", "emergency_beacon", "carrier_on_guard", "blocked_call", "unlisted_transmitter"];
/** An alert may be raised this long after its call has ended: it waits for the verdict, and a hub for its stations. */
const lateMs = 10 * secondMs;

/** Whether an alert is about a call or an event. @param {Alert} alert */
export const hasCause = (alert) => Boolean(alert.cause_uid) || alert.kind === "interference" || raisedByCalls.includes(alert.kind);

/** Older alerts do not name their cause, which is then what was on their channel at the time. @param {Item} cause @param {Alert} alert */
function raised(cause, alert) {
  if (alert.cause_uid) return alert.cause_uid === cause.record.uid;
  const { sinceMs, untilMs } = lifeOf(cause), atMs = Date.parse(alert.start);
  const fits = cause.type === "event" ? alert.kind === "interference" && cause.record.covered_channels.includes(alert.channel ?? "")
    : raisedByCalls.includes(alert.kind) && cause.record.channel === alert.channel;
  return fits && atMs >= sinceMs - secondMs && atMs <= untilMs + lateMs;
}

/** @param {string} uid @param {AbortSignal} signal @returns {Promise<Item>} */
const findCall = async (uid, signal) => ({ type: "call", record: await get(`transmissions/${encodeURIComponent(uid)}`, {}, signal) });

/** The alerts or events that were on within a minute of a period. @param {"alert" | "event"} type @param {import("../time.js").Period} period @param {AbortSignal} signal @returns {Promise<Item[]>} */
async function near(type, { sinceMs, untilMs }, signal) {
  const query = { ...periodQuery({ sinceMs: sinceMs - minuteMs, untilMs: untilMs + minuteMs }), limit: mostDrawn };
  const reply = await get(type === "alert" ? "alerts" : "interference", query, signal);
  return (reply.alerts ?? reply.events).map((/** @type {any} */ record) => ({ type, record }));
}

/** @param {Alert} alert @param {AbortSignal} signal @returns {Promise<Item | undefined>} */
async function causeOf(alert, signal) {
  const atMs = Date.parse(alert.start);
  if (alert.kind === "interference") return (await near("event", { sinceMs: atMs, untilMs: atMs }, signal)).find((event) => raised(event, alert));
  if (alert.cause_uid) return findCall(alert.cause_uid, signal).catch((error) => (error instanceof Refusal && error.status === 404 ? undefined : Promise.reject(error)));
  if (!hasCause(alert) || !alert.channel) return undefined;
  const { transmissions } = await get("transmissions", { channel: alert.channel, until: rfc3339(atMs + secondMs), limit: 5 }, signal);
  return transmissions.map((/** @type {any} */ record) => ({ type: "call", record })).find((/** @type {Item} */ call) => raised(call, alert));
}

/** A cause's clips. Older ones do not name it, and are those of its channel that hold a part of it. @param {Item} item @param {AbortSignal} signal */
async function clipsOf(item, signal) {
  const { type, record } = item, uid = type === "alert" ? record.cause_uid : record.uid, { sinceMs, untilMs } = lifeOf(item);
  /** @type {{enabled: boolean, clips: Clip[]}} */
  const named = uid ? await get("clips", { cause_uid: uid }, signal) : { enabled: false, clips: [] };
  if (named.clips.length || type === "event" || !record.channel || !record.start) return named;
  /** @type {typeof named} */
  const { enabled, clips } = await get("clips", { channel: record.channel, ...periodQuery({ sinceMs, untilMs: untilMs + 1 }) }, signal);
  return { enabled, clips: clips.filter((clip) => !clip.cause_uid) };
}

/** @param {import("../route.js").Route} route @param {import("../time.js").Period} period @param {AbortSignal} signal @returns {Promise<Selection>} */
export async function lookUp({ call, event, alert, at = "" }, period, signal) {
  const atMs = parseTime(at), type = event ? "event" : "alert";
  const item = call ? await findCall(call, signal)
    : (await near(type, atMs ? { sinceMs: atMs, untilMs: atMs } : period, signal)).find(({ record }) => record.uid === (event || alert));
  if (!item) throw new Error(`no ${type} of that time has this uid: it may no longer be kept`);
  const cause = item.type === "alert" ? await causeOf(item.record, signal) : undefined;
  const [{ enabled, clips }, around] = await Promise.all([clipsOf(cause ?? item, signal), item.type === "alert" || !item.record.start ? [] : near("alert", lifeOf(item), signal)]);
  return { item, cause, clips, recording: enabled, alerts: around.flatMap((other) => (other.type === "alert" && raised(item, other.record) ? other.record : [])) };
}
