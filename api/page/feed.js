// Keeps a Station up to date from the stream, and asks for what the stream does not carry.
import { get, nowMs, repeat, subscribe, why } from "./net.js";

/** @typedef {import("./station.js").Station} Station */

const keptCalls = 100, keptAlerts = 50, keptArtefacts = 30;
const statusEveryMs = 2000, totalsEveryMs = 10_000;

/** Ids start again in each run, and history spans runs. @param {{id: number, start_s: number}} item */
export const identity = (item) => `${item.id}@${item.start_s}`;

/**
 * The items of both lists, with those of the first in place of their older selves.
 * @template T @param {T[]} newer @param {T[]} older @param {(item: T) => unknown} key
 */
export function merge(newer, older, key) {
  const known = new Set(newer.map(key));
  return [...newer, ...older.filter((item) => !known.has(key(item)))];
}

/**
 * All that go on, and the latest of the rest.
 * @template {{start?: string, start_s: number}} T @param {T[]} items @param {(item: T) => boolean} open @param {number} kept
 */
function trim(items, open, kept) {
  const atMs = (/** @type {T} */ item) => (item.start ? Date.parse(item.start) : 1000 * item.start_s);
  const sorted = items.toSorted((a, b) => atMs(b) - atMs(a));
  return [...sorted.filter(open), ...sorted.filter((item) => !open(item)).slice(0, kept)];
}

/** @param {Station} station */
export function connect(station) {
  let seq = 0, comparedMs = 0;
  /** @type {Map<string, number>} */
  let observedS = new Map();
  /** @type {import("./wire.js").Transmission[]} A channel can hold two, while one is provisional. */
  let started = [];
  const stream = subscribe("stream", {}, receive, lost);

  function lost() {
    station.link = "stale";
    setOnAir([]);
    station.tell("link", "channels", "calls");
  }

  /** @param {import("./wire.js").Transmission[]} calls */
  function setOnAir(calls) {
    started = calls;
    station.onAir = new Map(calls.map((call) => [call.channel, call]));
  }

  /** @param {import("./wire.js").Alert[]} newer @param {import("./wire.js").Alert[]} older */
  function setAlerts(newer, older) {
    station.alerts = trim(merge(newer, older, identity), (alert) => alert.active, keptAlerts);
  }

  /** @param {import("./wire.js").Artefact[]} newer @param {import("./wire.js").Artefact[]} older */
  function setArtefacts(newer, older) {
    station.artefacts = trim(merge(newer, older, (a) => a.id), (a) => a.ongoing, keptArtefacts);
  }

  /** @param {import("./wire.js").Channel[]} channels */
  function setChannels(channels) {
    station.channels = channels;
    station.byName = new Map(channels.map((c) => [c.channel, c]));
    // Between visits every channel reads unknown. It truly is if a whole round added nothing to its time.
    const roundPassed = performance.now() - comparedMs > 1500 * station.revisitS;
    if (observedS.size > 0 && !roundPassed) return;
    station.unjudged = new Set(channels
      .filter((c) => c.state === "unknown" && station.visited(c.frequency_hz) && c.observed_s <= (observedS.get(c.channel) ?? 0))
      .map((c) => c.channel));
    observedS = new Map(channels.map((c) => [c.channel, c.observed_s]));
    comparedMs = performance.now();
  }

  /** @param {import("./wire.js").Message} message */
  function receive(message) {
    if (message.type !== "snapshot" && message.seq !== seq + 1) return stream.restart();
    seq = message.seq;
    station.heardMs = nowMs();
    switch (message.type) {
      case "snapshot":
        station.link = "live";
        station.status = message;
        setOnAir(message.on_air);
        station.advice = message.advice;
        station.handoff = undefined;
        station.recent = [];
        station.artefacts = [];
        observedS.clear();
        setChannels(message.channels);
        setAlerts(message.alerts ?? [], []);
        void loadPast();
        return station.tell("link", "status", "channels", "calls", "advice", "alerts", "artefacts");
      case "start": {
        setOnAir([...started, message]);
        const channel = station.byName.get(message.channel);
        if (channel && !message.provisional) channel.transmissions++;
        return station.tell("calls");
      }
      case "end": {
        setOnAir(started.filter((call) => call.id !== message.id));
        if (message.withdrawn) return station.tell("calls");
        // The next totals count a call that started as provisional. Until then, the channel has had at least this one.
        const channel = station.byName.get(message.channel);
        if (channel) channel.transmissions ||= 1;
        station.recent = merge([message], station.recent, identity).slice(0, keptCalls);
        return station.tell("calls");
      }
      case "coverage":
        if (station.status) station.status.coverage = message.coverage;
        return station.tell("channels");
      case "radio":
        if (station.status) station.status.radios = station.radios.map((radio) => (radio.name === message.name ? message : radio));
        return station.tell("status");
      case "advice":
        station.advice = message;
        return station.tell("advice");
      case "handoff":
        station.handoff = { ...message, atMs: nowMs() };
        return station.tell("advice");
      case "alert":
        setAlerts([message], station.alerts);
        return station.tell("alerts");
      case "artefact":
        setArtefacts([message], station.artefacts);
        return station.tell("artefacts");
    }
  }

  /**
   * A path that fails marks only its own panel.
   * @param {import("./station.js").Topic} topic @param {string} path
   * @param {import("./net.js").Query} query @param {(reply: any) => void} take
   */
  async function load(topic, path, query, take) {
    try {
      take(await get(path, query));
      station.failures.delete(path);
    } catch (error) {
      station.failures.set(path, why(error));
    }
    station.tell(topic);
  }

  const loadArtefacts = () => load("artefacts", "artefacts", { limit: keptArtefacts }, (reply) => setArtefacts(reply.artefacts, []));
  const loadCalls = () => load("calls", "transmissions", { limit: keptCalls }, (reply) => {
    station.recent = merge(station.recent, reply.transmissions, identity).slice(0, keptCalls);
  });
  const loadAlerts = () => load("alerts", "alerts", {}, (reply) => setAlerts(station.alerts, reply.alerts));
  const loadFleet = () => load("fleet", "stations", {}, (reply) => { station.fleet = reply.rule ? reply : undefined; });
  const loadPast = () => Promise.all([loadCalls(), loadAlerts(), loadArtefacts(), loadFleet()]);

  repeat(statusEveryMs, async () => {
    if (station.link === "live" && (station.fleet || station.failures.has("stations"))) await loadFleet();
  });

  // A quiet band sends nothing, so only a request can tell it from a dead link.
  repeat(statusEveryMs, async () => {
    if (station.link !== "live") return;
    try {
      /** @type {import("./wire.js").Status} */
      const status = await get("status");
      if (!station.status || status.uptime_s < station.status.uptime_s) return stream.restart();
      // The stream's coverage may be newer.
      station.status = { ...status, coverage: station.status.coverage };
      station.heardMs = nowMs();
      station.tell("status");
    } catch {
      if (station.link === "live") stream.restart();
    }
  });

  repeat(totalsEveryMs, async () => {
    if (station.link !== "live") return;
    await Promise.all([
      load("channels", "channels", {}, (reply) => setChannels(reply.channels)),
      load("advice", "advice", {}, (reply) => { station.advice = reply; }),
      loadArtefacts(),
      station.failures.has("transmissions") && loadCalls(),
      station.failures.has("alerts") && loadAlerts(),
    ]);
  });
}
