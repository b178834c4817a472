// Line charts on uPlot that follow their box and the colour scheme, and zoom by mouse or key.

import { h } from "./dom.js";
import { dayOf, exact, hourOf, moment, number } from "./format.js";

const FONT = "11px system-ui, sans-serif";
const LONE_SPAN = 3600; // Around a lone point, uPlot would show years.
const HELP =
  "Drag or press + and − to zoom, the arrow keys to move, and double-click or 0 to see all.";
const scheme = matchMedia("(prefers-color-scheme: dark)");

export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/**
 * A series is `{ label, values, colour, ...uPlot's options }`. `x` rises, in seconds since 1970
 * unless there is an `xLabel`. `under` and `over` draw with a `Pen`. `reach` lists y values to keep
 * in sight. A `stacked` chart leaves the x axis's figures to the one below it.
 */
export function chart({ about, x, xLabel, yLabel, series, height = 190, ...more }) {
  const box = h("div.chart", { role: "img", "aria-label": `${about} ${HELP}`, tabindex: 0 });
  box.style.minHeight = `${height + 22}px`;
  const axis = { font: FONT, labelFont: FONT, stroke: () => colour("muted"), gap: 3 };
  Object.assign(axis, { grid: { stroke: () => colour("grid"), width: 1 }, ticks: { show: false } });
  const figures = (_, ticks) => ticks.map(tickText);
  const xAxis = xLabel
    ? { size: 22, space: 60, values: figures }
    : { size: 22, space: 84, values: dates };
  const draw = (painter) => (painter ? [(plot) => paint(plot, painter)] : []);
  const options = {
    height,
    padding: [8, 14, 0, 0],
    bands: more.bands,
    cursor: { y: false, sync: more.sync && { key: more.sync }, points: { size: 6 } },
    scales: {
      x: { time: !xLabel, ...(x.length === 1 && { range: [x[0] - LONE_SPAN, x[0] + LONE_SPAN] }) },
      y: { range: (_, low, high) => padded(low, high, more) },
    },
    axes: [
      {
        ...axis,
        ...xAxis,
        label: xLabel,
        labelSize: 16,
        ...(more.stacked && { size: 8, values: () => [] }),
      },
      { ...axis, size: 50, space: 28, values: figures, label: yLabel, labelSize: 16 },
    ],
    series: [
      {
        label: xLabel ?? "Time",
        value: (_, at) => (at == null ? "" : xLabel ? exact(at) : moment(at * 1000)),
      },
      ...series.map(({ values, colour: name, ...own }) => ({
        stroke: () => colour(name),
        width: 1.25,
        points: { show: false },
        value: (_, value) => (value == null ? "" : number(value)),
        ...own,
      })),
    ],
    hooks: { drawAxes: draw(more.under), draw: draw(more.over) },
  };
  let plot;
  const redraw = () => plot?.redraw(false, true);
  const observer = new ResizeObserver(([{ contentRect }]) => {
    const width = Math.floor(contentRect.width);
    if (!box.isConnected && plot) {
      observer.disconnect();
      scheme.removeEventListener("change", redraw);
      plot.destroy();
    } else if (plot) {
      plot.setSize({ width, height });
    } else if (width) {
      plot = new uPlot({ ...options, width }, [x, ...series.map(({ values }) => values)], box);
      plot.over.addEventListener(
        "click",
        () => plot.cursor.idx != null && more.onPick?.(plot.cursor.idx),
      );
      box.addEventListener("keydown", (event) => zoom(plot, event));
      scheme.addEventListener("change", redraw);
    }
  });
  observer.observe(box);
  return box;
}

function padded(low, high, { reach = [], floor, headroom = 0.08 }) {
  const values = [low, high, ...reach].filter((value) => value != null);
  if (!values.length) return [0, 1];
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const span = most - least || Math.abs(most) || 1;
  return [floor ?? (least === 0 ? 0 : least - 0.05 * span), most + headroom * span];
}

