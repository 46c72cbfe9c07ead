// Race the solvers: one clock moves the paths, the directions and the error curves.

import { $, ARROWS, GREY, INK, clear, html, number, say, showTable } from "./dom.js";
import { Plot } from "./plot.js";
import { ask, newestOnly } from "./server.js";
import { describe } from "./state.js";

const PLAY_SECONDS = 7;
const SURFACE_REACH = { least: 3, most: 12 };

const raised = (exponent) => [...String(exponent)].map((sign) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[sign] ?? "⁻").join("");
const surfacePlot = new Plot($("surface-plot"), draw);
const cloudPlot = new Plot($("race-plot"), draw);
const errorPlot = new Plot($("error-plot"), draw, {
  equal: false,
  formats: [
    (step) => Number.isInteger(step) ? String(step) : "",
    (exponent) => exponent ? `10${raised(exponent)}` : "1",
  ],
});

const colours = {};
// The first start is off the diagonals, which are eigenvectors of every standardised cloud.
let shown, start = [-1, 2], step = 0, animation = null, aiming = false;

export function offer(solvers) {
  $("solvers").replaceChildren(...solvers.map(({ name, summary, colour, chosen }) => {
    colours[name] = colour;
    const chip = html("button", { "aria-pressed": chosen, title: summary, colour }, name);
    chip.addEventListener("click", () => {
      chip.setAttribute("aria-pressed", chip.getAttribute("aria-pressed") !== "true");
      makeRoom();
      update();
    });
    return chip;
  }));
  makeRoom();
}

// Done at the click: left until the answer comes, it would move the surface under a pointer.
function makeRoom() {
  $("race").style.setProperty("--runs", chosenSolvers().length);
  draw();
}

const stepSize = () => $("automatic").checked ? null : Number((10 ** $("step-size").valueAsNumber).toPrecision(2));

const chosenSolvers = () => [...$("solvers").querySelectorAll("[aria-pressed=true]")].map((chip) => chip.textContent);

const rules = () => ({
  solvers: chosenSolvers(),
  start,
  step_size: stepSize(),
  max_steps: Number($("max-steps").value),
});

export const setup = () => ({ cloud: describe(2), view: "race", rules: rules() });

export const update = newestOnly(async () => {
  $("step-size-value").value = $("automatic").checked ? "auto" : number(stepSize());
  $("race").classList.add("busy");
  shown = await ask("race", { cloud: describe(2), rules: rules() });
  $("race").classList.remove("busy");
  pause();
  const { error, caution, runs } = shown;
  say($("race-sentence"), error || caution || (runs.length ? "" : "Choose a solver above."), true);
  $("play").disabled = $("scrub").disabled = !runs?.length;
  if (error) return clear("surface-plot", "race-plot", "error-plot", "results", "scrub-value");
  $("scrub").max = Math.max(0, ...runs.map((run) => run.steps));
  goTo(lastStep());
});

const lastStep = () => Number($("scrub").max);

function goTo(wanted) {
  $("scrub").value = step = wanted;
  $("scrub-value").value = `${step} of ${lastStep()}`;
  draw();
}

function draw() {
  if (!shown || shown.error) return;
  // Each run with its colour, and the index of the iterate it has reached.
  const runs = shown.runs.map((run) => (
    { ...run, colour: colours[run.solver], now: run.step.findLastIndex((at) => at <= step) }
  ));
  const started = runs.filter((run) => run.now >= 0);
  drawSurface(started);
  drawCloud(started);
  drawErrors(started);
  showTable($("results"), ["Solver", "Step", "Angle (rad)", "Rate", "In theory", "Status", "Why it stopped"], runs.map((run) => [
    html("span", { class: "key", colour: run.colour }, run.solver),
    Math.min(step, run.steps),
    number(run.error[run.now] ?? null, 2),
    number(run.measured_rate, 3),
    number(run.predicted_rate, 3),
    ...(step < run.steps ? ["running", ""] : [run.outcome, run.reason]),
  ]));
}

// Runs often coincide, so an earlier one is drawn wider and shows round a later one.
const tapered = (shape, index, runs) => {
  shape.style.strokeWidth = `${0.14 + 0.16 * (runs.length - 1 - index) / Math.max(runs.length - 1, 2)}rem`;
  return shape;
};

