// Requests and subscriptions to the daemon that served the page.

/** A question about the past may be slow. The daemon gives up on a reply after 30 s. */
const requestTimeoutMs = 10_000, slowTimeoutMs = 30_000;
const firstRetryMs = 500, longestRetryMs = 5000;

/** @typedef {Record<string, string | number | undefined>} Query An empty value is left out. */

/** @param {string} path @param {Query} query */
function apiURL(path, query) {
  const url = new URL(`api/v1/${path}`, document.baseURI);
  url.username = url.password = "";
  for (const [name, value] of Object.entries(query)) if (value !== undefined && value !== "") url.searchParams.set(name, String(value));
  return url;
}

let skewMs = 0;

/** The time by the daemon's clock: a station with no network may be far from the browser's. */
export const nowMs = () => Date.now() + skewMs;

/** The daemon's explanation of why it gave no answer. */
export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {string} path @param {Query} query @param {AbortSignal} [signal] */
export async function request(path, query, signal) {
  const reply = await fetch(apiURL(path, query), { signal });
  // The header counts whole seconds, so a small difference is no evidence.
  const aheadMs = Date.parse(reply.headers.get("Date") ?? "") + 500 - Date.now();
  skewMs = Math.abs(aheadMs) > 2000 ? aheadMs : 0;
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({})), [cause] = problem.errors ?? [];
  throw new Refusal(cause?.location ? `${cause.location.replace("query.", "")}: ${cause.message}` : problem.detail ?? `the station answered ${reply.status}`, reply.status);
}

/**
 * Returns a reply's JSON, or fails with the daemon's explanation.
 * @param {string} path @param {Query} [query] @param {AbortSignal} [signal] A request that can be cancelled is given longer.
 * @returns {Promise<any>}
 */
export async function get(path, query = {}, signal) {
  return (await request(path, query, signal ? AbortSignal.any([signal, AbortSignal.timeout(slowTimeoutMs)]) : AbortSignal.timeout(requestTimeoutMs))).json();
}

/**
 * Like get, for a reply with channels, of which only some fields are wanted. They travel as columns, which compress far better.
 * @param {string} path @param {string[]} fields @param {Query} [query] @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function getChannels(path, fields, query, signal) {
  /** @type {{columns: Record<string, unknown[]>}} */
  const { columns, ...reply } = await get(path, { ...query, columns: fields.join() }, signal);
  // A column has empty text where a row would have no field.
  const row = (/** @type {number} */ i) => Object.fromEntries(fields.map((field) => [field, columns[field][i] === "" ? undefined : columns[field][i]]));
  return { ...reply, channels: columns[fields[0]].map((_, i) => row(i)) };
}

/**
 * Yields each line of an endless reply, as JSON.
 * @param {string} path @param {Query} query @param {AbortSignal} signal
 * @returns {AsyncGenerator<any>}
 */
export async function* lines(path, query, signal) {
  const reader = (await request(path, query, signal)).body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", part; reader && !(part = await reader.read()).done;) {
    const whole = (rest + part.value).split("\n");
    rest = whole.pop() ?? "";
    yield* whole.map((line) => JSON.parse(line));
  }
}

/** Saves a reply as a file. A plain link would hide the reason for a refusal. @param {string} path @param {Query} query @param {string} name */
export async function download(path, query, name) {
  const link = document.createElement("a"), keptMs = 60_000;
  [link.href, link.download] = [URL.createObjectURL(await (await request(path, query)).blob()), name];
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), keptMs);
}

/** @param {unknown} error */
export const why = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Keeps a WebSocket open. lost is called at each break.
 * @param {string} path @param {Query} query
 * @param {(message: any) => void} receive @param {() => void} lost
 */
export function subscribe(path, query, receive, lost) {
  const url = apiURL(path, query);
  url.protocol = url.protocol.replace("http", "ws");
  /** @type {WebSocket} */
  let socket;
  let timer = 0, retryMs = firstRetryMs;

  function open() {
    socket = new WebSocket(url);
    socket.onclose = restart;
    socket.onmessage = (event) => {
      retryMs = firstRetryMs;
      receive(JSON.parse(event.data));
    };
  }
  function stop() {
    clearTimeout(timer);
    const old = socket;
    old.onclose = old.onmessage = null;
    // Closing during the handshake counts as an error.
    if (old.readyState === WebSocket.CONNECTING) old.onopen = () => old.close();
    else old.close();
  }
  function restart() {
    stop();
    timer = setTimeout(open, retryMs);
    retryMs = Math.min(2 * retryMs, longestRetryMs);
    lost();
  }
  open();
  return { stop, restart };
}

/**
 * Runs work again and again, with a pause between runs, while the tab is in front.
 * @param {number} pauseMs @param {() => Promise<void>} work
 */
export function repeat(pauseMs, work) {
  setTimeout(async () => {
    try {
      if (!document.hidden) await work();
    } finally {
      repeat(pauseMs, work);
    }
  }, pauseMs);
}
