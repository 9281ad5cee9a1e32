// All that is on show is kept in the address, so that it can be linked to, and Back undoes a step. docs/history.md lists the names.

/** @typedef {"station" | "history" | "fleet"} View */
/** @typedef {Record<string, string | undefined>} Route An empty value is left out. */

/** @returns {Route} */
export const currentRoute = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** @returns {View} */
export function currentView() {
  const { view } = currentRoute();
  return view === "history" || view === "fleet" ? view : "station";
}

/** @param {Route} route */
export function href(route) {
  const query = new URLSearchParams(Object.entries(route).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return `#${String(query).replaceAll("%3A", ":")}`;
}

/** The present address, with changes. @param {Route} changes */
export const hrefWith = (changes) => href({ ...currentRoute(), ...changes });

/** @param {Route} changes @param {boolean} [replace] Whether it amends the last step, so that Back skips that. */
export function go(changes, replace = false) {
  if (replace) location.replace(hrefWith(changes));
  else location.hash = hrefWith(changes);
}

/** Calls show now, and at each change of the address. @param {() => void} show */
export function watchRoute(show) {
  addEventListener("hashchange", show);
  show();
}

/** @param {string} channel @param {string} [call] The uid of the call to explain. */
export const channelHref = (channel, call) => href({ channel, call });

/** @param {string} channel */
export function openChannel(channel) {
  location.hash = channelHref(channel);
}

/** The channel whose sheet is open. In the history, the address's channel is a filter instead. */
export const sheetChannel = () => (currentView() === "history" ? "" : currentRoute().channel ?? "");

export function closeChannel() {
  if (sheetChannel()) history.pushState(null, "", location.pathname + location.search + (currentView() === "fleet" ? href({ view: "fleet" }) : ""));
}