function drawSurface(runs) {
  const plot = surfacePlot;
  // The scale holds still under a pointer that is choosing the start.
  if (!aiming) {
    const farthest = [start, ...runs.flatMap((run) => run.path)].flat()
      .reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    const reach = Math.max(SURFACE_REACH.least, Math.min(SURFACE_REACH.most, 1.1 * farthest));
    plot.bounds = [[-reach, reach], [-reach, reach]];
  }
  plot.draw(["w₁", "w₂"], () => [
    shown.surface.map(({ edges, height }) => plot.curve(
      [[0, 0], ...edges.map((edge) => plot.beyond([0, 0], edge, 3000))],
      `color-mix(in oklab, #66778c ${100 * height}%, #fff)`, "wedge",
    )),
    plot.line([0, 0], shown.best, INK, "dashed"),
    runs.map(({ path, now, colour }, index) => tapered(plot.curve(path.slice(0, now + 1), colour), index, runs)),
    plot.dots([start], INK, 0.4, "hollow"),
    runs.map(({ path, now, colour }) => !path[now].includes(null) && plot.dots([path[now]], colour, 0.42)),
    plot.label(plot.beyond(start, [0, start[1] > 0.8 * plot.visible[1][1] ? -1 : 1], 1.1 * plot.em), "start", INK),
  ]);
}

function drawCloud(runs) {
  const { points, mean, best, titles } = shown;
  cloudPlot.fit(points);
  cloudPlot.draw(titles, () => [
    cloudPlot.dots(points, GREY, 0.34),
    runs.map(({ directions, now, colour }, index) =>
      !directions[now].includes(null) && tapered(cloudPlot.line(mean, directions[now], colour), index, runs)),
    cloudPlot.line(mean, best, INK, "dashed"),
  ]);
}

function drawErrors(runs) {
  const onLogScale = (steps, errors) =>
    steps.map((at, index) => [at, errors[index] === null ? null : Math.log10(Math.max(errors[index], 1e-16))]);
  const curves = runs.map((run) => onLogScale(run.step, run.error));
  const lowest = curves.flat().reduce((least, [, exponent]) => Math.min(least, exponent), -8);
  const last = Math.max(lastStep(), 1);
  errorPlot.bounds = [[-0.02 * last, 1.03 * last], [lowest - 0.6, 0.8]];
  errorPlot.draw(["step", "radians"], () => [
    errorPlot.line([step, 0], [0, 1], GREY, "thin faint"),
    runs.map((run) => errorPlot.curve(onLogScale(run.step, run.predicted_error), run.colour, "band")),
    runs.map(({ now, colour }, index) => tapered(errorPlot.curve(curves[index].slice(0, now + 1), colour), index, runs)),
    runs.map(({ now, colour }, index) => curves[index][now][1] !== null && errorPlot.dots([curves[index][now]], colour, 0.36)),
  ]);
}

function pause() {
  cancelAnimationFrame(animation);
  animation = null;
  $("play").textContent = "Play";
}

// The clock speeds up as it goes: the first steps are the ones worth watching.
function play() {
  const span = Math.log(lastStep() + 2), duration = 1000 * Math.min(PLAY_SECONDS, 0.6 * lastStep() + 0.1);
  const began = performance.now() - (step < lastStep() ? duration * Math.log(step + 1) / span : 0);
  const tick = () => {
    const reached = Math.floor(Math.exp(span * (performance.now() - began) / duration) - 1 + 1e-9);
    if (reached !== step) goTo(Math.min(reached, lastStep()));
    if (step < lastStep()) animation = requestAnimationFrame(tick);
    else pause();
  };
  $("play").textContent = "Pause";
  tick();
}

function startAt(point) {
  const rounded = point.map((value) => Math.round(100 * value) / 100);
  if (rounded.some(Boolean)) start = rounded; // the origin is no direction
  update();
}

surfacePlot.onDrag((pixel) => {
  aiming = true;
  startAt(surfacePlot.coordinates(pixel));
});
surfacePlot.node.addEventListener("lostpointercapture", () => {
  aiming = false;
  draw();
});
surfacePlot.node.addEventListener("keydown", (event) => {
  if (!ARROWS[event.key]) return;
  event.preventDefault();
  startAt(start.map((value, axis) => value + 0.25 * ARROWS[event.key][axis]));
});
$("play").addEventListener("click", () => animation === null ? play() : pause());
$("scrub").addEventListener("input", () => {
  pause();
  goTo($("scrub").valueAsNumber);
});
$("step-size").addEventListener("input", () => {
  $("automatic").checked = false;
  update();
});
$("automatic").addEventListener("change", update);
$("max-steps").addEventListener("change", update);
