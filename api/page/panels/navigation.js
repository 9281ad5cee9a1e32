// The links between the views, of which one is shown.
import { h, patch } from "../dom.js";
import { currentView, href, watchRoute } from "../route.js";

/** @param {import("../station.js").Station} station @param {Record<import("../route.js").View, HTMLElement>} views */
export function navigation(station, views) {
  const element = h("nav", { "aria-label": "Views" });
  let shown = currentView(), lastInHistory = href({ view: "history" });

  function show() {
    const view = currentView();
    // The history is found again as it was left.
    if (view === "history") lastInHistory = location.hash;
    const link = (/** @type {string} */ name, /** @type {string} */ to) => h("a", { href: to, "aria-current": name.toLowerCase() === view && "page" }, name);
    patch(element, link("Station", href({})), link("History", lastInHistory), station.fleet && link("Fleet", href({ view: "fleet" })));
    for (const [name, main] of Object.entries(views)) main.hidden = name !== view;
    if (view !== shown) scrollTo(0, 0);
    shown = view;
  }
  watchRoute(show);
  station.watch(["fleet"], show);
  return element;
}
