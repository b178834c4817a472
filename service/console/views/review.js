// Unknown recordings, grouped by likeness. Name a group, and it is enrolled.

import { get } from "../lib/api.js";
import { h, link } from "../lib/dom.js";
import { NONE, PARTS, count, moment, number, words } from "../lib/format.js";
import { action } from "../lib/forms.js";
import { empty, heading, later, muted, notice, panel, table, toast } from "../lib/widgets.js";
import { catalogRail } from "./catalog.js";
import { enrolKept } from "./enrol.js";
import { comparisonChart, openRecording } from "./recording.js";

const PAGE_RECORDINGS = 100;

export default async function review({ params: [name], query, reload }) {
  const [{ catalogs }, { assets }] = await Promise.all([get(["catalogs"]), get(["assets"])]);
  name ??= (assets.find(({ causes }) => causes.includes("unknown")) ?? assets[0])?.catalog;
  const top = heading(
    "Review",
    "Recordings that were like no class, grouped by likeness. Name a group, and the catalog knows it from then on.",
  );
  if (name === undefined) {
    return h(
      "div.page",
      {},
      top,
      empty(
        "Nothing to review",
        "Unknown recordings are kept for assets, and there are no assets yet.",
      ),
    );
  }
  const offset = Number(query.get("offset")) || 0;
  const page = h(
    "div.page",
    {},
    top,
    later(() => groupsOf(name, offset, reload)),
  );
  return h("div.railed", {}, page, catalogRail("review", catalogs, name));
}

async function groupsOf(name, offset, reload) {
  const [catalog, page] = await Promise.all([
    get(["catalogs", name]),
    get(["catalogs", name, "unknowns"], { offset, limit: PAGE_RECORDINGS }),
  ]);
  const all = page.groups.map(({ recordings }) => recordings);
  const [groups, alone] = [
    all.filter(({ length }) => length > 1),
    all.filter(({ length }) => length === 1).flat(),
  ];
  const more =
    page.next != null &&
    h("a", { href: `${link("review", name)}?offset=${page.next}` }, "Go on to older ones");
  const back = offset > 0 && h("a", { href: link("review", name) }, "Back to the newest");
  return h(
    "div.stack",
    {},
    !all.length &&
      h(
        "div.panel",
        {},
        empty(
          "Nothing to review",
          `No kept recording ${more || back ? "on this page" : `of ${name}`} is unknown.`,
        ),
      ),
    groups.map((recordings, at) => group(`Group ${at + 1}`, recordings, catalog, reload)),
    alone.length > 0 && group("In no group", alone, catalog, reload, { alike: false }),
    page.resolved > 0 &&
      notice(
        "quiet",
        `Left out: ${count(page.resolved, "recording")} that the catalog no longer finds unknown.`,
      ),
    (more || back) &&
      h("div.actions", {}, muted(`${count(page.total, "recording")} in all.`), back, more),
  );
}

function group(title, recordings, catalog, reload, { alike = true } = {}) {
  const chosen = new Set(alike ? recordings : []);
  const describe = (r) => `${r.asset} at ${moment(r.timestamp)}`;
  const tick = (r) =>
    h("input", {
      type: "checkbox",
      checked: alike,
      "aria-label": `Include ${describe(r)}`,
      onchange: ({ target }) => (target.checked ? chosen.add(r) : chosen.delete(r)),
    });
  const look = (r) => () => openRecording(describe(r), ["diagnoses", r.id, "view"]);
  const columns = [
    ["Use", tick, ".tight"],
    ["Asset", (r) => h("a", { href: link("assets", r.asset) }, r.asset)],
    [
      "Time",
      (r) => action(moment(r.timestamp), "diagnose", look(r), { kind: ".link", about: r.asset }),
      ".tight",
    ],
    [
      "Nearest",
      (r) => [
        r.nearest_class ?? NONE,
        r.reason && r.reason !== "unlike_any_class" && muted(` (${words(r.reason)})`),
      ],
    ],
    !alike && ["Novelty", (r) => number(r.novelty), ".number"],
    ["Evidence", (r) => PARTS[r.location] ?? muted(r.location ?? NONE)],
  ].filter(Boolean);
  const name = () =>
    chosen.size
      ? enrolKept(catalog, [...chosen], reload)
      : toast("Tick at least one recording first.");
  const sources = count(new Set(recordings.map(({ asset }) => asset)).size, "asset");
  const aside = [
    muted(`${count(recordings.length, "recording")} from ${sources}`),
    action(alike ? "Name this group" : "Name those ticked", "enroll", name, {
      kind: alike ? ".primary" : "",
      about: `(${title})`,
    }),
  ];
  const list = table(
    columns,
    recordings.toSorted((a, b) => new Date(b.timestamp) - new Date(a.timestamp)),
  );
  return panel(
    title,
    { aside },
    alike
      ? h(
          "div.pair.group",
          {},
          list,
          later(() => typical(recordings[0]), { onceSeen: true }),
        )
      : list,
  );
}

async function typical({ id }) {
  const { comparison } = await get(["diagnoses", id, "view"]);
  return (
    comparison && [
      h("h3", {}, "The most typical one, beside its nearest class"),
      comparisonChart(comparison),
    ]
  );
}
