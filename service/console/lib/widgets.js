// The pieces that the views are made of.

import { h, svg, swap } from "./dom.js";

/** Each tone has a shape of its own, so that no state is told by colour alone. */
const SHAPES = {
  alarm: "M7 .8 13.6 12.8H.4Z",
  warning: "M7 .6 13.4 7 7 13.4.6 7Z",
  sensor: "M3.4 1.4 7 5l3.6-3.6 2 2L9 7l3.6 3.6-2 2L7 9l-3.6 3.6-2-2L5 7 1.4 3.4Z",
  good: "M7 2.8a4.2 4.2 0 1 0 0 8.4 4.2 4.2 0 0 0 0-8.4Z",
  quiet: "M2.5 5.8h9v2.4h-9Z",
};
const BADGES = {
  alarm: ["alarm", "Alarm"],
  warning: ["warning", "Warning"],
  normal: ["good", "Normal"],
  no_data: ["quiet", "No data"],
  ok: ["good", "OK"],
  broken: ["sensor", "Sensor broken"],
  silent: ["sensor", "Sensor silent"],
  fault: ["alarm", "Fault"],
  anomalous: ["warning", "Anomalous"],
  healthy: ["good", "Healthy"],
  undetermined: ["quiet", "Undetermined"],
  bad_signal: ["sensor", "Bad signal"],
  suspect: ["warning", "Suspect"],
  service_ok: ["good", "Live"],
  service_degraded: ["warning", "Degraded"],
  service_down: ["alarm", "Down"],
  service_lost: ["alarm", "No contact"],
};

export const toneOf = (code) => BADGES[code][0];
export const shapeOf = (tone) => SHAPES[tone];

export function icon(tone) {
  const attributes = { viewBox: "0 0 14 14", "aria-hidden": "true" };
  return svg(`svg.icon.${tone}`, attributes, svg("path", { d: SHAPES[tone] }));
}

export function badge(code) {
  const [tone, text] = BADGES[code];
  return h(`span.badge.${tone}`, {}, icon(tone), text);
}

export const muted = (...content) => h("span.muted", {}, content);
export const code = (text) => h("code", {}, text);
export const loading = () => h("p.loading", { role: "status" }, "Loading…");
export const notice = (tone, ...content) =>
  h(`div.notice.${tone}`, {}, icon(tone), h("div", {}, content));
export const empty = (title, ...advice) =>
  h(
    "div.empty",
    {},
    h("h2", {}, title),
    advice.map((line) => h("p", {}, line)),
  );

export function failure(error, retry) {
  if (error.status === undefined && !(error instanceof URIError)) reportError(error);
  const again = retry && h("button", { type: "button", onclick: () => retry() }, "Try again");
  return h("div.failure", { role: "alert" }, notice("alarm", error.message), again);
}

/** A place that fills once `make` has finished, without holding up the rest of the page. */
export function later(make, { onceSeen = false } = {}) {
  const place = h("div.later");
  async function fill() {
    swap(place, loading());
    swap(place, await make().catch((error) => failure(error, fill)));
  }
  if (onceSeen) whenSeen(place, fill);
  else fill();
  return place;
}

function whenSeen(element, run) {
  new IntersectionObserver((entries, observer) => {
    if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
    observer.disconnect();
    run();
  }).observe(element);
}

export function heading(title, about, ...actions) {
  return h(
    "header.heading",
    {},
    h("div", {}, h("h1", {}, title), about && h("p", {}, about)),
    h("div.actions", {}, actions),
  );
}

export function panel(title, { aside } = {}, ...content) {
  const top = h("header", {}, h("h2", {}, title), aside && h("div.actions", {}, aside));
  return h("section.panel", { "aria-label": title }, top, h("div.content", {}, content));
}

export function facts(pairs) {
  const rows = pairs
    .filter(Boolean)
    .map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  return h("dl.facts", {}, rows);
}

/** A column is `[title, cell(row), classes]`, with classes such as ".number" or ".wide-only". */
export function table(columns, rows, toneFor = () => null) {
  const titles = columns.map(([title, , kind = ""]) => h(`th${kind}`, { scope: "col" }, title));
  const lines = rows.map((row) =>
    h(
      "tr",
      { class: toneFor(row) },
      columns.map(([, cell, kind = ""]) => h(`td${kind}`, {}, cell(row))),
    ),
  );
  return h(
    "div.table",
    {},
    h("table", {}, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, lines)),
  );
}

/** Shows `draw(await load(offset))` for one page of `total` rows, with buttons for the others. */
export async function paged(total, size, load, draw) {
  const place = h("div");
  async function turn(offset) {
    const button = (text, to, possible) => {
      const onclick = () =>
        possible &&
        turn(to).catch((error) =>
          swap(
            place,
            failure(error, () => turn(to)),
          ),
        );
      return h(
        "button",
        { type: "button", "data-key": text, "aria-disabled": String(!possible), onclick },
        text,
      );
    };
    const end = Math.min(offset + size, total);
    const steps = [button("Previous", offset - size, offset > 0), button("Next", end, end < total)];
    const footer = h("footer.pages", {}, muted(`${offset + 1} to ${end} of ${total}`), steps);
    swap(place, [draw(await load(offset)), total > size && footer]);
  }
  await turn(0);
  return place;
}

/** Links of which one is current. An item is `[content, href, current]`. */
export function links(kind, label, items) {
  const anchors = items.map(([content, href, current]) =>
    h("a", { href, "aria-current": current && "page" }, content),
  );
  return h(`nav.${kind}`, { "aria-label": label }, anchors);
}

/** A bar for `value` from 0 to 1, with a tick at each of `marks`. Put its figure beside it. */
export function bar(value, { marks = [], tone = "good" } = {}) {
  const share = (part) => `${100 * Math.min(Math.max(part, 0), 1)}%`;
  const ticks = marks.map((mark) => h("i", { style: { left: share(mark) } }));
  return h(
    `span.bar.${tone}`,
    { "aria-hidden": "true" },
    h("b", { style: { width: share(value) } }),
    ticks,
  );
}

/** A warning stays until it is dismissed. */
export function toast(message, warnings = []) {
  const dismiss = h("button", { type: "button", onclick: () => element.remove() }, "Dismiss");
  const lines = [message, ...warnings].map((line) => h("p", {}, line));
  const element = h("div.toast", {}, notice(warnings.length ? "warning" : "good", lines), dismiss);
  document.getElementById("toasts").replaceChildren(element);
  if (!warnings.length) setTimeout(() => element.remove(), 8000);
}
