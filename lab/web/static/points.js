// The 2D view: edit the points, and watch their PCA follow.

import { onScoreChosen, showCalculation, showScores } from "./calculation.js";
import { axisTitles, cloud, describe, labels, setPoint } from "./cloud.js";
import { $, ARROWS, BLUE, GREEN, GREY, INK, PURPLE, VERMILION, number, showLegend } from "./dom.js";
import { Plot } from "./plot.js";
import { following } from "./python.js";
import { change, remember, state } from "./state.js";

const LINE_COLOURS = { vertical: GREEN, perpendicular: BLUE, horizontal: PURPLE };

const plot = new Plot($("points-plot"), draw);
const entered = () => cloud(2).points;
let shown, drawn = [], framed, selected = null, grip = null;
let pin = null; // the pixel at which the user has just put the selected point

export const setup = () => [{ cloud: describe(2), view: state.regression ? "regression" : "points" }];

// `framing` is part of the request so that other data with the same numbers is drawn afresh.
export const update = following(() => ["points", describe(2), { framing: state.framing }], async (asking) => {
  const plain = withoutAnalysis(), pinned = pin;
  pin = null;
  const answer = await asking();
  take({ ...plain, ...answer });
  // Standardised units shift with every edit, so the axes slide to keep the point where it was put.
  if (pinned && state.scale && shown.points[selected]) plot.slide(shown.points[selected], pinned);
  return answer;
}, show);

// Points are drawn before Python has started, and when they have no PCA, so that they can be put right.
function withoutAnalysis() {
  const data = cloud(2);
  const points = data.points.map(([x, y]) => [x, y * data.units]);
  return { cloud: data, framing: state.framing, points, origin: [0, 0], per_unit: [1, 1 / data.units] };
}

function take(picture) {
  shown = picture;
  const frame = `${shown.framing} ${shown.treatment || ""} ${Boolean(shown.waiting)}`;
  if (frame !== framed) fit();
  if (frame !== framed || selected >= entered().length) selected = null;
  framed = frame;
}

function show() {
  if (!shown || shown.waiting) take({ ...withoutAnalysis(), waiting: true });
  $("regression").checked = state.regression;
  const wanted = [shown, selected, state.regression];
  if (wanted.every((part, index) => part === drawn[index])) return; // a drag draws once for each answer
  drawn = wanted;
  draw(); // first, since it measures the page, which is free until something has changed
  showCalculation(shown);
  showScores(shown, selected);
}

function fit() {
  plot.fit([...shown.points, ...(shown.ellipse ?? [])], 0.08);
}

