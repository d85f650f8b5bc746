// Logical against stored bytes over time.

import { get } from "./api.js";
import { fill, h, svg } from "./dom.js";
import { bytes, magnitude, moment } from "./format.js";
import { live } from "./live.js";
import { button, card, empty } from "./widgets.js";

const DAY_MS = 86_400_000;
const HEIGHT = 230;
const MARGIN = { top: 10, right: 10, bottom: 26, left: 64 };
const PIXELS_PER_TIME_LABEL = 130;
const SERIES = /** @type {const} */ (["logical", "stored"]);

/** @type {[string, number][]} */
const RANGES = [
  ["Week", 7],
  ["Month", 31],
  ["Year", 366],
  ["All", Number.POSITIVE_INFINITY],
];

/** @typedef {{time: number, logical: number, stored: number}} Point */

/**
 * @param {AbortSignal} signal
 * @returns {import("./live.js").Live}
 */
export function historyCard(signal) {
  const frame = h("figure", { class: "chart", tabindex: 0, role: "group" });
  frame.ariaLabel = "Logical and stored bytes over time. The arrow keys move through the samples.";
  const legend = h("div", { class: "legend", "aria-live": "polite" });
  const chart = h("div", { class: "stack" }, legend, frame);
  /** @type {Point[]} */
  let all = [];
  let days = Number.POSITIVE_INFINITY;
  /** @type {Plot | undefined} */
  let plot;

  function redraw() {
    ranges.forEach((range, i) => {
      range.ariaPressed = String(RANGES[i][1] === days);
    });
    if (all.length > 0 && frame.clientWidth > 0) {
      const from = all[all.length - 1].time - days * DAY_MS;
      plot = new Plot(
        all.filter((point) => point.time >= from),
        frame.clientWidth,
        legend,
      );
      fill(frame, plot.picture);
    }
  }
  const ranges = RANGES.map(([label, length]) =>
    button(label, () => {
      days = length;
      redraw();
    }),
  );

  frame.addEventListener("pointermove", (event) => plot?.pickNear(event.clientX - frame.getBoundingClientRect().left));
  frame.addEventListener("pointerleave", () => plot?.pick(Number.POSITIVE_INFINITY));
  frame.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -all.length, End: all.length }[event.key];
    if (step) {
      event.preventDefault();
      plot?.pick(plot.picked + step);
    }
  });
  const sizes = new ResizeObserver(redraw);
  sizes.observe(frame);
  signal.addEventListener("abort", () => sizes.disconnect());

  /** @returns {Promise<Api.History>} */
  const load = () => get("history");
  /** @param {Api.History} history */
  const hasData = ({ samples }) => samples.some((sample) => sample.logical_bytes + sample.stored_bytes > 0);
  const nothing = empty("Nothing is stored yet", "Write to a bucket with any S3 client, and its size shows here.");
  const body = live(signal, load, (history) => (hasData(history) ? chart : nothing), {
    shape: hasData,
    update({ samples }) {
      all = samples.map((at) => ({ time: Date.parse(at.time), logical: at.logical_bytes, stored: at.stored_bytes }));
      redraw();
    },
  });
  const switches = h("div", { class: "switches", role: "group", "aria-label": "Range" }, ranges);
  return { element: card("Size over time", switches, body.element), refresh: body.refresh };
}

