// What the user has chosen to hear: the channel or call that is open, in its sheet or in the history, or else the channels that are followed.
import { Speaker } from "./speaker.js";

/** The browser remembers under this key that a click on a channel is to make no sound. */
const quietKey = "sensed.quiet";

export class Playlist {
  /** @type {string[]} Names in order of priority, and then perhaps "listed" or "all". */
  followed = [];
  /** @type {import("./speaker.js").Programme | undefined} That of what is open. */
  #opened;
  /** The controls that opened it. */
  #opener = "";
  #heard = false;
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.speaker = new Speaker(changed);
    this.#changed = changed;
    // A clip's own player takes over from the live sound of what is open.
    document.addEventListener("play", () => this.#hear(false), true);
  }

  /** Whether the open channel is being played. */
  get hearsOpened() {
    return this.#heard;
  }

  /**
   * Says what one set of controls has open, if anything. What the user has just opened is played.
   * @param {string} opener @param {import("./speaker.js").Programme | undefined} opened
   */
  open(opener, opened) {
    if (!opened && opener !== this.#opener) return;
    this.#opener = opener;
    if (opened?.channels === this.#opened?.channels && opened?.call === this.#opened?.call) return;
    this.#opened = opened;
    this.#hear(navigator.userActivation.isActive && !stored(() => localStorage.getItem(quietKey)));
  }

  /** Turns the open channel's sound on or off, for later ones too. */
  toggleOpened() {
    this.#hear(!this.#heard);
    stored(() => (this.#heard ? localStorage.removeItem(quietKey) : localStorage.setItem(quietKey, "true")));
  }

  /** @param {string} name */
  toggleFollowed(name) {
    const isGroup = (/** @type {string} */ each) => Number(each === "listed" || each === "all");
    this.follow(this.followed.includes(name) ? this.followed.filter((each) => each !== name)
      : [...this.followed, name].sort((a, b) => isGroup(a) - isGroup(b)));
  }

  /** @param {string[]} names */
  follow(names) {
    this.followed = names;
    this.#hear(this.#heard);
  }

  /** @param {boolean} opened */
  #hear(opened) {
    this.#heard = opened && Boolean(this.#opened);
    this.speaker.play(this.#heard ? this.#opened : this.followed.length ? { channels: this.followed.join(",") } : undefined);
    this.#changed();
  }
}

/** A browser that blocks cookies refuses storage too. @template T @param {() => T} use */
function stored(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}
