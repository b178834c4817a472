// A catalog's samples on a plane. Each class has a shape, a colour, and its name beside it.

import { h, svg } from "../lib/dom.js";
import { count } from "../lib/format.js";

const [WIDTH, HEIGHT, MARGIN, LINE, LETTER] = [560, 380, 30, 14, 7.6];
const COLOURS = 7;
const NAME_LENGTH = 24;
const SHAPES = [
  "M0-3.6a3.6 3.6 0 1 0 0 7.2 3.6 3.6 0 0 0 0-7.2Z",
  "M-3.3-3.3h6.6v6.6h-6.6Z",
  "M0-4.6 4.4 3.4h-8.8Z",
  "M0-4.6 4.6 0 0 4.6-4.6 0Z",
  "M-1.4-4.4h2.8v3h3v2.8h-3v3h-2.8v-3h-3v-2.8h3Z",
  "M0 4.6 4.4-3.4h-8.8Z",
];

function styleOf(catalog, label) {
  const position = Math.max(
    catalog.classes.findIndex((entry) => entry.label === label),
    0,
  );
  return {
    d: SHAPES[position % SHAPES.length],
    style: { fill: `var(--series-${position % COLOURS})` },
  };
}

export function symbol(catalog, label) {
  return svg(
    "svg.icon",
    { viewBox: "-5 -5 10 10", "aria-hidden": "true" },
    svg("path", styleOf(catalog, label)),
  );
}

export function sampleMap(catalog, { points, total }, open) {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [left, right, bottom, top] = [
    Math.min(...xs),
    Math.max(...xs),
    Math.min(...ys),
    Math.max(...ys),
  ];
  // One scale for both axes, or distances would mislead.
  const scale =
    1 /
    (Math.max((right - left) / (WIDTH - 2 * MARGIN), (top - bottom) / (HEIGHT - 2 * MARGIN)) || 1);
  const placed = points.map((point) => ({
    ...point,
    x: WIDTH / 2 + scale * (point.x - (left + right) / 2),
    y: HEIGHT / 2 - scale * (point.y - (bottom + top) / 2),
  }));
  const mark = ({ id, label, x, y, suspect }) =>
    svg(
      id ? "g.enrolled" : "g",
      { transform: `translate(${x} ${y})`, onclick: id && (() => open(id)) },
      svg("title", {}, `${label}${suspect ? ", suspect" : ""}${id ? "" : ", came with the model"}`),
      suspect && svg("circle.doubt", { r: 9 }),
      svg("path", styleOf(catalog, label)),
    );
  const about = `${count(points.length, "sample")} on a plane, where similar ones lie close together.`;
  const marks = placed.toSorted((a, b) => a.suspect - b.suspect).map(mark);
  const notes = [
    about,
    total > points.length && `There are ${total} in all.`,
    points.some(({ suspect }) => suspect) && "A ring marks a suspect label.",
    "Classes that overlap here may still differ in other ways.",
  ];
  const figure = svg(
    "svg.map",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": about },
    marks,
    names(placed),
  );
  return [figure, h("p.muted", {}, notes.filter(Boolean).join(" "))];
}

/** Each name goes above its class, or else below it, or as near as the other names allow. */
function names(points) {
  const taken = [];
  const quantile = (own, axis, share) =>
    own.map((point) => point[axis]).sort((a, b) => a - b)[Math.floor(share * own.length)];
  return [...new Set(points.map(({ label }) => label))].map((label) => {
    const own = points.filter((point) => point.label === label);
    const text = label.length > NAME_LENGTH ? `${label.slice(0, NAME_LENGTH - 1)}…` : label;
    const half = (LETTER * text.length) / 2;
    const x = Math.min(Math.max(quantile(own, "x", 0.5), half), WIDTH - half);
    const [above, below] = [
      quantile(own, "y", 0.1) - 0.8 * LINE,
      quantile(own, "y", 0.85) + 1.4 * LINE,
    ];
    const isFree = (y) =>
      taken.every(
        (other) => Math.abs(other.y - y) >= LINE || Math.abs(other.x - x) > other.half + half,
      );
    const y = [above, below, above - LINE, below + LINE].find(isFree) ?? above;
    taken.push({ x, y, half });
    return svg("text", { x, y }, text);
  });
}
