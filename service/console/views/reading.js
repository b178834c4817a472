// One of an asset's readings: what was said of it then, and its recording if that is kept.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { moment } from "../lib/format.js";
import { action, dialog } from "../lib/forms.js";
import { later, notice } from "../lib/widgets.js";
import { enrolKept } from "./enrol.js";
import { recording } from "./recording.js";
import { verdict } from "./verdict.js";

export function openReading(reading, asset, reload) {
  const title = `${asset.name} at ${moment(reading.timestamp)}`;
  if (!reading.kept) {
    const why =
      "Its recording is not kept. Only the newest unknown and faulty ones are, and those before a baseline.";
    dialog(title, [verdict(reading, asset.unit), notice("quiet", why)]);
    return;
  }

  async function content() {
    const view = await get(["diagnoses", reading.id, "view"]);
    const now = view.diagnosis;
    const evidence = reading.evidence && { ...reading.evidence, spectrum: now.evidence?.spectrum };
    const changed = now.fault_class !== reading.fault_class && [
      `Revision ${now.revision} of the catalog says `,
      h("b", {}, now.fault_class ?? "unknown"),
      ". The spectrum is compared with its nearest class now.",
    ];
    const enrol = async () => enrolKept(await get(["catalogs", asset.catalog]), [reading], done);
    return h(
      "div.stack",
      {},
      changed && notice("quiet", changed),
      recording(
        { ...view, diagnosis: { ...reading, evidence } },
        "Verdict at the time",
        action("Enrol this recording", "enroll", enrol),
      ),
    );
  }

  const opened = dialog(title, later(content), { kind: ".wide" });
  function done() {
    opened.close();
    return reload();
  }
}
