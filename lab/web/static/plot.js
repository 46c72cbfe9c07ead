// An SVG plot: maps coordinates to pixels, draws the axes, and makes shapes.

import { fill, number, setChildren } from "./dom.js";

const FAR = 1e4; // pixels: beyond any edge
const CROWD = 150;
const TAP_PIXELS = 10;

const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);

function roundTicks([low, high], count) {
  const rough = (high - low) / Math.max(count, 6), decade = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((factor) => factor * decade >= rough) * decade;
  const first = Math.ceil(low / step);
  const length = Math.min(Math.floor(high / step) - first + 1, 50);
  return Array.from({ length }, (_, index) => (first + index) * step);
}

export class Plot {
  /** `equal` gives both axes one scale, without which right angles would not look right. */
  constructor(node, redraw, { equal = true, ticks = [], formats = [] } = {}) {
    Object.assign(this, { node, equal, ticks, formats, bounds: [[-1, 1], [-1, 1]] });
    new ResizeObserver(() => node.clientWidth && redraw()).observe(node.parentNode);
  }

  /** Zooms to hold these points, with a margin as a share of their extent. */
  fit(points, margin = 0.1) {
    if (!points.length) return;
    const ends = [0, 1].map((axis) => points.reduce(
      ([low, high], point) => [Math.min(low, point[axis]), Math.max(high, point[axis])],
      [Infinity, -Infinity],
    ));
    const extent = Math.max(...ends.map(([low, high]) => high - low));
    this.bounds = ends.map(([low, high]) => {
      const room = margin * (high - low || extent || 10 * Math.abs(high) || 10);
      return [low - room, high + room];
    });
  }

  /** Moves the axes, at the same zoom, until this point is at this pixel. */
  slide(point, pixel) {
    const there = this.coordinates(pixel);
    this.bounds = this.bounds.map((ends, axis) => ends.map((end) => end + point[axis] - there[axis]));
  }

  /** Draws the axes and then the shapes, which are made once the scale is known. */
  draw(titles, shapes) {
    this.em = rem();
    this.layOut(3.6 * this.em);
    const longest = Math.max(...this.tickMarks(1).map(([, text]) => text.length));
    if (longest > 4) this.layOut((1.8 + 0.5 * longest) * this.em);
    const { x, y, width, height } = this.box;
    const clipped = { ...this.box, viewBox: `${x} ${y} ${width} ${height}` };
    setChildren(this.node,
      ...this.axes(titles),
      svg("svg", clipped, ...shapes().flat(Infinity).filter(Boolean)),
      svg("rect", { ...this.box, class: "border" }),
    );
  }

  layOut(left) {
    const { clientWidth, clientHeight } = this.node.parentNode;
    const sizes = [clientWidth - left - 0.9 * this.em, clientHeight - 3 * this.em]
      .map((size) => Math.max(size, 1));
    this.box = { x: left, y: 0.5 * this.em, width: sizes[0], height: sizes[1] };
    this.centre = this.bounds.map(([low, high]) => (low + high) / 2);
    this.zoom = this.bounds.map(([low, high], axis) => sizes[axis] / (high - low));
    if (this.equal) this.zoom.fill(Math.min(...this.zoom));
    this.visible = this.centre.map((middle, axis) =>
      [-0.5, 0.5].map((side) => middle + side * sizes[axis] / this.zoom[axis]));
  }

  tickMarks(axis) {
    const count = (axis ? this.box.height : this.box.width) / ((this.equal || !axis ? 3.2 : 2.4) * this.em);
    const format = this.formats[axis] ?? ((value) => number(value, 12));
    const values = (this.ticks[axis] ?? roundTicks)(this.visible[axis], count);
    return values.map((value) => [value, format(value)]);
  }

  axes([across, up]) {
    const { x, y, width, height } = this.box, { em } = this;
    const text = (content, attributes) => svg("text", attributes, content);
    const xs = this.tickMarks(0).map(([value, label]) => [this.pixel([value, 0])[0], label]);
    const ys = this.tickMarks(1).map(([value, label]) => [this.pixel([0, value])[1], label]);
    const grid = [...xs.map(([at]) => `M${at} ${y}v${height}`), ...ys.map(([at]) => `M${x} ${at}h${width}`)];
    const stride = Math.ceil(xs.reduce((sum, [, label]) => sum + label.length + 2, 0) * em / 2 / width);
    return [
      svg("path", { class: "grid", d: grid.join("") }),
      ...xs.filter((_, index) => index % stride === 0)
        .map(([at, label]) => text(label, { x: at, y: y + height + 0.75 * em })),
      ...ys.map(([at, label]) => text(label, { class: "end", x: x - 0.35 * em, y: at })),
      text(across, { class: "title", x: x + width / 2, y: y + height + 1.85 * em }),
      text(up, { class: "title", transform: `translate(${0.6 * em} ${y + height / 2}) rotate(-90)` }),
    ];
  }

