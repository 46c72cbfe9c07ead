// Race the solvers: one clock moves the paths, the directions and the error curves.

import { axisTitles, cloud, describe, rowCount } from "./cloud.js";
import { $, ARROWS, GREY, INK, clear, html, number, sayAnswer, setChildren } from "./dom.js";
import { isLoading, isWritten, setReport, showEditor } from "./editor.js";
import { colourOf, racing, showLineUp, startAt } from "./line_up.js";
import { Plot } from "./plot.js";
import { following } from "./python.js";
import { offer, state } from "./state.js";
import { paintSurface } from "./surface.js";

const PLAY_SECONDS = 7;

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

let shown, step = 0, animation = null, aiming = false, stoppable = false;

const rules = () => ({
  solvers: racing().map(({ name }) => name),
  objective: state.objective,
  start: state.start,
  step_size: state.stepSize,
  max_steps: state.maxSteps,
});

const whoseCode = () => ({
  forUser: racing().some(({ own }) => own),
  code: racing().some(({ name }) => isWritten(name)) ? state.ran.code : "",
});

export const setup = () => [{ cloud: describe(2), view: "race", rules: rules() }, whoseCode()];

export const update = following(() => ["race", { cloud: describe(2), rules: rules() }, whoseCode()], async (asking) => {
  const data = cloud(2), { forUser, code } = whoseCode(), { ran } = state;
  showBusy(true, forUser);
  const answer = await asking();
  showBusy(false, false);
  if (answer.stopped) return answer;
  shown = { cloud: data, ...answer };
  if (code) {
    const failed = answer.runs?.find(({ solver, status }) => isWritten(solver) && status === "error");
    setReport(answer.error ?? failed?.reason ?? "", ran.printed + (answer.printed ?? ""));
  }
  pause();
  $("scrub").max = step = Math.max(0, ...(answer.runs ?? []).map((run) => run.steps));
  return answer;
}, show);

function showBusy(busy, withUsersCode) {
  stoppable = withUsersCode;
  $("race").classList.toggle("busy", busy);
  showStop();
}

function showStop() {
  $("stop-race").hidden = !stoppable;
  $("stop").disabled = !stoppable && !isLoading();
}

function show() {
  showLineUp();
  showEditor();
  showStop();
  sayAnswer($("race-sentence"), shown, shown?.runs?.length ? "" : "Choose a solver above.");
  $("play").disabled = $("scrub").disabled = !shown?.runs?.length;
  if (!shown) return;
  $("race-rows").textContent = rowCount(shown.cloud);
  $("surface").hidden = Boolean(shown.error);
  if (shown.error) return clear("surface-plot", "race-plot", "error-plot", "results", "scrub-value");
  const { objective } = shown.surface;
  $("surface-title").textContent = offer.objectives.find(({ name }) => name === objective).formula;
  $("circle-key").hidden = !shown.surface.length;
  $("step-limit").hidden = !shown.runs.some(({ status }) => status === "max_steps");
  $("best-key").hidden = !shown.best;
  $("theory-key").hidden = !shown.runs.some((run) => run.predicted_error.some(Boolean));
  goTo(step);
}

const lastStep = () => Number($("scrub").max);

function goTo(wanted) {
  $("scrub").value = step = wanted;
  $("scrub-value").value = `${step} of ${lastStep()}`;
  draw();
}

function draw() {
  if (!shown || shown.error) return;
  // Each run with its colour, and the index of the iterate it has reached.
  const runs = shown.runs.filter((run) => state.solvers.includes(run.solver)).map((run) => (
    { ...run, colour: colourOf(run.solver), now: run.step.findLastIndex((at) => at <= step) }
  ));
  const started = runs.filter((run) => run.now >= 0);
  drawSurface(started);
  drawCloud(started);
  drawErrors(started);
  setChildren($("results"), ...runs.map(result));
}

