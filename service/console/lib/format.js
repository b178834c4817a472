// Numbers, times and codes as people read them. Times are in the browser's zone.

import { h } from "./dom.js";

export const NONE = "–";
export const PARTS = { outer: "outer race", inner: "inner race", ball: "ball", cage: "cage" };
export const CAUSES = {
  class: "fault class",
  evidence: "evidence",
  level: "level",
  unknown: "unknown",
};

const plain = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 });
const short = new Intl.NumberFormat("en", {
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
});
const times = new Intl.DateTimeFormat("en-GB", { timeStyle: "long" });
const pad = (value) => String(value).padStart(2, "0");

export function number(value, unit) {
  if (value == null) return NONE;
  const size = Math.abs(value);
  let text = size >= 100 || size === 0 ? plain.format(Math.round(value)) : short.format(value);
  if (size >= 1e7 || (size > 0 && size < 1e-4)) text = value.toExponential(2);
  return unit ? `${text} ${unit}` : text;
}

export const exact = (value, unit) =>
  value == null ? NONE : `${plain.format(value)} ${unit ?? ""}`.trim();
export const count = (amount, one, many = `${one}s`) =>
  `${plain.format(amount)} ${amount === 1 ? one : many}`;
export const words = (code) => code.replaceAll("_", " ");
export const clock = (date) => times.format(date);
export const hourOf = (date) => `${pad(date.getHours())}:${pad(date.getMinutes())}`;
export const dayOf = (date) =>
  `${date.getFullYear()}-${pad(date.getMonth() + 1)}-${pad(date.getDate())}`;

/** Rounding never turns a doubt into a certainty. */
export function percent(share) {
  if (share > 0.999) return ">99.9%";
  return share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

export function moment(value) {
  return value == null ? NONE : `${dayOf(new Date(value))} ${hourOf(new Date(value))}`;
}

/** Such as "5 min ago". `refreshAges` keeps it true. */
export function age(value) {
  return value ? h("time.age", { datetime: value, title: moment(value) }, ageText(value)) : "never";
}

export function refreshAges() {
  for (const time of document.querySelectorAll("time.age"))
    time.textContent = ageText(time.dateTime);
}

function ageText(value) {
  const minutes = Math.round((Date.now() - new Date(value)) / 60_000);
  if (minutes < -1) return moment(value);
  if (minutes < 1) return "just now";
  if (minutes < 120) return `${minutes} min ago`;
  return minutes < 48 * 60
    ? `${Math.floor(minutes / 60)} h ago`
    : `${Math.floor(minutes / 1440)} days ago`;
}

/** Where the evidence puts a fault, in a few words. */
export function located(evidence) {
  if (!evidence) return NONE;
  return evidence.candidates.map((part) => PARTS[part]).join(" or ") || "none";
}
