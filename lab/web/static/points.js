// The 2D view: edit the points, and watch their PCA follow.

import {
  $, ARROWS, BLUE, GREEN, GREY, INK, PURPLE, VERMILION, clear, componentShares, fixed, html,
  number, percent, say, shorten, showLegend, showShares, showTable,
} from "./dom.js";
import { Plot } from "./plot.js";
import { ask, newestOnly } from "./server.js";
import { describe, remember, setPoints, state } from "./state.js";

const SCORE_ROWS = 200;
const LINE_COLOURS = { vertical: GREEN, perpendicular: BLUE, horizontal: PURPLE };

const plot = new Plot($("points-plot"), draw);
const entered = () => state.clouds[2].points;
let shown, framed, selected = null, grip = null;

export const setup = () => ({ cloud: describe(2), view: $("regression").checked ? "regression" : "points" });

export const update = newestOnly(async () => {
  const cloud = describe(2), { framing } = state;
  const answer = await ask("points", cloud);
  shown = { ...(answer.error && withoutAnalysis(cloud)), ...answer, cloud, framing };
  const frame = `${framing} ${cloud.scale && !answer.error}`;
  if (frame !== framed) fit();
  if (frame !== framed || selected >= entered().length) selected = null;
  framed = frame;
  showNumbers();
  draw();
});

// Points that have no PCA are still drawn, so that they can be put right.
function withoutAnalysis({ points, names, y_factor }) {
  const stretched = points.map(([x, y]) => [x, y * y_factor]);
  return { points: stretched, titles: names, origin: [0, 0], per_unit: [1, 1 / y_factor] };
}

function fit() {
  plot.fit([...shown.points, ...(shown.ellipse ?? [])], 0.08);
}

function draw() {
  if (!shown) return;
  const { points, error, mean, ellipse, axes } = shown;
  const lines = (shown.lines ?? []).filter((line) => $("regression").checked || line.residuals === "perpendicular");
  const arms = () => !error && [
    plot.curve([mean, axes[0].tip], BLUE, "thick"),
    plot.curve([mean, axes[1].tip], VERMILION, "thick"),
    plot.dots([mean], INK, 0.32, "hollow"),
  ];
  const crowded = points.length > 100; // then the axes go on top, or the points would bury them
  plot.draw(shown.titles, () => [
    !error && [
      plot.curve(ellipse, BLUE, "area"),
      plot.line(mean, axes[1].direction, VERMILION, "dashed faint"),
      lines.map(({ direction, feet, residuals }) => [
        plot.line(mean, direction, LINE_COLOURS[residuals], "thin"),
        plot.segments(points, feet, residuals === "perpendicular" ? GREY : LINE_COLOURS[residuals]),
        residuals === "perpendicular" && plot.dots(feet, BLUE, 0.26),
      ]),
    ],
    !crowded && arms(),
    plot.dots(points, INK, 0.44, "points"),
    crowded && arms(),
    points[selected] && plot.dots([points[selected]], BLUE, 0.8, "ring"),
    !error && axes.map(({ tip, direction }, index) =>
      plot.label(plot.beyond(tip, direction, 1.7 * plot.em), `PC${index + 1}`, [BLUE, VERMILION][index])),
  ]);
  showLegend($("points-legend"), [
    ...lines.map(({ name, slope, residuals }) =>
      [`${shorten(name, 34)}: ${slope === null ? "vertical" : `slope ${number(slope)}`}`, LINE_COLOURS[residuals]]),
    ...(lines.length === 1 ? [["PC2", VERMILION], ["perpendiculars", GREY], ["2σ ellipse", "#b4d5e8"], ["mean", INK, "mean"]] : []),
  ]);
  $("delete").disabled = selected === null;
}

// S_xx is written with a subscript.
const subscripted = (text) => text.split(/_([a-z]+)/).map((part, index) => index % 2 ? html("sub", {}, part) : part);

function stepRow({ title, formula, values, percentages }) {
  const value = ([name, amount]) =>
    html("span", {}, ...subscripted(name), " ", html("b", {}, percentages ? percent(amount) : number(amount)));
  return html("tr", {},
    html("th", {}, title, html("small", {}, ...subscripted(formula))),
    html("td", {}, ...Object.entries(values).map(value)));
}

function showNumbers() {
  const { error, caution, verdict, cloud } = shown;
  say($("points-sentence"), error || caution || verdict, Boolean(error || caution));
  $("matrix").textContent = shown.matrix ?? "";
  if (error) clear("points-shares", "steps");
  else {
    showShares($("points-shares"), componentShares(shown.shares));
    $("steps").replaceChildren(html("tbody", {}, ...shown.steps.map(stepRow)));
  }

  // A long table shows the stretch of rows that holds the selected point.
  const first = SCORE_ROWS * Math.floor(selected / SCORE_ROWS), total = cloud.points.length;
  const rows = cloud.points.slice(first, first + SCORE_ROWS).map(([x, y], index) => [
    first + index + 1,
    ...[x, y * cloud.y_factor].map(coordinate),
    ...(shown.scores?.[first + index] ?? [null, null]).map(score),
  ]);
  showTable($("scores"), ["", ...cloud.names, "PC1", "PC2"], rows);
  $("score-count").textContent = total > SCORE_ROWS
    ? `${first + 1}–${first + rows.length} of ${total}` : `${total} point${total === 1 ? "" : "s"}`;
  const row = selected !== null && $("scores").tBodies[0].rows[selected - first];
  if (row) {
    row.className = "selected";
    const pane = $("scores").parentNode;
    pane.scrollTop = row.offsetTop - pane.clientHeight / 2;
  }
}

