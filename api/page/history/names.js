// What records are called.
import { emissionName, kindName, length, moment, words } from "../format.js";

/** @param {import("./address.js").Item} item */
export function itemTitle({ type, record }) {
  if (type === "call") return `${kindName(record.kind)} call on ${record.channel}`;
  if (type === "event") return emissionName(record);
  return `${words(record.kind)} alert${record.channel ? ` on ${record.channel}` : ""}`;
}

/** @param {import("./address.js").Item} item */
export const itemName = (item) => `${itemTitle(item)} · ${moment(item.record.start ?? 0)}${item.type === "alert" ? "" : ` · ${length(item.record.duration_s)}`}`;

/** The calls that the filters let through, such as "blocked voice calls". @param {import("../route.js").Route} route */
export function callsName({ kind, blocked }) {
  const name = kind && kindName(kind);
  return [blocked && (blocked === "true" ? "blocked" : "unblocked"), name && (name === kind.toUpperCase() ? name : kind), "calls"].filter(Boolean).join(" ");
}
