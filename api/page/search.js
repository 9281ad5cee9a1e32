// Asks the daemon which channel a text means. The page reads no names itself.
import { get } from "./net.js";

/**
 * Gives the matches, best first, and among them the one that is meant if there is no doubt.
 * @param {string} text
 */
export async function search(text) {
  /** @type {import("./wire.js").Match[]} */
  const matches = (await get("search", { q: text })).matches;
  const best = matches.some((match) => match.exact) ? matches.filter((match) => match.exact) : matches;
  return { matches, meant: best.length === 1 ? best[0].channel : undefined };
}
