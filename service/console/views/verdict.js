// A diagnosis in words and figures.

import { h } from "../lib/dom.js";
import { count, exact, located, number, percent } from "../lib/format.js";
import { badge, bar, facts, muted, notice, toneOf } from "../lib/widgets.js";

const SHOWN_CLASSES = 5;
const STATUSES = {
  unknown: "Like no known class",
  bad_signal: "Cannot be judged",
  insufficient_motion: "Too little motion",
  no_classes: "No classes to compare with",
};

export const outcome = (diagnosis) =>
  diagnosis.status === "bad_signal" ? "bad_signal" : diagnosis.condition;

export function verdict(diagnosis, unit) {
  const { evidence, reason, fault_class: label } = diagnosis;
  const remarks = [reason, ...diagnosis.quality, ...(evidence?.findings ?? [])].filter(Boolean);
  const tone = (finding) => (finding.code === "evidence_disagrees" ? "warning" : "quiet");
  const band =
    evidence?.candidates.length > 0 && evidence.band_hz?.map((hz) => number(hz)).join(" to ");
  const title =
    label ?? (reason.code === "ambiguous" ? "Between two classes" : STATUSES[diagnosis.status]);
  return h(
    "div.verdict",
    {},
    h("div.headline", {}, badge(outcome(diagnosis)), h("strong", {}, title)),
    [...new Map(remarks.map((f) => [f.message, f])).values()].map((f) =>
      notice(tone(f), f.message),
    ),
    probabilities(diagnosis),
    facts([
      label && ["Confidence", percent(diagnosis.confidence)],
      diagnosis.novelty != null && [
        "Novelty",
        [number(diagnosis.novelty), muted(" (unknown above 1)")],
      ],
      [
        "Evidence",
        evidence ? [located(evidence), band && muted(` (${band} Hz)`)] : muted("not looked for"),
      ],
      evidence?.rpm != null && ["Speed", number(evidence.rpm, "rpm")],
      ["RMS, peak", `${number(diagnosis.rms)}, ${number(diagnosis.peak, unit)}`],
      ["Crest factor", number(diagnosis.crest_factor)],
      ["Kurtosis", number(diagnosis.kurtosis)],
      ["Judged by", `${diagnosis.model}, revision ${exact(diagnosis.revision)}`],
    ]),
  );
}

/** For an unknown recording, they only say which class is least far, and are drawn faintly. */
function probabilities(diagnosis) {
  const ranked = Object.entries(diagnosis.probabilities).sort((a, b) => b[1] - a[1]);
  if (!ranked.length) return null;
  const tone = (label) => (label === diagnosis.fault_class ? toneOf(diagnosis.condition) : "quiet");
  const row = ([label, share]) =>
    h(
      "li",
      {},
      h("span", {}, label),
      bar(share, { tone: tone(label) }),
      h("span", {}, percent(share)),
    );
  const rest = ranked.slice(SHOWN_CLASSES);
  return h(
    "div.shares",
    {},
    h("h3", {}, diagnosis.fault_class ? "Probabilities" : "If it had to be one of the classes"),
    h("ol", {}, ranked.slice(0, SHOWN_CLASSES).map(row)),
    rest.length > 0 &&
      h(
        "details",
        {},
        h("summary", {}, count(rest.length, "other class", "other classes")),
        h("ol", {}, rest.map(row)),
      ),
  );
}
