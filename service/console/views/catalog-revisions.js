// Who changed a catalog, when and why, and the way back.

import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, moment } from "../lib/format.js";
import { action, confirmChange, noteField } from "../lib/forms.js";
import { muted, paged, panel, table, toast } from "../lib/widgets.js";

const PAGE_ROWS = 20;
const LISTED = 8;

export async function revisions(catalog, reload) {
  const load = async (offset, limit = PAGE_ROWS) =>
    (
      await get(["catalogs", catalog.name, "revisions"], {
        before: catalog.revision + 1 - offset,
        limit,
      })
    ).revisions;

  async function rollBack({ revision, model }) {
    const later = catalog.revision - revision;
    const undone = await load(0, Math.min(later, LISTED));
    const content = [
      h(
        "p",
        {},
        `This undoes ${count(later, "change")}. It is a new revision, so it can be undone in turn.`,
      ),
      h(
        "ul",
        {},
        undone.map(({ summary }) => h("li", {}, summary)),
        later > LISTED && h("li", {}, `and ${later - LISTED} more`),
      ),
      model !== catalog.model && h("p", {}, `The model goes back to ${model}.`),
      noteField(),
    ];
    async function submit({ note }) {
      const done = await post(["catalogs", catalog.name, "rollback"], { revision, note });
      const classes = done.dropped_classes.map((label) => `The class ${label} was dropped.`);
      toast(
        `Revision ${done.revision} restores revision ${revision}, and drops ${count(done.dropped_samples.length, "sample")}.`,
        classes,
      );
      await reload();
    }
    confirmChange(`Roll back to revision ${revision}`, content, "Roll back", submit, {
      danger: true,
    });
  }

  const offer = (r) =>
    action("Roll back", "admin", () => rollBack(r), {
      kind: ".small",
      about: `to revision ${r.revision}`,
    });
  const columns = [
    ["Revision", (r) => r.revision, ".number"],
    ["When", (r) => moment(r.created_at), ".tight"],
    ["Who", (r) => r.author],
    ["What", (r) => [r.summary, r.note && h("p.muted", {}, r.note)]],
    ["Model", (r) => r.model, ".wide-only"],
    ["Go back", (r) => (r.revision === catalog.revision ? muted("current") : offer(r)), ".buttons"],
  ];
  return panel(
    "Revisions",
    {},
    await paged(catalog.revision, PAGE_ROWS, load, (rows) => table(columns, rows)),
  );
}
