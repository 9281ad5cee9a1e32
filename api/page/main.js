// Lays out the views and connects them to the station.
import { h } from "./dom.js";
import { connect } from "./feed.js";
import { historyView } from "./history/view.js";
import { Station } from "./station.js";
import { advicePanel } from "./panels/advice.js";
import { alertsPanel } from "./panels/alerts.js";
import { artefactsPanel } from "./panels/artefacts.js";
import { bandPanel } from "./panels/band.js";
import { callsPanel } from "./panels/calls.js";
import { channelView } from "./panels/channel.js";
import { clipsPanel } from "./panels/clips.js";
import { interferencePanel } from "./panels/interference.js";
import { masthead } from "./panels/masthead.js";
import { navigation } from "./panels/navigation.js";
import { occupancyPanel } from "./panels/occupancy.js";
import { radiosPanel } from "./panels/radios.js";
import { spectrumPanel } from "./panels/spectrum.js";
import { stationsPanel } from "./panels/stations.js";

const station = new Station();

/** @param {((station: Station) => HTMLElement)[]} panels */
const column = (...panels) => h("div", { class: "column" }, panels.map((panel) => panel(station)));

const views = {
  station: h("main", { id: "station", "aria-label": "Station" },
    column(bandPanel, spectrumPanel, occupancyPanel, radiosPanel, artefactsPanel),
    column(callsPanel, alertsPanel, interferencePanel, clipsPanel),
    advicePanel(station)),
  history: h("main", { id: "history", "aria-label": "History" }, historyView(station)),
  fleet: h("main", { id: "fleet", "aria-label": "Fleet" }, stationsPanel(station)),
};

document.body.append(
  masthead(station, navigation(station, views)),
  ...Object.values(views),
  h("footer", {},
    h("span", {}, "Times are UTC. sensed only listens, and is not certified for air traffic services."),
    h("a", { href: "api/v1/openapi.json" }, "API"),
    h("a", { href: "metrics" }, "Metrics")),
  channelView(station),
);
connect(station);