function tickText(tick) {
  const size = Math.abs(tick);
  return size >= 1e6 || (size > 0 && size < 1e-3)
    ? Number(tick.toPrecision(6)).toExponential()
    : exact(tick);
}

function dates(_, ticks) {
  return ticks.map((tick) => {
    const date = new Date(tick * 1000);
    const time = date.getSeconds() ? date.toLocaleTimeString("en-GB") : hourOf(date);
    return time === "00:00" ? dayOf(date) : time;
  });
}

function zoom(plot, event) {
  const steps = {
    "+": [1, -1],
    "=": [1, -1],
    "-": [-2, 2],
    ArrowLeft: [-1, -1],
    ArrowRight: [1, 1],
  };
  const step = event.key === "0" ? [-Infinity, Infinity] : steps[event.key];
  const [{ min, max }, [x]] = [plot.scales.x, plot.data];
  if (!step || x.length < 2 || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const quarter = (max - min) / 4;
  const span = Math.min(max - min + (step[1] - step[0]) * quarter, x.at(-1) - x[0]);
  const start = Math.min(Math.max(min + step[0] * quarter, x[0]), x.at(-1) - span);
  plot.setScale("x", { min: start, max: start + span });
}

function paint(plot, painter) {
  plot.ctx.save();
  plot.ctx.scale(devicePixelRatio, devicePixelRatio);
  painter(new Pen(plot));
  plot.ctx.restore();
}

/** Draws at data coordinates, and leaves out what lies beyond the zoomed range. */
class Pen {
  constructor(plot) {
    const { left, top, width, height } = plot.bbox;
    const edges = [left, top, left + width, top + height].map((edge) => edge / devicePixelRatio);
    [this.left, this.top, this.right, this.bottom] = edges;
    this.context = Object.assign(plot.ctx, {
      font: FONT,
      textAlign: "left",
      textBaseline: "top",
      lineWidth: 1,
    });
    this.x = (value) => plot.valToPos(value, "x", true) / devicePixelRatio;
    this.y = (value) => plot.valToPos(value, "y", true) / devicePixelRatio;
    this.sees = (value) => value >= plot.scales.x.min && value <= plot.scales.x.max;
  }

  level(value, text, name) {
    const y = Math.round(this.y(value)) + 0.5;
    this.#line(this.left, y, this.right, y, name);
    this.#text(text, this.left + 6, y - 14 < this.top ? y + 4 : y - 14, name);
  }

  marker(value, text, name, row) {
    if (!this.sees(value)) return;
    const x = Math.round(this.x(value)) + 0.5;
    this.#line(x, this.top + 13 * row, x, this.bottom, name);
    this.#text(
      text,
      Math.min(x + 4, this.right - this.context.measureText(text).width),
      this.top + 13 * row,
      name,
    );
  }

  shade(from, to, name) {
    const [start, end] = [Math.max(this.x(from), this.left), Math.min(this.x(to), this.right)];
    this.context.fillStyle = colour(name);
    // The overlap keeps a seam from showing between neighbours.
    if (end > start)
      this.context.fillRect(start, this.top, end - start + 1, this.bottom - this.top);
  }

  /** `path` is drawn in a box of 14 by 14, like the icons. Without a `y`, it sits on the x axis. */
  shape(x, y, path, name, size = 10) {
    if (!this.sees(x)) return;
    const centre = y == null ? this.bottom - size / 2 - 1 : this.y(y);
    const placed = new Path2D();
    placed.addPath(
      new Path2D(path),
      new DOMMatrix([size / 14, 0, 0, size / 14, this.x(x) - size / 2, centre - size / 2]),
    );
    this.context.fillStyle = colour(name);
    this.context.fill(placed);
  }

  #line(x0, y0, x1, y1, name) {
    this.context.strokeStyle = colour(name);
    this.context.setLineDash([4, 3]);
    this.context.stroke(new Path2D(`M${x0} ${y0}L${x1} ${y1}`));
  }

  #text(text, x, y, name) {
    this.context.fillStyle = colour(name);
    this.context.fillText(text, x, y);
  }
}
