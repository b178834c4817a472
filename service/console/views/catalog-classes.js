// A catalog's classes, the map of its samples, and the labels that it doubts.

import { get, patch, send } from "../lib/api.js";
import { h, link } from "../lib/dom.js";
import { NONE, count } from "../lib/format.js";
import { action, confirmChange, field, noteField } from "../lib/forms.js";
import { empty, later, muted, panel, table, toast } from "../lib/widgets.js";
import { sampleMap, symbol } from "./catalog-map.js";
import { openSample, sampleTable } from "./catalog-samples.js";

export async function classes(catalog, reload) {
  if (!catalog.classes.length) {
    const advice =
      "Enrol a few healthy recordings first, or set an asset's baseline. Add faults as they occur.";
    return h(
      "div.panel",
      {},
      empty(
        "No classes yet",
        advice,
        h("a", { href: link("catalogs", catalog.name, "enrol") }, "Enrol recordings"),
      ),
    );
  }
  const doubted = catalog.classes.reduce((sum, entry) => sum + entry.suspect_count, 0);
  const why = muted("Confirm a label that is right, and correct one that is wrong.");
  const map = later(async () =>
    sampleMap(catalog, await get(["catalogs", catalog.name, "map"]), (id) =>
      openSample(catalog, id),
    ),
  );
  return [
    doubted > 0 &&
      panel(
        count(doubted, "suspect label"),
        { aside: why },
        await sampleTable(catalog, { suspect: true }, reload),
      ),
    h(
      "div.pair",
      {},
      panel("Classes", {}, classTable(catalog, reload)),
      panel("Map of the samples", {}, map),
    ),
  ];
}

function classTable(catalog, reload) {
  const samplesOf = (entry) =>
    `${link("catalogs", catalog.name, "samples")}?${new URLSearchParams({ label: entry.label })}`;
  const enrolled = (entry) => entry.sample_count - entry.bundled_count;
  const offer = (text, role, ask, entry) =>
    action(text, role, () => ask(catalog, entry, reload), { kind: ".small", about: entry.label });
  return table(
    [
      [
        "Class",
        (entry) => h("span.named", {}, symbol(catalog, entry.label), h("b", {}, entry.label)),
      ],
      ["Code", (entry) => entry.class_code, ".number"],
      ["Kind", (entry) => (entry.healthy ? "healthy" : "fault"), ".tight"],
      [
        "Enrolled",
        (entry) =>
          enrolled(entry) ? h("a", { href: samplesOf(entry) }, enrolled(entry)) : muted(NONE),
        ".number",
      ],
      catalog.classes.some((entry) => entry.bundled_count) && [
        "Bundled",
        (entry) => entry.bundled_count || muted(NONE),
        ".number",
      ],
      [
        "Change",
        (entry) => [offer("Edit", "enroll", edit, entry), offer("Remove", "admin", remove, entry)],
        ".buttons",
      ],
    ].filter(Boolean),
    catalog.classes,
  );
}

function edit(catalog, entry, reload) {
  const content = [
    field("Label", "label", {
      required: true,
      maxlength: 100,
      value: entry.label,
      hint: `The class keeps its code, ${entry.class_code}.`,
    }),
    field("Healthy: it raises no alarm", "healthy", { type: "checkbox", checked: entry.healthy }),
    noteField(),
  ];
  confirmChange(`Edit ${entry.label}`, content, "Save", async ({ label, healthy, note }) => {
    const changed = await patch(["catalogs", catalog.name, "classes", entry.label], {
      label,
      healthy: Boolean(healthy),
      note,
    });
    toast(`Saved. The catalog is at revision ${changed.revision}.`);
    await reload();
  });
}

function remove(catalog, entry, reload) {
  const about = h(
    "p",
    {},
    `Recordings of this kind will be unknown again. A rollback to revision ${catalog.revision} brings the class back.`,
  );
  async function submit(query) {
    await send("DELETE", ["catalogs", catalog.name, "classes", entry.label], { query });
    toast(`Removed ${entry.label}.`);
    await reload();
  }
  confirmChange(`Remove ${entry.label}`, [about, noteField()], "Remove", submit, { danger: true });
}
