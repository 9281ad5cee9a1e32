// The open channel is kept in the URL, so that it can be linked to.

/** @param {string} channel @param {string} [call] The uid of the call to explain. */
export function channelHref(channel, call) {
  return `#${new URLSearchParams(call ? { channel, call } : { channel })}`;
}

/** @param {string} channel */
export function openChannel(channel) {
  location.hash = channelHref(channel);
}

export function currentRoute() {
  const query = new URLSearchParams(location.hash.slice(1));
  return { channel: query.get("channel") ?? "", call: query.get("call") ?? "" };
}

export function clearRoute() {
  if (currentRoute().channel) history.pushState(null, "", location.pathname + location.search);
}
