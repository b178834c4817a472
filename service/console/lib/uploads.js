// Choosing files, and saying what they do not state themselves.

import { h } from "./dom.js";
import { count } from "./format.js";
import { field, numberField } from "./forms.js";

const ORDERS = { bpfo: "BPFO", bpfi: "BPFI", bsf: "BSF", ftf: "FTF" };
const GEOMETRY = {
  elements: "Elements",
  element_diameter: "Element diameter",
  pitch_diameter: "Pitch diameter",
  contact_angle: "Contact angle (°)",
};

export function dropZone({ multiple = false } = {}) {
  const invitation = multiple
    ? "Drop recordings here, or choose files"
    : "Drop a recording here, or choose a file";
  const chosen = h("strong", {}, invitation);
  const input = h("input", {
    type: "file",
    name: "file",
    required: true,
    multiple,
    onchange({ target: { files } }) {
      chosen.textContent =
        files.length > 1 ? count(files.length, "file") : (files[0]?.name ?? invitation);
    },
  });
  const zone = h(
    "label.drop",
    {
      ondragover: () => zone.classList.add("over"),
      ondragleave: () => zone.classList.remove("over"),
      ondrop({ dataTransfer }) {
        zone.classList.remove("over");
        if (!dataTransfer.files.length) return;
        input.files = dataTransfer.files;
        for (const type of ["input", "change"])
          input.dispatchEvent(new Event(type, { bubbles: true }));
      },
    },
    input,
    chosen,
    h("small", {}, "CSV, TXT, LVM, WAV, NumPy, MAT, TDMS, UFF or Parquet"),
  );
  return zone;
}

export function recordingFields() {
  const boxes = (names) =>
    h(
      "div.fields",
      {},
      Object.entries(names).map(([name, text]) => numberField(text, name)),
    );
  return [
    h(
      "div.fields",
      {},
      numberField("Sample rate (Hz)", "sample_rate", { placeholder: "From the file" }),
      field("Channel", "channel", { placeholder: "If it has several" }),
      numberField("Speed (rpm)", "rpm", { placeholder: "If steady" }),
      field("Unit", "unit", { placeholder: "From the file" }),
    ),
    h(
      "details",
      {},
      h("summary", {}, "Bearing and motion, to locate a fault"),
      h("p.muted", {}, "The fault frequencies in shaft orders, not Hz:"),
      boxes(ORDERS),
      h("p.muted", {}, "Or the geometry:"),
      boxes(GEOMETRY),
      h("p.muted", {}, "Where the speed varies, or the bearing swings:"),
      h(
        "div.fields",
        {},
        field("Angle channel", "angle_channel"),
        field("Tacho channel", "tach_channel"),
        numberField("Pulses a turn", "pulses_per_rev", { step: 1 }),
      ),
    ),
  ];
}

/** A form's files and boxes as the body of an upload, with the bearing's boxes as one field. */
export function uploadOf(form) {
  const [body, bearing] = [new FormData(), {}];
  for (const [name, value] of new FormData(form)) {
    if (value === "") continue;
    if (name in ORDERS || name in GEOMETRY) bearing[name] = Number(value);
    else body.append(name, value);
  }
  if (Object.keys(bearing).length) body.append("bearing", JSON.stringify(bearing));
  return body;
}
