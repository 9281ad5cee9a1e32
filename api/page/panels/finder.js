// The search box, and its choice among the channels that match.
import { h, patch } from "../dom.js";
import { why } from "../net.js";
import { openChannel } from "../route.js";
import { search } from "../search.js";
import { matchList, note } from "../widgets.js";

/** Typing must rest this long before the daemon is asked. */
const restMs = 150;

export function finder() {
  const input = h("input", {
    type: "search", placeholder: "Channel or label", "aria-label": "Find a channel", "aria-keyshortcuts": "/", autocomplete: "off", maxlength: 200,
  });
  const found = h("div", { id: "found", "aria-live": "polite" }), form = h("form", { role: "search" }, input, found);
  let timer = 0, requests = 0;

  function dismiss() {
    clearTimeout(timer);
    requests++;
    patch(found);
  }

  /** @param {boolean} entered */
  async function ask(entered) {
    clearTimeout(timer);
    if (!input.value.trim()) return dismiss();
    const request = ++requests;
    try {
      const { matches, meant } = await search(input.value);
      if (request !== requests) return;
      if (entered && meant) {
        form.reset();
        return openChannel(meant);
      }
      patch(found, matches.length ? matchList(matches) : note("No such channel: give a frequency such as 121.5, or part of a label."));
      if (entered) found.querySelector("a")?.focus();
    } catch (error) {
      if (request === requests) patch(found, note(`The search is not available: ${why(error)}`));
    }
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    requests++;
    timer = setTimeout(() => void ask(false), restMs);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    void ask(true);
  });
  form.addEventListener("reset", dismiss);
  form.addEventListener("keydown", (event) => {
    /** @type {HTMLElement[]} */
    const stops = [input, ...found.querySelectorAll("a")], step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      stops[stops.findIndex((stop) => stop === event.target) + step]?.focus();
    } else if (event.key === "Escape") {
      input.focus();
      dismiss();
    }
  });
  addEventListener("hashchange", () => form.reset());
  document.addEventListener("pointerdown", (event) => { if (!event.composedPath().includes(form)) dismiss(); });
  document.addEventListener("keydown", (event) => {
    const typing = event.target instanceof HTMLInputElement && (event.target !== input || input.value);
    if (event.key !== "/" || typing) return;
    event.preventDefault();
    input.focus();
  });
  return form;
}