  pixel([a, b]) {
    const { x, y, width, height } = this.box;
    const near = (value) => Math.round(10 * Math.max(-1e6, Math.min(1e6, value))) / 10;
    return [
      near(x + width / 2 + (a - this.centre[0]) * this.zoom[0]),
      near(y + height / 2 - (b - this.centre[1]) * this.zoom[1]),
    ];
  }

  /** The coordinates at a pixel, kept within the axes. */
  coordinates([left, top]) {
    const { x, y, width, height } = this.box;
    const shares = [(left - x) / width, 1 - (top - y) / height];
    return this.visible.map(([low, high], axis) => low + (high - low) * Math.max(0, Math.min(1, shares[axis])));
  }

  holds([left, top]) {
    const { x, y, width, height } = this.box;
    return left >= x && left <= x + width && top >= y && top <= y + height;
  }

  pointer(event) {
    const { left, top } = this.node.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  /** Whether a finger at this pixel is on this point. */
  touches([left, top], point) {
    const [x, y] = this.pixel(point);
    return Math.hypot(x - left, y - top) <= 2 * this.em;
  }

  /**
   * Follows a mouse, pen or finger. `press` sees where it lands, and `move` where it goes.
   * A finger drags only what it `grabs`. Elsewhere a tap is a press, and a swipe scrolls the page.
   */
  onDrag({ grabs, move, press = move, release = () => {} }) {
    let held = null, tap = null;
    const listen = (type, listener) => this.node.addEventListener(type, listener, { passive: false });
    this.node.classList.add("draggable");
    listen("pointerdown", (event) => {
      const pixel = this.pointer(event);
      tap = null;
      if (event.button || !event.isPrimary || !this.box || !this.holds(pixel)) return;
      if (event.pointerType === "touch" && !grabs(pixel)) return void (tap = pixel);
      held = event.pointerId;
      this.node.setPointerCapture(held);
      press(pixel, event);
    });
    listen("touchstart", (event) => held !== null && event.cancelable && event.preventDefault());
    listen("pointermove", (event) => event.pointerId === held && move(this.pointer(event), event));
    listen("pointerup", (event) => {
      if (!tap || Math.hypot(...this.pointer(event).map((value, axis) => value - tap[axis])) > TAP_PIXELS) return;
      press(tap, event);
      release();
    });
    listen("lostpointercapture", (event) => {
      if (event.pointerId !== held) return;
      held = null;
      release();
    });
  }

  /** A line through the points, broken wherever one is missing. */
  curve(points, colour, style = "") {
    const known = (point) => point && !point.includes(null);
    const moves = points.map((point, index) =>
      known(point) ? (known(points[index - 1]) ? "L" : "M") + this.pixel(point) : "");
    return svg("path", { d: moves.join(""), class: style, colour });
  }

  segments(starts, ends, colour) {
    const style = starts.length > 100 ? "thin faint" : "thin";
    return this.curve(starts.flatMap((start, index) => [start, ends[index], null]), colour, style);
  }

  /** The point that lies so many pixels from another, in a unit direction. */
  beyond(point, direction, pixels) {
    return point.map((value, axis) => value + direction[axis] * pixels / this.zoom[axis]);
  }

  line(through, direction, colour, style) {
    return this.curve([-FAR, FAR].map((pixels) => this.beyond(through, direction, pixels)), colour, style);
  }

  /** Dots shrink as they grow many. `size` is the radius of a few, in text heights. */
  dots(points, colour, size, style = "") {
    const shrink = Math.max(0.3, Math.min(1, (30 / points.length) ** 0.25)), r = size * this.em * shrink;
    // Strokes of no length look the same as circles, and a crowd of them is drawn far faster.
    if (points.length > CROWD) {
      const d = points.map((point) => `M${this.pixel(point)}h0`).join("");
      return svg("path", { d, class: style, colour, style: `stroke-width: ${2 * r - shrink ** 2}px` });
    }
    const circles = points.map((point) => this.pixel(point)).map(([cx, cy]) => svg("circle", { cx, cy, r }));
    return svg("g", { class: style, colour, "stroke-width": shrink ** 2 }, ...circles);
  }

  label(point, text, colour) {
    const [left, top] = this.pixel(point), { box, em } = this;
    const x = Math.max(box.x + 1.3 * em, Math.min(left, box.x + box.width - 1.3 * em));
    const y = Math.max(box.y + 0.7 * em, Math.min(top, box.y + box.height - 0.7 * em));
    return svg("text", { class: "label", x, y, colour }, text);
  }
}
