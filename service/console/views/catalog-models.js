// The registered models, and moving a catalog to another after comparing the two.

import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { moment } from "../lib/format.js";
import { action, confirmChange, dialog, field, form, noteField } from "../lib/forms.js";
import { later, muted, notice, panel, table, toast } from "../lib/widgets.js";

export async function models(catalog, reload) {
  const { models: all } = await get(["models"]);
  const offer = (m) =>
    action("Compare", "admin", () => compare(catalog, m.id, reload), {
      kind: ".small",
      about: m.id,
    });
  const columns = [
    ["Model", (m) => h("b", {}, m.id)],
    [
      "About",
      (m) => [
        m.card.description,
        m.card.data_credit && h("p.muted", {}, `Data: ${m.card.data_credit}`),
      ],
    ],
    ["Backbone", (m) => m.card.backbone, ".wide-only"],
    ["Classes", (m) => m.classes.length, ".number"],
    ["Registered", (m) => `${moment(m.created_at)} by ${m.author}`, ".wide-only"],
    ["Promote", (m) => (m.id === catalog.model ? muted("in use") : offer(m)), ".buttons"],
  ];
  return panel(
    "Models",
    { aside: action("Register a bundle", "admin", () => register(reload)) },
    table(columns, all.toReversed()),
  );
}

function register(reload) {
  const content = [
    h(
      "p",
      {},
      "A bundle is the file that slgpn train writes. No catalog uses it until it is promoted.",
    ),
    field("Bundle", "file", { type: "file", required: true }),
  ];
  confirmChange("Register a bundle", content, "Register", async ({ file }) => {
    const body = new FormData();
    body.set("file", file);
    toast(`Registered as ${(await post(["models"], body)).id}.`);
    await reload();
  });
}

function compare(catalog, model, reload) {
  const promote = (body) => post(["catalogs", catalog.name, "promote"], { model, ...body });

  async function submit({ force, note }) {
    const { revision } = await promote({ force: Boolean(force), note });
    toast(`${catalog.name} is on ${model} from revision ${revision}.`);
    opened.close();
    await reload();
  }

  async function comparison() {
    const { current, candidate, objections, warnings } = await promote({ dry_run: true });
    const columns = [
      ["Model", (score) => [h("b", {}, score.model), score === current && muted(" in use")]],
      ["Tested", (score) => score.tested, ".number"],
      ["Right", (score) => score.right, ".number"],
      ["Wrong", (score) => score.misled, ".number"],
      ["Unknown", (score) => score.tested - score.right - score.misled, ".number"],
    ];
    const scores = [
      h("p", {}, "Each enrolled recording was held out in turn, and diagnosed with the rest."),
      table(columns, [current, candidate]),
    ];
    const content = [
      current.tested > 0 && scores,
      [...objections, ...warnings].map((text) => notice("warning", text)),
      objections.length > 0 &&
        field("Promote it despite this", "force", { type: "checkbox", required: true }),
      noteField(),
    ];
    return form(
      content,
      h(objections.length ? "button.danger" : "button.primary", {}, "Promote"),
      submit,
    );
  }

  const opened = dialog(`Move ${catalog.name} to ${model}`, later(comparison));
}
