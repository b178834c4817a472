// A recording's verdict, waveform and spectra, from a view as the API gives it.

import { get } from "../lib/api.js";
import { chart, colour } from "../lib/chart.js";
import { h, swap } from "../lib/dom.js";
import { count, exact, located, number } from "../lib/format.js";
import { dialog } from "../lib/forms.js";
import { later, muted, panel, shapeOf } from "../lib/widgets.js";
import { verdict } from "./verdict.js";

const ORDER_NAMES = { outer: "BPFO", inner: "BPFI", ball: "2×BSF", cage: "FTF" };
const HARMONICS = 5;

export function recording(view, title = "Verdict", offer = null) {
  return h(
    "div.split.reversed",
    {},
    h(
      "div.stack",
      {},
      panel(title, { aside: muted(view.diagnosis.catalog) }, verdict(view.diagnosis, view.unit)),
      offer,
    ),
    h("div.stack", {}, waveformPanel(view), spectrumPanel(view), envelopePanel(view)),
  );
}

export function openRecording(title, path, verdictTitle) {
  dialog(
    title,
    later(async () => recording(await get(path), verdictTitle)),
    { kind: ".wide" },
  );
}

function waveformPanel({ waveform: { step, low, high }, duration, sample_rate: rate, unit }) {
  // A line that goes from each step's lowest sample to its highest looks as the whole signal would.
  const thinned = step * rate > 1.5;
  const values = thinned ? low.flatMap((value, at) => [value, high[at]]) : low;
  const figure = chart({
    about: "The waveform.",
    x: values.map((_, at) => (at * step) / (thinned ? 2 : 1)),
    xLabel: "Time (s)",
    yLabel: unit ?? "Amplitude",
    height: 150,
    series: [{ label: "Signal", values, colour: "line", width: 1 }],
  });
  return panel(
    "Waveform",
    { aside: muted(`${number(duration, "s")} at ${exact(rate, "Hz")}`) },
    figure,
  );
}

export function spectrumPanel({ spectrum, comparison, unit }) {
  const [place, choices] = [
    h("div"),
    h("div.segments", { role: "group", "aria-label": "Spectrum" }),
  ];
  const detail = () =>
    chart({
      about: "The recording's power spectral density.",
      x: spectrum.hz,
      xLabel: "Frequency (Hz)",
      yLabel: `dB re 1 ${unit ? `(${unit})` : "unit"}²/Hz`,
      series: [{ label: "Recording", values: spectrum.levels_db, colour: "line", width: 1 }],
    });
  if (!comparison)
    return panel(
      "Spectrum",
      {},
      spectrum.hz.length ? detail() : muted("Too short for a spectrum."),
    );
  const figures = {
    "Beside the nearest class": () => comparisonChart(comparison),
    "In detail": detail,
  };
  function choose(chosen) {
    const button = (text) =>
      h(
        "button",
        {
          type: "button",
          "data-key": text,
          "aria-pressed": String(text === chosen),
          onclick: () => choose(text),
        },
        text,
      );
    swap(choices, Object.keys(figures).map(button));
    swap(place, figures[chosen]());
  }
  choose(Object.keys(figures)[0]);
  return panel("Spectrum", { aside: choices }, place);
}

export function comparisonChart(comparison) {
  const edge = (values) => ({
    label: "",
    values,
    colour: "class-wash",
    width: 1,
    class: "unlisted",
  });
  return chart({
    about: `The recording's spectrum beside that of the class ${comparison.label}, whose usual range is shaded.`,
    x: comparison.hz,
    xLabel: "Frequency (Hz)",
    yLabel: "dB about the mean",
    series: [
      edge(comparison.class_high_db),
      edge(comparison.class_low_db),
      {
        label: `${comparison.label} (${count(comparison.samples, "sample")})`,
        values: comparison.class_db,
        colour: "class",
        dash: [4, 2],
      },
      { label: "Recording", values: comparison.recording_db, colour: "line", width: 1.5 },
    ],
    bands: [{ series: [1, 2], fill: () => colour("class-wash") }],
  });
}

export function envelopePanel({ diagnosis: { evidence, status } }) {
  if (!evidence?.spectrum) {
    const missing =
      "Given the bearing and its motion, this shows which part is at fault, whatever the catalog holds.";
    const why =
      status === "bad_signal"
        ? "A bad signal is not analysed."
        : (evidence?.findings[0]?.message ?? missing);
    return panel("Envelope spectrum", {}, h("p.muted", {}, why));
  }
  const { orders, levels_db: levels, fault_orders: expected } = evidence.spectrum;

  function markOrders(pen) {
    Object.entries(expected)
      .sort((a, b) => a[1] - b[1])
      .forEach(([part, order], row) => {
        const found = evidence.candidates.includes(part);
        pen.marker(order, ORDER_NAMES[part], found ? "alarm" : "muted", row);
        for (let k = 2; found && k <= HARMONICS; k++) pen.marker(k * order, `${k}×`, "alarm", row);
      });
  }

  const figure = chart({
    about: `The envelope spectrum, with the fault orders marked. Located fault: ${located(evidence)}.`,
    x: orders,
    xLabel: "Shaft orders",
    yLabel: "dB over the noise",
    reach: [20],
    floor: -10,
    headroom: 0.55,
    series: [{ label: "Envelope", values: levels, colour: "line", width: 1 }],
    under: markOrders,
    over: (pen) =>
      evidence.peaks.forEach((peak) =>
        pen.shape(peak.order, peak.level_db, shapeOf("good"), "alarm"),
      ),
  });
  const finding = evidence.candidates.length
    ? h("b", {}, `Located: ${located(evidence)}`)
    : muted("No fault pattern");
  return panel("Envelope spectrum", { aside: finding }, figure);
}