function result(run) {
  const ended = step >= run.steps;
  const figure = (name, value, digits, unit = "") =>
    Number.isFinite(value) && html("span", { class: "figure-of" }, `${name} `, html("b", {}, number(value, digits) + unit));
  return html("li", { colour: run.colour },
    html("p", { class: "entrant" },
      html("b", { class: "key" }, run.solver),
      run.objective ? html("small", {}, ` on ${run.objective}`) : "",
      html("span", { class: "outcome" }, ended ? [run.status, run.verdict].filter(Boolean).join(", ") : "running")),
    html("p", {}, ...[
      figure("step", Math.min(step, run.steps)),
      figure("angle", run.error[run.now], 2, " rad"),
      figure("rate", run.measured_rate, 3),
      figure("in theory", run.predicted_rate, 3),
    ].filter(Boolean)),
    html("p", { class: "reason" }, ended ? run.reason : ""));
}

// Runs often coincide, so an earlier one is drawn wider and shows round a later one.
const tapered = (shape, index, runs) => {
  shape.style.strokeWidth = `${0.14 + 0.16 * (runs.length - 1 - index) / Math.max(runs.length - 1, 2)}rem`;
  return shape;
};

/** Holds the start and the minimum, and follows the paths for a while if they go further. */
function surfaceReach(runs) {
  const largest = (points) => points.flat().reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const least = Math.max(1.15 * largest(state.start), shown.surface.length ? 1.5 * shown.surface.length : 3);
  const paths = runs.filter(({ status }) => status !== "diverged").flatMap((run) => run.path);
  return Math.max(least, Math.min((shown.surface.length ? 2 : 4) * least, 1.1 * largest(paths)));
}

function drawSurface(runs) {
  const plot = surfacePlot, { start } = state, { best, surface } = shown;
  // The scale holds still under a pointer that is choosing the start.
  if (!aiming) plot.bounds = [0, 1].map(() => [-1, 1].map((side) => side * surfaceReach(runs)));
  const unitCircle = Array.from({ length: 73 }, (_, index) => [Math.cos, Math.sin].map((part) => part(index * Math.PI / 36)));
  plot.draw(["w₁", "w₂"], () => [
    best && plot.line([0, 0], best, INK, "dashed"),
    surface.length && plot.curve(unitCircle, INK, "dashed faint"),
    runs.map(({ path, now, colour }, index) => tapered(plot.curve(path.slice(0, now + 1), colour), index, runs)),
    plot.dots([start], INK, 0.4, "hollow"),
    runs.map(({ path, now, colour }) => !path[now].includes(null) && plot.dots([path[now]], colour, 0.42)),
    plot.label(plot.beyond(start, [0, start[1] > 0.8 * plot.visible[1][1] ? -1 : 1], 1.1 * plot.em), "start", INK),
  ]);
  paintSurface($("surface"), plot, surface);
}

function drawCloud(runs) {
  const { points, mean, best } = shown;
  cloudPlot.fit(points);
  cloudPlot.draw(axisTitles(shown.cloud, shown.treatment), () => [
    cloudPlot.dots(points, GREY, 0.34),
    runs.map(({ directions, now, colour }, index) =>
      !directions[now].includes(null) && tapered(cloudPlot.line(mean, directions[now], colour), index, runs)),
    best && cloudPlot.line(mean, best, INK, "dashed"),
  ]);
}

function drawErrors(runs) {
  const onLogScale = (steps, errors) =>
    errors.map((error, index) => [steps[index], error === null ? null : Math.log10(Math.max(error, 1e-16))]);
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

const startNear = (point) => startAt(point.map((value) => Math.round(100 * value) / 100));

surfacePlot.onDrag({
  grabs: (pixel) => surfacePlot.touches(pixel, state.start),
  move(pixel) {
    aiming = true;
    startNear(surfacePlot.coordinates(pixel));
  },
  release() {
    aiming = false;
    draw();
  },
});
surfacePlot.node.addEventListener("keydown", (event) => {
  if (!ARROWS[event.key]) return;
  event.preventDefault();
  startNear(state.start.map((value, axis) => value + 0.25 * ARROWS[event.key][axis]));
});
$("play").addEventListener("click", () => animation === null ? play() : pause());
$("scrub").addEventListener("input", () => {
  pause();
  goTo($("scrub").valueAsNumber);
});
