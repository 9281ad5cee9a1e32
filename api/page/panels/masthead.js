// The top of the page: the views, the link's state, the search, and what nobody should miss.
import { h, patch } from "../dom.js";
import { clock, words } from "../format.js";
import { nowMs } from "../net.js";
import { recordingSign } from "./clips.js";
import { finder } from "./finder.js";
import { followBanner } from "./listen.js";
import { pressing, urgentBanner } from "./urgent.js";

/** @param {import("../station.js").Station} station @param {HTMLElement} navigation */
export function masthead(station, navigation) {
  const link = h("span", { id: "link", role: "status" }), time = h("span", { class: "clock" });
  const simulated = h("p", { id: "simulated", class: "banner", hidden: true }, h("b", {}, "Simulated."), " No signal here is real.");

  station.watch(["link", "status", "alerts"], () => {
    // A connection alone is not live: something must be listening at its other end.
    const state = station.link === "live" && !station.listening ? "not_listening" : station.link, alerts = pressing(station).length;
    const count = alerts > 0 && state !== "stale" ? `(${alerts}) ` : "", trouble = state === "stale" || state === "not_listening" ? `${words(state)} · ` : "";
    document.body.dataset.link = state;
    document.title = `${count}${trouble}sensed${station.status?.simulated ? " (simulated)" : ""}`;
    simulated.hidden = !station.status?.simulated;
    patch(link, words(state));
  });
  const tick = () => patch(time, `${clock(nowMs())} UTC`);
  tick();
  setInterval(tick, 1000);

  const element = h("header", { class: "masthead" },
    h("div", { class: "bar" }, h("h1", {}, h("img", { src: "page/icon.svg", alt: "", width: 24, height: 24 }), "sensed"), navigation, link, time, recordingSign(station), finder()),
    simulated, urgentBanner(station, "urgent"), followBanner(station));
  // What sticks below it must know its height, which grows with the banners.
  new ResizeObserver(() => document.documentElement.style.setProperty("--masthead", `${element.offsetHeight}px`)).observe(element);
  return element;
}
