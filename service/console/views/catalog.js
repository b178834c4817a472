// The frame of a catalog's pages: the choice of catalog, and its tabs.

import { ApiError, get, send } from "../lib/api.js";
import { h, link } from "../lib/dom.js";
import { count, exact } from "../lib/format.js";
import { action, confirmChange, field, numberField } from "../lib/forms.js";
import { empty, heading, links, notice } from "../lib/widgets.js";
import { classes } from "./catalog-classes.js";
import { models } from "./catalog-models.js";
import { revisions } from "./catalog-revisions.js";
import { samples } from "./catalog-samples.js";
import { enrolFiles } from "./enrol.js";

const TABS = new Map([
  ["classes", ["Classes", classes]],
  ["samples", ["Samples", samples]],
  ["enrol", ["Enrol", enrolFiles]],
  ["revisions", ["Revisions", revisions]],
  ["models", ["Models", models]],
]);

export default async function catalogView({ params: [name, tab], query, reload }) {
  const { catalogs } = await get(["catalogs"]);
  const create = action("New catalog", "enroll", () => createCatalog(catalogs));
  name ??= (catalogs.find((each) => each.name !== "default") ?? catalogs[0])?.name;
  if (name === undefined)
    return empty(
      "No catalogs",
      "A catalog holds the fault classes of one kind of machine.",
      create,
    );
  const catalog = await get(["catalogs", name]);
  const current = TABS.has(tab) ? tab : "classes";
  const tabs = [...TABS].map(([key, [title]]) => [
    title,
    link("catalogs", name, key),
    key === current,
  ]);
  const rate = catalog.sample_rate
    ? exact(catalog.sample_rate, "Hz")
    : "rate set by its first enrolment";
  const page = h(
    "div.page",
    {},
    heading(name, `Revision ${catalog.revision} · model ${catalog.model} · ${rate}`, create),
    catalog.description && h("p.muted", {}, catalog.description),
    catalog.warnings.map((text) => notice("warning", text)),
    links("tabs", "Pages of the catalog", tabs),
    await TABS.get(current)[1](catalog, reload, query),
  );
  return h("div.railed", {}, page, catalogRail("catalogs", catalogs, name));
}

export function catalogRail(section, catalogs, current) {
  const item = ({ name, classes: own }) => [
    [h("span", {}, name), h("small", {}, count(own.length, "class", "classes"))],
    link(section, name),
    name === current,
  ];
  return h("aside", {}, links("rail", "Catalogs", catalogs.map(item)));
}

function createCatalog(existing) {
  const content = [
    h("p", {}, "Give each kind of machine and sensor position a catalog of its own."),
    field("Name", "name", {
      required: true,
      maxlength: 100,
      pattern: "[^\\/\\\\]*[^\\/\\\\.][^\\/\\\\]*",
      title: "No slash, and not only dots",
    }),
    field("Description", "description", { maxlength: 2000 }),
    numberField("Sample rate (Hz)", "sample_rate", {
      hint: "By default, that of the first recordings enrolled.",
    }),
  ];
  confirmChange(
    "New catalog",
    content,
    "Create",
    async ({ name, description, sample_rate: rate }) => {
      // The same request would change the description of a catalog that is there.
      if (existing.some((catalog) => catalog.name === name.trim())) {
        throw new ApiError({
          detail: "There is a catalog of that name. Choose another.",
          field: "name",
        });
      }
      await send("PUT", ["catalogs", name.trim()], {
        body: { description, sample_rate: rate && Number(rate) },
      });
      location.hash = link("catalogs", name.trim());
    },
  );
}
