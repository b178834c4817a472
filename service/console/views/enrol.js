// Enrolling files or kept recordings. The effect is always shown before anything is stored.

import { post } from "../lib/api.js";
import { h, swap } from "../lib/dom.js";
import { count, moment } from "../lib/format.js";
import { dialog, field, form, labelField, lacking, noteField } from "../lib/forms.js";
import { dropZone, recordingFields, uploadOf } from "../lib/uploads.js";
import { badge, empty, notice, table, toast } from "../lib/widgets.js";

export function enrolFiles(catalog, done) {
  if (lacking("enroll")) return h("div.panel", {}, empty("You cannot enrol", lacking("enroll")));
  const layout = (naming) =>
    h(
      "div.upload",
      {},
      dropZone({ multiple: true }),
      h("div.stack", {}, naming, recordingFields()),
    );
  const names = (body) => body.getAll("file").map((file) => file.name);
  return h("section.panel.padded", {}, enrolment(catalog, layout, names, done));
}

/** `readings` each have the `id`, `asset` and `timestamp` of a diagnosis with a kept recording. */
export function enrolKept(catalog, readings, done) {
  const ids = h("input", {
    type: "hidden",
    name: "diagnosis_ids",
    value: readings.map(({ id }) => id).join(),
  });
  const names = () => readings.map(({ asset, timestamp }) => `${asset} at ${moment(timestamp)}`);
  const entry = enrolment(
    catalog,
    (naming) => [naming, ids],
    names,
    () => {
      opened.close();
      return done();
    },
  );
  const opened = dialog(`Enrol ${count(readings.length, "recording")} in ${catalog.name}`, entry);
}

function enrolment(catalog, layout, namesIn, done) {
  // The second half of a double click must not confirm what the first half only previewed.
  const button = h(
    "button.primary",
    { onclick: (event) => event.detail > 1 && event.preventDefault() },
    "Preview",
  );
  const effect = h("div.stack", { role: "status" });
  const kinds = [
    ["", "A fault, unless named normal or healthy"],
    ["true", "Healthy: it raises no alarm"],
    ["false", "A fault"],
  ];
  const naming = h(
    "div.fields.roomy",
    {},
    labelField(catalog),
    field("A new class is", "healthy", { options: kinds }),
    noteField(),
  );
  let [edits, previewed] = [0, -1];

  async function submit(_, sent) {
    const [body, version] = [uploadOf(sent), edits];
    body.set("catalog", catalog.name);
    body.set("dry_run", previewed !== version);
    const answer = await post(["enroll"], body);
    if (!answer.dry_run) {
      toast(
        `Enrolled ${count(answer.samples.length, "recording")} as ${answer.label}, in revision ${answer.revision}.`,
        answer.warnings,
      );
      await done();
    } else if (version === edits) {
      previewed = version;
      button.textContent = `Enrol ${count(answer.samples.length, "recording")}`;
      swap(effect, preview(answer, namesIn(body)));
    }
  }

  const entry = form([layout(naming), effect], button, submit);
  entry.addEventListener("input", () => {
    edits += 1;
    button.textContent = "Preview";
    swap(effect, null);
  });
  return entry;
}

function preview(answer, names) {
  const doubted = answer.samples
    .map((sample, at) => ({ ...sample, name: names[at] }))
    .filter(({ suspect }) => suspect);
  const effect = [
    `${count(answer.samples.length, "recording")} would ${answer.created_class ? "start the new" : "join the"} class `,
    h("b", {}, answer.label),
    `, code ${answer.class_code}. Nothing is stored yet.`,
  ];
  const columns = [
    ["Recording", (s) => s.name],
    ["Label", () => badge("suspect"), ".tight"],
    ["Why", (s) => s.reason.message],
  ];
  return [
    notice("quiet", effect),
    answer.warnings.map((text) => notice("warning", text)),
    doubted.length > 0 && table(columns, doubted),
  ];
}