// Far from the origin, it takes more digits to tell the points apart.
const coordinate = (value) =>
  number(value, 4 + Math.max(0, Math.min(11, Math.floor(Math.log10(Math.abs(value) / shown.spread)) || 0)));

// Scores share their decimals, which follow the size of the cloud.
function score(value) {
  if (value === null) return number(value);
  const decimals = 3 - Math.floor(Math.log10(shown.spread));
  if (decimals > 6 || decimals < -3) return number(value, 3);
  return fixed(value, Math.max(decimals, 0));
}

/** The point under a pixel, in the units it was entered in, with no more digits than a pixel has. */
function enteredAt(pixel, { origin, per_unit }) {
  return plot.coordinates(pixel).map((value, axis) => {
    const decade = Math.floor(Math.log10(per_unit[axis] / plot.zoom[axis]));
    return Number(`${Math.round((origin[axis] + value * per_unit[axis]) / 10 ** decade)}e${decade}`);
  });
}

// From what was entered, as the picture may not yet show a point that was just added or deleted.
const pixelOf = (point) => plot.pixel(point.map((value, axis) => (value - shown.origin[axis]) / shown.per_unit[axis]));
const showsOtherData = () => shown?.framing !== state.framing;

function pointNear([left, top], event) {
  const distances = entered().map(pixelOf).map(([x, y]) => Math.hypot(x - left, y - top));
  const least = Math.min(...distances);
  return least <= (event.pointerType === "touch" ? 2 : 1) * plot.em ? distances.indexOf(least) : null;
}

function select(index) {
  selected = index;
  showNumbers();
  draw();
}

function add(pixel) {
  remember();
  selected = entered().length;
  setPoints([...entered(), enteredAt(pixel, shown)]);
}

// Each new point lands a little further round, so that none hides another.
function addNearCentre() {
  if (showsOtherData()) return;
  const turn = 2.4 * entered().length, away = [Math.cos(turn), Math.sin(turn)];
  add(plot.pixel(plot.beyond(plot.centre, away, 4 * plot.em)));
}

function remove() {
  if (selected === null) return;
  remember();
  const kept = entered().filter((_, index) => index !== selected);
  selected = kept.length ? Math.min(selected, kept.length - 1) : null;
  setPoints(kept);
}

function press(pixel, event) {
  grip = null;
  if (showsOtherData()) return;
  const near = pointNear(pixel, event);
  // Standardised units shift as the point moves, so a drag keeps those it began with.
  grip = { units: shown, pixel, from: near === null ? pixel : pixelOf(entered()[near]), remembered: near === null };
  if (near === null) add(pixel);
  else select(near);
}

function drag(pixel) {
  if (grip?.units.framing !== state.framing) return; // an undo, or other data, ends a drag
  const shift = pixel.map((value, axis) => value - grip.pixel[axis]);
  if (!entered()[selected] || (!grip.remembered && Math.hypot(...shift) < 3)) return;
  if (!grip.remembered) remember();
  grip.remembered = true;
  setPoints(entered().with(selected, enteredAt(grip.from.map((value, axis) => value + shift[axis]), grip.units)));
}

function nudge(arrow, event) {
  if (selected === null) return select(entered().length ? 0 : null);
  if (!event.repeat) remember();
  const step = (axis) => (event.shiftKey ? 10 : 1) * 10 ** Math.round(Math.log10(6 * shown.per_unit[axis] / plot.zoom[axis]));
  const moved = entered()[selected].map((value, axis) => Number((value + arrow[axis] * step(axis)).toPrecision(15)));
  setPoints(entered().with(selected, moved));
}

function cycle(by) {
  const count = entered().length;
  if (count) select(selected === null ? 0 : (selected + by + count) % count);
}

const KEYS = { n: () => cycle(1), p: () => cycle(-1), a: addNearCentre, delete: remove, backspace: remove };

plot.onDrag(drag, press);
plot.node.addEventListener("pointermove", (event) => {
  if (shown) plot.node.classList.toggle("grab", pointNear(plot.pointer(event), event) !== null);
});
plot.node.addEventListener("keydown", (event) => {
  const action = ARROWS[event.key] ? () => nudge(ARROWS[event.key], event) : KEYS[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});
$("scores").addEventListener("click", ({ target }) => {
  const row = target.closest("tbody tr");
  if (row) select(row.cells[0].textContent - 1);
});
$("add").addEventListener("click", addNearCentre);
$("delete").addEventListener("click", remove);
$("regression").addEventListener("change", draw);
$("fit").addEventListener("click", () => {
  fit();
  draw();
});
