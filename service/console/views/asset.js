// One asset: its state, trend, latest reading, history and events.

import { download, get } from "../lib/api.js";
import { h, link } from "../lib/dom.js";
import {
  CAUSES,
  NONE,
  age,
  count,
  exact,
  located,
  moment,
  number,
  percent,
  words,
} from "../lib/format.js";
import { action } from "../lib/forms.js";
import { live } from "../lib/live.js";
import {
  badge,
  empty,
  facts,
  heading,
  icon,
  later,
  links,
  muted,
  notice,
  paged,
  panel,
  table,
  toneOf,
} from "../lib/widgets.js";
import { careActions } from "./asset-care.js";
import { trend } from "./asset-trend.js";
import { headline } from "./fleet.js";
import { openReading } from "./reading.js";
import { envelopePanel, spectrumPanel } from "./recording.js";
import { outcome, verdict } from "./verdict.js";

const PERIODS = new Map([
  ["Day", 1],
  ["Week", 7],
  ["Month", 31],
  ["All", Infinity],
]);
const MAX_READINGS = 5000;
const PAGE_ROWS = 12;
const DAY_MS = 86_400_000;
const EVENTS = {
  alarm: "Alarm raised",
  acknowledge: "Acknowledged",
  baseline: "Baseline set",
  reset: "Reset",
};

export default async function assetView({ params: [name = ""], query, signal, reload }) {
  const period = PERIODS.has(query.get("period")) ? query.get("period") : "Week";
  const page = await live(
    () => get(["assets", name]),
    (asset) => draw(asset, period, reload),
    signal,
  );
  const states = async () =>
    (await get(["assets"])).assets.map((asset) => [asset.name, headline(asset)]);
  const rail = await live(states, (all) => neighbours(all, name), signal);
  return h("div.railed.wide-rail", {}, h("div.page", {}, page), h("aside", {}, rail));
}

function neighbours(all, current) {
  const item = ([name, state]) => [
    [icon(toneOf(state)), h("span", {}, name), h("small", {}, words(state))],
    link("assets", name),
    name === current,
  ];
  return links("rail", "Assets by urgency", all.map(item));
}

async function draw(asset, period, reload) {
  // The period ends at the last reading, so that a silent sensor still shows how it ended.
  const start =
    Math.min(new Date(asset.last_reading_at ?? 0), Date.now()) - PERIODS.get(period) * DAY_MS;
  const since = start > 0 ? new Date(start).toISOString() : null;
  const [{ diagnoses: readings, next }, { events }] = await Promise.all([
    get(["assets", asset.name, "diagnoses"], { since, limit: MAX_READINGS }),
    get(["assets", asset.name, "events"], { limit: 20 }),
  ]);
  const open = (reading) => openReading(reading, asset, reload);
  const about = [
    h("a", { href: link("catalogs", asset.catalog) }, asset.catalog),
    " · last reading ",
    age(asset.last_reading_at),
  ];
  const top = [
    heading(asset.name, about, careActions(asset, reload)),
    situation(asset, readings[0]),
  ];
  const side = h("div.stack", {}, sensorPanel(asset), eventsPanel(events));
  if (!readings.length) {
    const advice =
      "Send this sensor's recordings to /diagnose with its name as the asset. Each one then appears here.";
    return [top, h("div.split", {}, h("div.panel", {}, empty("No readings yet", advice)), side)];
  }
  const [latest] = readings;
  const periods = [...PERIODS.keys()].map((text) => [
    text,
    `${link("assets", asset.name)}?period=${text}`,
    text === period,
  ]);
  const cut = next && muted(`The newest ${count(MAX_READINGS, "reading")}`);
  const save = action("Download CSV", "diagnose", () =>
    download(["assets", asset.name, "diagnoses"], { format: "csv" }, `${asset.name}.csv`),
  );
  const slice = (offset) => readings.slice(offset, offset + PAGE_ROWS);
  const history = await paged(readings.length, PAGE_ROWS, slice, (rows) =>
    historyTable(rows, asset, open),
  );
  return [
    top,
    h(
      "div.split",
      {},
      panel(
        "Trend",
        { aside: [cut, links("segments", "Period", periods)] },
        trend(asset, readings.toReversed(), open),
      ),
      panel(
        "Latest reading",
        { aside: muted(moment(latest.timestamp)) },
        verdict(latest, asset.unit),
      ),
    ),
    latest.kept && later(() => spectra(latest)),
    h("div.split", {}, panel("History", { aside: save }, history), side),
  ];
}