/** One drawing of the points, with a cursor whose values the legend gives. */
class Plot {
  /**
   * @param {Point[]} points at least one, oldest first
   * @param {number} width
   * @param {HTMLElement} legend
   */
  constructor(points, width, legend) {
    this.points = points;
    this.legend = legend;
    this.right = width - MARGIN.right;
    this.end = points[points.length - 1].time;
    this.span = Math.max(this.end - points[0].time, 1);
    this.levels = levelsUpTo(Math.max(...points.flatMap((point) => [point.logical, point.stored])));
    this.cursor = svg("g");
    this.picked = 0;
    this.picture = svg(
      "svg",
      { width, height: HEIGHT, "aria-hidden": "true" },
      this.levels.map((level) => this.#gridLine(level)),
      this.#timeLabels(),
      SERIES.map((series) => this.#line(series)),
      this.cursor,
    );
    this.pick(points.length - 1);
  }

  /** @param {number} index */
  pick(index) {
    this.picked = Math.max(0, Math.min(index, this.points.length - 1));
    const point = this.points[this.picked];
    const x = this.#x(point.time);
    fill(
      this.cursor,
      svg("line", { class: "cursor", x1: x, x2: x, y1: MARGIN.top, y2: this.#y(0) }),
      SERIES.map((series) => svg("circle", { class: series, cx: x, cy: this.#y(point[series]), r: 4 })),
    );
    fill(
      this.legend,
      h("span", { class: "logical" }, "Logical ", h("strong", {}, bytes(point.logical))),
      h("span", { class: "stored" }, "Stored ", h("strong", {}, bytes(point.stored))),
      h("span", { class: "muted" }, point.time === this.end ? "Now" : moment(point.time)),
      this.points.length < 3 && h("span", { class: "muted" }, "A sample is added every hour."),
    );
  }

  /** @param {number} x */
  pickNear(x) {
    const distances = this.points.map((point) => Math.abs(this.#x(point.time) - x));
    this.pick(distances.indexOf(Math.min(...distances)));
  }

  /** @param {number} time */
  #x(time) {
    return this.right - ((this.end - time) / this.span) * (this.right - MARGIN.left);
  }

  /** @param {number} size */
  #y(size) {
    const floor = HEIGHT - MARGIN.bottom;
    return floor - (size / this.levels[this.levels.length - 1]) * (floor - MARGIN.top);
  }

  /** @param {number} level */
  #gridLine(level) {
    const y = Math.round(this.#y(level)) + 0.5;
    return [
      svg("line", { x1: MARGIN.left, x2: this.right, y1: y, y2: y }),
      svg("text", { x: MARGIN.left - 8, y: y + 4, "text-anchor": "end" }, bytes(level)),
    ];
  }

  #timeLabels() {
    const room = Math.max(1, Math.floor((this.right - MARGIN.left) / PIXELS_PER_TIME_LABEL));
    const gaps = Math.min(room, this.points.length - 1);
    const format = new Intl.DateTimeFormat("en-GB", timeStyle(this.span / Math.max(gaps, 1)));
    return Array.from({ length: gaps + 1 }, (_, i) => {
      const time = this.end - (this.span * i) / Math.max(gaps, 1);
      const anchor = { 0: "end" }[i] ?? (i === gaps ? "start" : "middle");
      return svg("text", { x: this.#x(time), y: HEIGHT - 6, "text-anchor": anchor }, format.format(time));
    });
  }

  /** @param {typeof SERIES[number]} series */
  #line(series) {
    const corners = this.points.map((point) => `${this.#x(point.time)},${this.#y(point[series])}`).join(" ");
    const floor = `${this.right},${this.#y(0)} ${this.#x(this.points[0].time)},${this.#y(0)}`;
    return [
      svg("polygon", { class: series, points: `${corners} ${floor}` }),
      svg("polyline", { class: series, points: corners }),
    ];
  }
}

/**
 * @param {number} most
 * @returns {number[]} round sizes from 0 to at least `most`
 */
function levelsUpTo(most) {
  const least = Math.max(most / 5, 1);
  const unit = 1024 ** magnitude(least);
  const step = unit * ([1, 2, 5, 10, 20, 50, 100, 256, 512].find((round) => round * unit >= least) ?? 1024);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, i) => i * step);
}

/**
 * @param {number} gapMs between labels
 * @returns {Intl.DateTimeFormatOptions} just enough to tell them apart
 */
function timeStyle(gapMs) {
  if (gapMs >= 31 * DAY_MS) {
    return { month: "short", year: "numeric" };
  }
  return gapMs >= DAY_MS
    ? { day: "numeric", month: "short" }
    : { weekday: "short", hour: "2-digit", minute: "2-digit" };
}
