// Names the period, and has the controls that choose it.
import { h, patch } from "../dom.js";
import { sentence } from "../format.js";
import { go } from "../route.js";
import { dayMs, hourMs, minuteMs, parseTime, periodName, rfc3339, spanOf } from "../time.js";
import { button } from "../widgets.js";
import { periodRoute, tidy } from "./address.js";
import { focusOf, step } from "./moves.js";
import { timeline } from "./timeline.js";

/** @type {[name: string, spanMs: number][]} */
const spans = [["Month", 30 * dayMs], ["Week", 7 * dayMs], ["Day", dayMs], ["Hour", hourMs], ["Minute", minuteMs]];

/** A period of some length about the selection, or else the middle, that ends no later than it must. @param {import("./past.js").Past} past @param {number} spanMs */
function resized(past, spanMs) {
  const { frame, endMs } = past, focus = frame && focusOf(past, frame).time;
  const atEnd = !frame || (focus === undefined && frame.sinceMs < endMs && frame.untilMs >= endMs - 2 * minuteMs);
  const middleMs = atEnd ? endMs - 1 : frame.sinceMs + (focus ?? 0.5) * spanOf(frame), lastMs = Math.max(middleMs + 1, endMs);
  // A day and anything longer run from midnight to midnight.
  const unitMs = spanMs >= dayMs ? dayMs : spanMs / 60;
  const untilMs = Math.min(Math.round((middleMs + spanMs / 2) / unitMs), Math.ceil(lastMs / unitMs)) * unitMs;
  return { sinceMs: untilMs - spanMs, untilMs };
}

/** The fields for a period's exact ends. A reversed one goes into the address too, which then says what is wrong. @param {import("./past.js").Past} past */
function exactTimes(past) {
  const field = (/** @type {string} */ name) => h("input", { type: "datetime-local", name, step: 1, required: true });
  const since = field("since"), until = field("until");
  const form = h("form", {}, h("label", {}, "From", since), h("label", {}, "To", until), h("button", {}, "Show"));
  const element = h("details", { class: "exact" }, h("summary", {}, "Exact times"), form);
  let shown = "";
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    go({ since: `${since.value}Z`, until: `${until.value}Z`, cursor: "" });
  });
  past.watch(() => {
    const { route, period, problem } = past, key = `${route.since} ${route.until} ${Boolean(period)}`;
    if (key === shown) return;
    shown = key;
    const text = (/** @type {number} */ ms) => (Number.isNaN(ms) ? "" : rfc3339(ms).slice(0, 19));
    [since.value, until.value] = [text(period?.sinceMs ?? parseTime(route.since ?? "")), text(period?.untilMs ?? parseTime(route.until ?? ""))];
    element.open ||= Boolean(problem);
  });
  return element;
}

/** @param {import("./past.js").Past} past */
export function periodPanel(past) {
  const title = h("h2", { id: "period-title" }), problem = h("div", { id: "period-problem", role: "alert" }), strip = timeline(past);
  const date = h("input", { type: "date", "aria-label": "Date", min: "1971-01-01", max: "2099-12-30" });
  const spanButtons = spans.map(([name, spanMs]) => button(name, `Show one ${name.toLowerCase()}`, () => go(periodRoute(resized(past, spanMs)))));
  const controls = h("div", { class: "controls" },
    h("div", { class: "buttons" },
      button("‹", "The period before", () => step(past, "previous")), date, button("›", "The period after", () => step(past, "next")),
      button("Latest", "Show the latest", () => past.showLatest())),
    h("div", { class: "segments", role: "group", "aria-label": "Length of the period" }, spanButtons));
  const exact = exactTimes(past);
  let shownDate = "";

  date.addEventListener("change", () => {
    // A year that is half typed is out of range.
    if (date.value && date.validity.valid) go(periodRoute({ sinceMs: parseTime(date.value), untilMs: parseTime(date.value) + dayMs }));
  });
  past.watch(() => {
    const { period, draft, holdings } = past, shown = draft ? tidy(draft) : period, absent = holdings.value?.noHistory;
    const trouble = absent ? `${sentence(absent)}.` : holdings.failure ? `The history is not available: ${holdings.failure}` : past.problem;
    // A title that wrapped anew would move the picture from under the fingers.
    title.style.height = draft ? `${title.offsetHeight}px` : "";
    patch(title, shown ? [periodName(shown), h("span", { class: "readout" }, " UTC")] : "History");
    patch(problem, trouble ? h("p", { class: "banner warning" }, trouble) : !period && h("p", { class: "note" }, "Waiting for the station."));
    controls.hidden = exact.hidden = !holdings.value || Boolean(absent);
    strip.hidden = !period;
    spans.forEach(([, spanMs], i) => spanButtons[i].setAttribute("aria-pressed", String(period && spanOf(period) === spanMs)));
    const day = period ? rfc3339(period.untilMs - 1).slice(0, 10) : "";
    if (day !== shownDate && date.value !== day) date.value = day;
    shownDate = day;
  });
  return h("section", { id: "period", class: "panel", "aria-labelledby": "period-title" }, h("header", {}, title, controls), problem, strip, exact);
}
