// Find it by hand: turn a direction, and watch variance and error trade off.

import { $, BLUE, GREY, INK, VERMILION, clear, number, say, showLegend, showShares } from "./dom.js";
import { Plot } from "./plot.js";
import { ask, newestOnly } from "./server.js";
import { describe } from "./state.js";

const cloudPlot = new Plot($("hand-plot"), draw);
const sweepPlot = new Plot($("sweep-plot"), draw, {
  equal: false,
  ticks: [() => [0, 30, 60, 90, 120, 150, 180]],
  formats: [(degrees) => `${degrees}°`],
});
let shown, angle = $("angle").valueAsNumber, revealing = false;

export const setup = () => ({ cloud: describe(2), view: "hand" });

export const update = newestOnly(async () => {
  const toBest = revealing; // only an answer asked for after the click is sure to be of this data
  revealing = false;
  shown = await ask("direction", { cloud: describe(2), angle_deg: angle });
  const { error, caution, sentence, chosen, trace } = shown;
  say($("hand-sentence"), error || caution || sentence, Boolean(error || caution));
  $("reveal").disabled = Boolean(error);
  if (error) return clear("hand-shares", "hand-plot", "sweep-plot", "sweep-legend");
  if (toBest) turnTo(shown.best_deg);
  const part = (name, value, colour) => ({ name, text: number(value), share: value / trace, colour });
  showShares($("hand-shares"), [
    part("Projected variance", chosen.variance, BLUE),
    part("Reconstruction error", chosen.error, VERMILION),
  ]);
  showLegend($("sweep-legend"), [
    ["projected variance", BLUE], ["reconstruction error", VERMILION], ["their sum, the trace of S", GREY],
  ]);
  $("angle-value").value = `${chosen.angle_deg.toFixed(1)}°`;
  draw();
});

function draw() {
  if (!shown || shown.error) return;
  const { points, mean, direction, feet, sweep, chosen, trace } = shown;
  cloudPlot.fit(shown.reach, 0.06);
  cloudPlot.draw(shown.titles, () => {
    const radius = 0.45 * Math.min(cloudPlot.box.width, cloudPlot.box.height);
    return [
      cloudPlot.segments(points, feet, VERMILION),
      cloudPlot.line(mean, direction, BLUE),
      cloudPlot.dots(points, INK, 0.44),
      cloudPlot.dots(feet, BLUE, 0.36),
      cloudPlot.dots([mean], INK, 0.32, "hollow"),
      cloudPlot.dots([cloudPlot.beyond(mean, direction, radius)], BLUE, 0.65, "hollow"),
    ];
  });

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

function turnTo(degrees) {
  $("angle").value = angle = degrees;
  update();
}

cloudPlot.onDrag(([left, top]) => {
  if (shown.error) return;
  const [x, y] = cloudPlot.pixel(shown.mean);
  turnTo((Math.atan2(y - top, left - x) * 180 / Math.PI + 180) % 180);
});
sweepPlot.onDrag((pixel) => turnTo(sweepPlot.coordinates(pixel)[0]));
$("angle").addEventListener("input", () => turnTo($("angle").valueAsNumber));
$("reveal").addEventListener("click", () => {
  revealing = true;
  update();
});
