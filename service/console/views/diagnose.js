// Drop a file, and see what a catalog makes of it.

import { get, post } from "../lib/api.js";
import { h, swap } from "../lib/dom.js";
import { boxesOf, field, form } from "../lib/forms.js";
import { dropZone, recordingFields, uploadOf } from "../lib/uploads.js";
import { empty, heading, loading } from "../lib/widgets.js";
import { recording } from "./recording.js";

export default async function diagnose() {
  const [{ catalogs }, { assets }] = await Promise.all([
    get(["catalogs"]),
    get(["assets"]).catch(() => ({ assets: [] })),
  ]);
  const waiting = () =>
    empty(
      "No recording yet",
      "Its verdict, waveform, spectrum and envelope spectrum will appear here.",
    );
  const result = h("div", {}, waiting());
  const names = (items) => items.map(({ name }) => [name, name]).sort();
  const about = h("p.muted");
  const targets = h(
    "div.fields",
    {},
    field("Catalog", "catalog", { options: names(catalogs), value: "default" }),
    field("As if from the asset", "asset", { options: [["", "None"], ...names(assets)] }),
  );

  let edits = 0;

  /** An answer to a file or a setting that has been replaced meanwhile is never shown. */
  async function submit(_, sent) {
    const [body, version] = [uploadOf(sent), edits];
    swap(result, loading());
    try {
      const view = await post(["view"], body);
      if (version === edits)
        swap(result, [h("h2.file", { role: "status" }, body.get("file").name), recording(view)]);
    } catch (error) {
      swap(result, waiting());
      if (version === edits) throw error;
    }
    if (version !== edits) await submit(_, sent);
  }

  const boxes = h(
    "div.upload",
    {},
    dropZone(),
    h("div.stack", {}, targets, about, recordingFields()),
  );
  const entry = form(boxes, h("button.primary", {}, "Diagnose"), submit);
  const { catalog, asset, file } = Object.fromEntries(boxesOf(entry));
  const describe = () =>
    swap(about, catalogs.find(({ name }) => name === catalog.value)?.description);
  entry.addEventListener("change", ({ target }) => {
    edits += 1;
    if (target === asset && asset.value)
      catalog.value = assets.find(({ name }) => name === asset.value).catalog;
    if (target === catalog) asset.value = "";
    describe();
    if ([catalog, asset, file].includes(target) && file.files.length) entry.requestSubmit();
  });
  describe();
  return h(
    "div.page",
    {},
    heading("Diagnose", "Nothing is stored, and no asset's state changes."),
    h("section.panel.padded", {}, entry),
    result,
  );
}