async function spectra(reading) {
  const view = await get(["diagnoses", reading.id, "view"]);
  return h("div.pair", {}, spectrumPanel(view), envelopePanel(view));
}

function situation(asset, latest) {
  const odd = ["fault", "anomalous"].includes(latest?.condition);
  const calm = odd
    ? "The latest reading is odd, but it takes several in a row to warn."
    : "Nothing is raised.";
  const causes = asset.causes.map((cause) => CAUSES[cause]).join(", ");
  const held = asset.acknowledged
    ? "Acknowledged. It ends when the readings are sound again."
    : "It holds until it is acknowledged.";
  const review =
    asset.causes.includes("unknown") &&
    h("a", { href: link("review", asset.catalog) }, "Review its unknown recordings.");
  const state = {
    alarm: () => notice("alarm", h("b", {}, "Alarm"), `, raised by ${causes}. ${held}`),
    warning: () => notice("warning", h("b", {}, "Warning"), `, raised by ${causes}. `, review),
    normal: () => headline(asset) === "normal" && notice("good", h("b", {}, "Normal"), `. ${calm}`),
    no_data: () =>
      latest &&
      notice(
        "quiet",
        h("b", {}, "No data"),
        ". No reading since the start, or the last reset, could be judged.",
      ),
  }[asset.state];
  const sensor = {
    broken:
      "Its latest recordings are bad signals. Check the sensor and its cable: until then, the bearing is not watched.",
    silent:
      "No reading has arrived for a long time. Check the collector: until then, the bearing is not watched.",
  }[asset.sensor_state];
  return [
    state?.(),
    sensor && notice("sensor", h("b", {}, `Sensor ${asset.sensor_state}`), `. ${sensor}`),
  ];
}

function historyTable(readings, asset, open) {
  const time = (r) =>
    action(moment(r.timestamp), "diagnose", () => open(r), {
      kind: ".link",
      about: `reading ${r.id}`,
    });
  return table(
    [
      ["Time", time, ".tight"],
      ["Condition", (r) => badge(outcome(r)), ".tight"],
      ["Class", (r) => r.fault_class ?? muted(words(r.reason.code))],
      [
        "Confidence",
        (r) => (r.fault_class ? percent(r.confidence) : muted(NONE)),
        ".number.wide-only",
      ],
      ["Evidence", (r) => located(r.evidence)],
      ["RMS", (r) => number(r.rms, asset.unit), ".number"],
      ["rpm", (r) => number(r.rpm ?? r.evidence?.rpm), ".number"],
      ["Recording", (r) => (r.kept ? "kept" : muted(NONE)), ".wide-only"],
    ],
    readings,
  );
}

function sensorPanel(asset) {
  const { bearing, unit } = asset;
  const needs = {
    class: "no fault class is enrolled",
    evidence: "needs a bearing and motion",
    level: "needs a baseline",
  };
  const detectors = Object.entries(needs).map(([cause, why]) => [
    `Alarm on ${CAUSES[cause]}`,
    asset.detectors.includes(cause) ? "active" : h("b", {}, `off: ${why}`),
  ]);
  return panel(
    "Sensor",
    {},
    facts([
      ...detectors,
      ["Baseline RMS", number(asset.baseline_rms, unit)],
      ["Alarm RMS", number(asset.alarm_rms, unit)],
      ["Sample rate", exact(asset.sample_rate, "Hz")],
      bearing && ["BPFO, BPFI", `${number(bearing.bpfo)}, ${number(bearing.bpfi)}`],
      bearing && ["BSF, FTF", `${number(bearing.bsf)}, ${number(bearing.ftf)}`],
      asset.speed_ratio !== 1 && ["Speed ratio", exact(asset.speed_ratio)],
      asset.min_rpm && ["Lowest speed", exact(asset.min_rpm, "rpm")],
    ]),
  );
}

function eventsPanel(events) {
  const entry = (event) =>
    h(
      "li",
      {},
      h(
        "div",
        {},
        h("b", {}, EVENTS[event.action]),
        event.author && ` by ${event.author}`,
        muted(moment(event.created_at)),
      ),
      event.note && h("p", {}, event.note),
    );
  return panel(
    "Events",
    {},
    events.length
      ? h("ol.events", {}, events.map(entry))
      : muted("No alarm, baseline or reset so far."),
  );
}
