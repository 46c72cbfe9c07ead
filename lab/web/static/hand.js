// Find it by hand: turn a direction, and watch variance and error trade off.

import { axisTitles, cloud, describe, rowCount } from "./cloud.js";
import { $, BLUE, GREY, INK, VERMILION, clear, number, sayAnswer, showLegend, showShares } from "./dom.js";
import { Plot } from "./plot.js";
import { ask, following } from "./python.js";
import { change, state } from "./state.js";

const cloudPlot = new Plot($("hand-plot"), draw);
const sweepPlot = new Plot($("sweep-plot"), draw, {
  equal: false,
  ticks: [() => [0, 30, 60, 90, 120, 150, 180]],
  formats: [(degrees) => `${degrees}°`],
});
let shown;

const request = () => ["direction", { cloud: describe(2), angle_deg: state.angle }];

export const setup = () => [{ cloud: describe(2), view: "hand" }];

export const update = following(request, async (answer) => shown = { cloud: cloud(2), ...await answer() }, show);

function show() {
  $("angle").value = state.angle;
  $("reveal").disabled = !shown || Boolean(shown.error);
  sayAnswer($("hand-sentence"), shown, shown?.sentence);
  if (!shown) return;
  $("hand-rows").textContent = rowCount(shown.cloud);
  if (shown.error) return clear("hand-shares", "hand-plot", "sweep-plot", "sweep-legend");
  const { chosen, trace } = shown;
  const part = (name, value, colour) => ({ name, text: number(value), share: value / trace, colour });
  showShares($("hand-shares"), [
    part("Projected variance", chosen.variance, BLUE),
    part("Reconstruction error", chosen.error, VERMILION),
  ]);
  showLegend($("sweep-legend"), [
    ["projected variance", BLUE], ["reconstruction error", VERMILION], ["their sum, the trace of S", GREY],
  ]);
  $("angle-value").value = `${chosen.angle_deg.toFixed(3).replace(/0{1,2}$/, "")}°`;
  draw();
}

function draw() {
  if (!shown || shown.error) return;
  const { points, mean, direction, feet, sweep, chosen, trace } = shown;
  cloudPlot.fit(shown.reach, 0.06);
  cloudPlot.draw(axisTitles(shown.cloud, shown.treatment), () => [
    cloudPlot.segments(points, feet, VERMILION),
    cloudPlot.line(mean, direction, BLUE),
    cloudPlot.dots(points, INK, 0.44),
    cloudPlot.dots(feet, BLUE, 0.36),
    cloudPlot.dots([mean], INK, 0.32, "hollow"),
    cloudPlot.dots([handle()], BLUE, 0.65, "hollow"),
  ]);

  const curve = (values) => sweep.angle_deg.map((degrees, index) => [degrees, values[index]]);
  sweepPlot.bounds = [[0, 180], [-0.04 * trace, 1.08 * trace]];
  sweepPlot.draw(["direction", "variance"], () => [
    sweepPlot.line([0, trace], [1, 0], GREY, "dashed"),
    sweepPlot.line([chosen.angle_deg, 0], [0, 1], INK, "thin"),
    sweepPlot.curve(curve(sweep.variance), BLUE),
    sweepPlot.curve(curve(sweep.error), VERMILION),
    sweepPlot.dots([[chosen.angle_deg, chosen.variance]], BLUE, 0.5),
    sweepPlot.dots([[chosen.angle_deg, chosen.error]], VERMILION, 0.5),
  ]);
}

const handle = () =>
  cloudPlot.beyond(shown.mean, shown.direction, 0.45 * Math.min(cloudPlot.box.width, cloudPlot.box.height));

const turnTo = (degrees) => change({ angle: Math.round(100 * degrees) / 100 });

cloudPlot.onDrag({
  grabs: (pixel) => !shown.error && cloudPlot.touches(pixel, handle()),
  move([left, top]) {
    if (shown.error) return;
    const [x, y] = cloudPlot.pixel(shown.mean);
    turnTo((Math.atan2(y - top, left - x) * 180 / Math.PI + 180) % 180);
  },
});
sweepPlot.onDrag({
  grabs: (pixel) => sweepPlot.touches(pixel, [state.angle, sweepPlot.coordinates(pixel)[1]]),
  move: (pixel) => turnTo(sweepPlot.coordinates(pixel)[0]),
});
$("angle").addEventListener("input", () => turnTo($("angle").valueAsNumber));
$("reveal").addEventListener("click", async () => {
  // What is shown may be of earlier data, so this asks afresh.
  const { framing } = state, { best_deg: angle, error } = await ask(...request());
  if (!error && framing === state.framing) change({ angle });
});
