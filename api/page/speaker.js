// Plays the station's sound. An audio element would buffer seconds of a stream, so each piece is scheduled as it comes.
import { get, lines, Refusal, request, why } from "./net.js";

const rateHz = 8000;
/** Pieces come every 0.1 or 0.2 s, and are played leadS after the first of them, which covers a local network's jitter. */
const leadS = 0.08;
/** Sound that is further behind than this, after a hitch in the network, is skipped. */
const longestLagS = 1;
const retryMs = 2000;

/** @typedef {{channels: string, call?: string}} Programme What /api/v1/audio is asked for, after the clip of a call if it has one. */

export class Speaker {
  /** @type {Programme | undefined} */
  programme;
  /** @type {"connecting" | "clip" | "live" | "refused"} */
  state = "connecting";
  /** The channel that is heard now, and why nothing can be. */
  channel = "";
  failure = "";

  /** @type {{context: AudioContext, gain: GainNode} | undefined} */
  #output;
  #volume = 1;
  #playing = new AbortController();
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  /** From 0 to 1. @param {number} volume */
  setVolume(volume) {
    this.#volume = volume;
    if (this.#output) this.#output.gain.gain.value = volume ** 2;
  }

  /** Browsers let the first sound start only at a click or a key. @param {Programme | undefined} programme */
  play(programme) {
    if (programme?.channels === this.programme?.channels && programme?.call === this.programme?.call) return;
    this.#playing.abort();
    this.#playing = new AbortController();
    this.programme = programme;
    this.#tell("connecting");
    if (!programme) return void this.#output?.context.suspend();
    if (!this.#output) {
      const context = new AudioContext({ sampleRate: rateHz }), gain = new GainNode(context);
      gain.connect(context.destination);
      this.#output = { context, gain };
      this.setVolume(this.#volume);
    }
    void this.#output.context.resume();
    void this.#run(programme, this.#output, this.#playing.signal);
  }

  /** @param {Speaker["state"]} state */
  #tell(state, channel = "", failure = "") {
    if (state === this.state && channel === this.channel && failure === this.failure) return;
    Object.assign(this, { state, channel, failure });
    this.#changed();
  }

  /** @param {Programme} programme @param {{context: AudioContext, gain: GainNode}} output @param {AbortSignal} signal */
  async #run({ channels, call }, { context, gain }, signal) {
    // What is already scheduled falls silent with this node.
    const outlet = new GainNode(context);
    outlet.connect(gain);
    signal.addEventListener("abort", () => outlet.disconnect());
    // A clip that cannot be had is no reason to miss the live sound.
    if (call) await this.#playClip(call, outlet, signal).catch(() => {});
    while (!signal.aborted) {
      try {
        await this.#playLive(channels, outlet, signal);
        if (!signal.aborted) this.#tell("connecting");
      } catch (error) {
        if (signal.aborted) return;
        const refused = error instanceof Refusal;
        this.#tell(refused ? "refused" : "connecting", "", refused ? why(error) : "");
        if (refused && error.status < 500) return;
      }
      await new Promise((resume) => setTimeout(resume, retryMs));
    }
  }

  /** @param {string} uid @param {AudioNode} outlet @param {AbortSignal} signal */
  async #playClip(uid, outlet, signal) {
    /** @type {{clips: import("./wire.js").Clip[]}} */
    const { clips: [clip] } = await get("clips", { cause_uid: uid, limit: 1 }, signal);
    if (!clip) return;
    const buffer = await outlet.context.decodeAudioData(await (await request(`clips/${clip.id}.wav`, {}, signal)).arrayBuffer());
    signal.throwIfAborted();
    this.#tell("clip");
    await new Promise((ended) => { schedule(buffer, outlet, 0).onended = ended; });
  }

  /** @param {string} channels @param {AudioNode} outlet @param {AbortSignal} signal */
  async #playLive(channels, outlet, signal) {
    const { context } = outlet;
    let next = 0;
    for await (const { channel, samples, pcm } of lines("audio", { channel: channels, format: "jsonl" }, signal)) {
      signal.throwIfAborted();
      this.#tell("live", channel);
      const lagS = next / rateHz - context.currentTime;
      // The silence between calls is where lag is shed.
      if (!pcm || lagS > longestLagS) continue;
      if (lagS < 0.01) next = Math.ceil((context.currentTime + leadS) * rateHz);
      const bytes = new DataView(Uint8Array.from(atob(pcm), (c) => c.charCodeAt(0)).buffer);
      const buffer = new AudioBuffer({ length: samples, sampleRate: rateHz });
      buffer.copyToChannel(Float32Array.from({ length: samples }, (_, i) => bytes.getInt16(2 * i, true) / 32768), 0);
      schedule(buffer, outlet, next / rateHz);
      next += samples;
    }
  }
}

/** @param {AudioBuffer} buffer @param {AudioNode} outlet @param {number} atS */
function schedule(buffer, outlet, atS) {
  const source = new AudioBufferSourceNode(outlet.context, { buffer });
  source.connect(outlet);
  source.start(atS);
  return source;
}
