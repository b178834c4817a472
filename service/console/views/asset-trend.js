// An asset's readings over time: level, novelty and evidence, on one time axis.

import { chart } from "../lib/chart.js";
import { h } from "../lib/dom.js";
import { PARTS, count } from "../lib/format.js";
import { badge, shapeOf, toneOf } from "../lib/widgets.js";
import { outcome } from "./verdict.js";

const DOTS_UP_TO = 150;
const DASHES = [[], [6, 3], [2, 2], [8, 3, 2, 3]];

/** `readings` are in order of time. A click on a chart calls `open` with the nearest. */
export function trend(asset, readings, open) {
  const x = readings.map((reading) => new Date(reading.timestamp) / 1000);
  const column = (value) =>
    readings.map((r) => (r.status === "bad_signal" ? null : (value(r) ?? null)));
  const points = { show: readings.length <= DOTS_UP_TO, size: 3 };
  const levels = column((reading) => reading.rms);

  function shadeStates(pen) {
    readings.forEach(({ state, state_code: code }, at) => {
      if (code > 1) pen.shade(x[at], x[at + 1] ?? x[at], `${state}-wash`);
    });
  }

  function markLevels(pen) {
    if (asset.alarm_rms) pen.level(asset.alarm_rms, "alarm level", "alarm");
    if (asset.baseline_rms) pen.level(asset.baseline_rms, "baseline", "muted");
    readings.forEach((reading, at) => {
      const tone = toneOf(outcome(reading));
      if (tone !== "good") pen.shape(x[at], levels[at], shapeOf(tone), tone);
    });
  }

  const threshold = (text) => ({
    height: 76,
    reach: [0, 1.8],
    over: (pen) => pen.level(1, text, "muted"),
  });
  const parts = Object.entries(PARTS).map(([part, label], at) => ({
    label,
    values: column((reading) => reading.evidence?.strengths[part]),
    colour: `series-${at}`,
    dash: DASHES[at],
  }));
  const figures = [
    {
      about: `The RMS level of ${count(readings.length, "reading")}. The history lists them.`,
      yLabel: asset.unit ? `RMS (${asset.unit})` : "RMS",
      series: [{ label: "RMS level", values: levels, colour: "line", points }],
      height: 150,
      reach: [0, asset.alarm_rms],
      over: markLevels,
    },
    {
      about: "How unlike every class each reading is.",
      yLabel: "Novelty",
      series: [
        {
          label: "Distance from the classes",
          values: column((r) => r.novelty),
          colour: "line",
          points,
        },
      ],
      ...threshold("unknown above"),
    },
    {
      about: "How clearly each part's fault pattern shows.",
      yLabel: "Evidence",
      series: parts,
      ...threshold("more than noise"),
    },
  ].filter(({ series }, at) => at === 0 || series[0].values.some((value) => value != null));
  const shared = { x, sync: "trend", under: shadeStates, onPick: (at) => open(readings[at]) };
  const last = figures.at(-1);
  last.height += 14;
  const marks = ["fault", "anomalous", "bad_signal", "undetermined"].map(badge);
  return h(
    "div.trend",
    {},
    figures.map((figure) => chart({ ...shared, ...figure, stacked: figure !== last })),
    h("p.key", {}, marks, "Shaded while in warning or alarm"),
  );
}