function draw() {
  if (!shown) return;
  const { points, mean, ellipse, axes } = shown;
  const lines = (shown.lines ?? []).filter((line) => state.regression || line.residuals === "perpendicular");
  const arms = () => axes && [
    plot.curve([mean, axes[0].tip], BLUE, "thick"),
    plot.curve([mean, axes[1].tip], VERMILION, "thick"),
    plot.dots([mean], INK, 0.32, "hollow"),
  ];
  const crowded = points.length > 100; // then the axes go on top, or the points would bury them
  plot.draw(axisTitles(shown.cloud, shown.treatment), () => [
    axes && [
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
    axes?.map(({ tip, direction }, index) =>
      plot.label(plot.beyond(tip, direction, 1.7 * plot.em), `PC${index + 1}`, [BLUE, VERMILION][index])),
  ]);
  const [x, y] = labels(shown.cloud, 16);
  const names = { vertical: `${y} on ${x}`, perpendicular: "PC1", horizontal: `${x} on ${y}` };
  showLegend($("points-legend"), [
    ...lines.map(({ slope, residuals }) =>
      [`${names[residuals]}: ${slope === null ? "vertical" : `slope ${number(slope)}`}`, LINE_COLOURS[residuals]]),
    ...(lines.length === 1 ? [["PC2", VERMILION], ["perpendiculars", GREY], ["2σ ellipse", "#b4d5e8"], ["mean", INK, "mean"]] : []),
  ]);
  $("delete").disabled = selected === null;
}

/** The point at these plotted coordinates, in the units it was entered in, with no more digits than a pixel has. */
function asEntered(coordinates, { origin, per_unit }) {
  return coordinates.map((value, axis) => {
    const decade = Math.floor(Math.log10(per_unit[axis] / plot.zoom[axis]));
    return Number(`${Math.round((origin[axis] + value * per_unit[axis]) / 10 ** decade)}e${decade}`);
  });
}

// From what was entered, as the picture may not yet show a point that was just added or deleted.
const plotted = (point) => point.map((value, axis) => (value - shown.origin[axis]) / shown.per_unit[axis]);
const showsOtherData = () => shown?.framing !== state.framing;

function pointNear([left, top], reach) {
  const distances = entered().map((point) => plot.pixel(plotted(point))).map(([x, y]) => Math.hypot(x - left, y - top));
  const least = Math.min(...distances);
  return least <= reach * plot.em ? distances.indexOf(least) : null;
}

function select(index) {
  selected = index;
  show();
}

function add(pixel) {
  remember();
  selected = entered().length;
  pin = pixel;
  setPoint(selected, asEntered(plot.coordinates(pixel), shown));
}

// Each new point lands a little further round, so that none hides another.
function addNearCentre() {
  if (showsOtherData()) return;
  const turn = 2.4 * entered().length, away = [Math.cos(turn), Math.sin(turn)];
  add(plot.pixel(plot.beyond(plot.centre, away, 4 * plot.em)));
}

function remove() {
  if (selected === null || showsOtherData()) return;
  remember();
  const gone = selected, left = entered().length - 1;
  selected = left ? Math.min(selected, left - 1) : null;
  setPoint(gone, null);
}

function press(pixel, event) {
  grip = null;
  if (showsOtherData()) return;
  const near = pointNear(pixel, event.pointerType === "touch" ? 2 : 1);
  const from = near === null ? plot.coordinates(pixel) : plotted(entered()[near]);
  // A drag keeps the units that it began with, or the point would chase the sliding axes.
  grip = { units: shown, pixel, from, fromPixel: plot.pixel(from), remembered: near === null };
  if (near === null) add(pixel);
  else select(near);
}

function drag(pixel) {
  if (grip?.units.framing !== state.framing) return; // an undo, or other data, ends a drag
  const pulled = pixel.map((value, axis) => value - grip.pixel[axis]);
  if (!entered()[selected] || (!grip.remembered && Math.hypot(...pulled) < 3)) return;
  if (!grip.remembered) remember();
  grip.remembered = true;
  pin = plot.pixel(plot.coordinates(grip.fromPixel.map((value, axis) => value + pulled[axis])));
  const moved = [pin[0] - grip.fromPixel[0], grip.fromPixel[1] - pin[1]];
  setPoint(selected, asEntered(plot.beyond(grip.from, moved, 1), grip.units));
}

function nudge(arrow, event) {
  if (selected === null) return select(entered().length ? 0 : null);
  if (showsOtherData()) return;
  if (!event.repeat) remember();
  const step = (axis) => (event.shiftKey ? 10 : 1) * 10 ** Math.round(Math.log10(6 * shown.per_unit[axis] / plot.zoom[axis]));
  setPoint(selected, entered()[selected].map((value, axis) => Number((value + arrow[axis] * step(axis)).toPrecision(15))));
}

function cycle(by) {
  const count = entered().length;
  if (count) select(selected === null ? 0 : (selected + by + count) % count);
}

const KEYS = { n: () => cycle(1), p: () => cycle(-1), a: addNearCentre, delete: remove, backspace: remove };

plot.onDrag({ grabs: (pixel) => pointNear(pixel, 2) !== null, press, move: drag });
plot.node.addEventListener("pointermove", (event) => {
  if (shown && !event.buttons) plot.node.classList.toggle("grab", pointNear(plot.pointer(event), 1) !== null);
});
// The keys work from the buttons and the scores too, since those also choose a point.
$("points").addEventListener("keydown", (event) => {
  const onPlot = event.target === plot.node;
  const action = ARROWS[event.key] ? onPlot && (() => nudge(ARROWS[event.key], event)) : KEYS[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});
onScoreChosen(select);
$("add").addEventListener("click", () => {
  addNearCentre();
  plot.node.focus({ preventScroll: true });
});
$("delete").addEventListener("click", remove);
$("regression").addEventListener("change", () => change({ regression: $("regression").checked }));
$("fit").addEventListener("click", () => {
  fit();
  draw();
});
