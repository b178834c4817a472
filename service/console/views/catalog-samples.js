// A catalog's enrolled recordings: look at one, confirm or correct its label, or remove it.

import { get, patch, send } from "../lib/api.js";
import { h, link } from "../lib/dom.js";
import { moment, number } from "../lib/format.js";
import { action, confirmChange, labelField, noteField } from "../lib/forms.js";
import { badge, empty, muted, paged, panel, table, toast } from "../lib/widgets.js";
import { openRecording } from "./recording.js";

const PAGE_ROWS = 20;

export async function samples(catalog, reload, query) {
  const label = catalog.classes.find((entry) => entry.label === query.get("label"))?.label;
  const all =
    label && h("a", { href: link("catalogs", catalog.name, "samples") }, "Show every class");
  return panel(
    label ? `Samples of ${label}` : "Samples",
    { aside: all },
    await sampleTable(catalog, { label }, reload),
  );
}

export function openSample(catalog, id) {
  openRecording(
    `Sample ${id}`,
    ["catalogs", catalog.name, "samples", id, "view"],
    "By the other samples",
  );
}

export async function sampleTable(catalog, filter, reload) {
  const load = (offset) =>
    get(["catalogs", catalog.name, "samples"], { ...filter, offset, limit: PAGE_ROWS });
  const first = await load(0);
  if (!first.total)
    return empty(
      "No enrolled recordings",
      "Samples that came with a model have no recordings, and are not listed.",
    );
  const name = (sample) =>
    sample.asset
      ? `${sample.asset} at ${moment(sample.recorded_at)}`
      : (sample.source ?? sample.id);
  const offer = (text, ask, sample) =>
    action(text, "enroll", () => ask(catalog, sample, reload), {
      kind: ".small",
      about: name(sample),
    });
  const columns = [
    [
      "Recording",
      (s) =>
        action(name(s), "diagnose", () => openSample(catalog, s.id), {
          kind: ".link",
          about: s.id,
        }),
    ],
    ["Label", (s) => h("b", {}, s.label)],
    ["Standing", standing],
    ["Length", (s) => number(s.duration, "s"), ".number.wide-only"],
    ["rpm", (s) => number(s.rpm), ".number.wide-only"],
    ["Enrolled", (s) => `${moment(s.created_at)} by ${s.author}`, ".wide-only"],
    [
      "Change",
      (s) => [
        s.suspect && offer("Confirm", confirm, s),
        offer("Relabel", relabel, s),
        offer("Remove", remove, s),
      ],
      ".buttons",
    ],
  ];
  return paged(
    first.total,
    PAGE_ROWS,
    (offset) => (offset ? load(offset) : first),
    (page) => table(columns, page.samples),
  );
}

function standing(sample) {
  if (!sample.suspect) return sample.confirmed ? "confirmed" : muted("fits");
  return [
    badge("suspect"),
    " ",
    sample.suggested_label
      ? ["fits ", h("b", {}, sample.suggested_label), " better"]
      : sample.reason.message,
  ];
}

const pathOf = (catalog, sample) => ["catalogs", catalog.name, "samples", sample.id];

function confirm(catalog, sample, reload) {
  const about = h(
    "p",
    {},
    "It will shape the class ",
    h("b", {}, sample.label),
    ", and is never doubted again. Do this only if you know the bearing's state.",
  );
  confirmChange("Confirm the label", [about, noteField()], "Confirm", async ({ note }) => {
    await patch(pathOf(catalog, sample), { confirmed: true, note });
    toast(`Confirmed as ${sample.label}.`);
    await reload();
  });
}

function relabel(catalog, sample, reload) {
  const about = h("p", {}, "It is now filed as ", h("b", {}, sample.label), ".");
  confirmChange(
    "Correct the label",
    [about, labelField(catalog, sample.suggested_label), noteField()],
    "Relabel",
    async (values) => {
      await patch(pathOf(catalog, sample), values);
      toast(`Moved to ${values.label}.`);
      await reload();
    },
  );
}

function remove(catalog, sample, reload) {
  const about = h(
    "p",
    {},
    `A class goes with its last sample. A rollback to revision ${catalog.revision} brings it back.`,
  );
  async function submit(query) {
    await send("DELETE", pathOf(catalog, sample), { query });
    toast(`Removed a sample of ${sample.label}.`);
    await reload();
  }
  confirmChange("Remove the sample", [about, noteField()], "Remove", submit, { danger: true });
}
