// Every asset, the most urgent first.

import { get } from "../lib/api.js";
import { h, link, swap } from "../lib/dom.js";
import { CAUSES, NONE, PARTS, age, count, number } from "../lib/format.js";
import { live } from "../lib/live.js";
import { badge, bar, code, empty, heading, icon, muted, table, toneOf } from "../lib/widgets.js";

const ALARM_AT = 0.7; // The alarm level's place along a level bar.

const hasSensorTrouble = (asset) => ["broken", "silent"].includes(asset.sensor_state);
const FILTERS = [
  ["alarm", "Alarm", (asset) => asset.state === "alarm"],
  ["warning", "Warning", (asset) => asset.state === "warning"],
  ["sensor", "Sensor trouble", hasSensorTrouble],
  ["good", "Normal", (asset) => headline(asset) === "normal"],
  ["quiet", "No data", (asset) => headline(asset) === "no_data"],
];

/** One code for an asset. A sensor in trouble must not pass for a sound bearing. */
export function headline(asset) {
  return asset.state_code < 2 && hasSensorTrouble(asset) ? asset.sensor_state : asset.state;
}

export default async function fleet({ signal }) {
  const search = h("input", {
    type: "search",
    placeholder: "Filter by name",
    "aria-label": "Filter by name",
  });
  const body = h("div");
  let [assets, chosen] = [[], null];

  function draw() {
    const text = search.value.trim().toLowerCase();
    const named = (asset) => `${asset.name} ${asset.catalog}`.toLowerCase().includes(text);
    const shown = assets.filter((asset) => named(asset) && (!chosen || chosen(asset)));
    const tiles = FILTERS.map(([tone, title, test]) => {
      const amount = assets.filter(test).length;
      const onclick = () => draw((chosen = chosen === test ? null : test));
      const attributes = {
        type: "button",
        "aria-pressed": String(chosen === test),
        "data-key": title,
        onclick,
      };
      return h(
        `button.tile.${amount ? tone : "none"}`,
        attributes,
        h("b", {}, amount),
        h("span", {}, icon(tone), title),
      );
    });
    const list = shown.length
      ? overview(shown)
      : empty("No asset matches", "Clear the filter to see them all.");
    swap(
      body,
      assets.length ? [h("div.tiles", {}, tiles), h("div.panel", {}, list)] : nothingYet(),
    );
    search.hidden = !assets.length;
    about.textContent = assets.length
      ? `${count(assets.length, "asset")}, the most urgent first`
      : "";
  }

  const about = h("span");
  search.addEventListener("input", draw);
  const following = await live(
    () => get(["assets"]),
    (answer) => draw(({ assets } = answer)),
    signal,
  );
  return h("div.page", {}, heading("Fleet", about, search), following, body);
}

function overview(assets) {
  return table(
    [
      [
        "State",
        (a) => [badge(headline(a)), !a.acknowledged && h("b.new", {}, "unacknowledged")],
        ".tight",
      ],
      ["Asset", (a) => h("a.strong", { href: link("assets", a.name) }, a.name)],
      ["Raised by", (a) => a.causes.map((cause) => CAUSES[cause]).join(", ") || muted(NONE)],
      ["Class", (a) => lastKnown(a, a.fault_class)],
      ["Evidence", (a) => lastKnown(a, PARTS[a.location]), ".wide-only"],
      ["RMS", (a) => lastKnown(a, a.rms != null && number(a.rms, a.unit)), ".number"],
      ["Of baseline", level, ".tight.wide-only"],
      [
        "Last reading",
        (a) => [
          age(a.last_reading_at),
          a.state_code > 1 && hasSensorTrouble(a) && badge(a.sensor_state),
        ],
        ".tight",
      ],
      [
        "Catalog",
        (a) => h("a.quiet", { href: link("catalogs", a.catalog) }, a.catalog),
        ".wide-only",
      ],
    ],
    assets,
    (asset) => toneOf(headline(asset)),
  );
}

/** What a sensor said before it failed is not shown as if it were current. */
const lastKnown = (asset, value) => (value && !hasSensorTrouble(asset) ? value : muted(NONE));

function level(asset) {
  const { rms, alarm_rms: limit, baseline_rms: baseline } = asset;
  if (!baseline) return muted("no baseline");
  if (rms == null || hasSensorTrouble(asset)) return muted(NONE);
  const gauge = bar((ALARM_AT * rms) / limit, {
    marks: [ALARM_AT],
    tone: rms > limit ? "alarm" : "good",
  });
  return h(
    "span.gauge",
    { title: `It alarms above ${number(limit, asset.unit)}` },
    gauge,
    `${(rms / baseline).toFixed(1)}×`,
  );
}

function nothingYet() {
  return empty(
    "No assets yet",
    [
      "An asset is one monitored sensor. Register one with ",
      code("slgpn assets put NAME --catalog C"),
      ".",
    ],
    [
      "To look around first, run ",
      code("slgpn demo"),
      " on the server: it leaves a simulated fleet here.",
    ],
    h("a", { href: link("diagnose") }, "Or diagnose a file"),
  );
}
