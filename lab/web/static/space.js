// The 3D view, drawn by plotly.js, which is loaded only when this view opens.

import { controlCamera, sceneCamera } from "./camera.js";
import { axisTitles, cloud, describe, labels, rowCount } from "./cloud.js";
import {
  $, BLUE, GREEN, GREY, INK, VERMILION, clear, componentShares, fixed, html, number, sayAnswer,
  showLegend, showShares, showTable, tableRow,
} from "./dom.js";
import { Plot } from "./plot.js";
import { following } from "./python.js";
import { change, state } from "./state.js";

const AXIS_COLOURS = [BLUE, VERMILION, GREEN];

const scene = $("space-plot");
const flatPlot = new Plot($("flat-plot"), drawFlat);
const SWITCHES = { plane: $("show-plane"), feet: $("show-feet"), spin: $("spin") };
let shown, library;

export const setup = () => [{ cloud: describe(3), view: "space" }];

function loadPlotly() {
  library ??= new Promise((resolve) => {
    const script = html("script", { src: "plotly.min.js" });
    script.onload = resolve;
    script.onerror = () => resolve(library = null);
    document.head.append(script);
  });
  return library;
}

export const update = following(
  () => ["space", describe(3)],
  async (answer) => shown = { cloud: cloud(3), ...await answer() },
  show,
);

function show() {
  const loading = loadPlotly();
  for (const [key, box] of Object.entries(SWITCHES)) box.checked = state[key];
  sayAnswer($("space-sentence"), shown, shown?.sentence);
  if (!shown) return;
  $("space-rows").textContent = rowCount(shown.cloud);
  SWITCHES.plane.disabled = SWITCHES.feet.disabled = !shown.plane;
  $("flat-title").textContent = shown.plane ? "The best plane, seen from above" : "The scores on PC1 and PC2";
  if (shown.error) {
    window.Plotly?.purge(scene);
    return clear("space-shares", "components", "flat-plot", "space-legend");
  }
  showShares($("space-shares"), componentShares(shown.shares));
  showTable($("components"), ["", "variance", ...labels(shown.cloud, 14)],
    shown.axes.map(({ variance, direction }, index) => tableRow([
      html("span", { class: "key", colour: AXIS_COLOURS[index] }, `PC${index + 1}`),
      number(variance),
      ...direction.map((entry) => fixed(entry, 3)),
    ])));
  showLegend($("space-legend"), [
    ...AXIS_COLOURS.map((colour, index) => [`PC${index + 1}`, colour]),
    ...(shown.plane && state.plane ? [["best plane", "#b4d5e8"]] : []),
    ...(shown.plane && state.feet ? [["perpendiculars", GREY]] : []),
  ]);
  drawFlat();
  loading.then(drawScene);
}

function drawFlat() {
  if (!shown || shown.error) return;
  flatPlot.fit(shown.scores);
  flatPlot.draw(["PC1", "PC2"], () => [
    flatPlot.line([0, 0], [1, 0], BLUE, "thin"),
    flatPlot.line([0, 0], [0, 1], VERMILION, "thin"),
    flatPlot.dots(shown.scores, INK, 0.32),
  ]);
}

// plotly.js obeys tags in a 3D title but not escapes, so an invisible joiner breaks each tag.
const plain = (text) => text.replaceAll("<", "<\u2060");
const resolved = (colour) => getComputedStyle(scene).getPropertyValue(colour.slice(4, -1)).trim();

const trace = (points, options) => ({
  type: "scatter3d",
  hoverinfo: "skip",
  ...Object.fromEntries(["x", "y", "z"].map((name, axis) => [name, points.map((point) => point?.[axis] ?? null)])),
  ...options,
});

const planeTraces = (points, { corners, feet }, size) => [
  trace(corners, {
    type: "mesh3d", i: [0, 0], j: [1, 2], k: [2, 3], color: resolved(BLUE), opacity: 0.16,
    lighting: { ambient: 1, diffuse: 0, specular: 0 }, visible: state.plane,
  }),
  trace(points.flatMap((point, index) => [point, feet[index], null]),
    { mode: "lines", line: { color: "#8e99a6", width: 2 }, visible: state.feet }),
  trace(feet, { mode: "markers", marker: { color: resolved(BLUE), size: 0.6 * size }, visible: state.feet }),
];

function drawScene() {
  if (!window.Plotly || !shown || shown.error) return;
  const { points, plane, mean, axes, ranges } = shown, titles = axisTitles(shown.cloud, shown.treatment);
  const size = points.length > 500 ? 2 : 3.5;
  const axis = (index) => ({
    title: { text: plain(titles[index]) }, range: ranges[index], nticks: 6, tickangle: 0,
    showspikes: false, zeroline: false, gridcolor: "#dce2e9", showbackground: true, backgroundcolor: "#f8fafc",
  });
  const widths = ranges.map(([low, high]) => high - low);
  const longest = Math.min(1.15, scene.clientWidth / scene.clientHeight);
  const [x, y, z] = widths.map((width) => longest * width / Math.max(...widths));
  const em = parseFloat(getComputedStyle(scene).fontSize);
  const colours = AXIS_COLOURS.map(resolved);
  // Annotations lie over the scene, where the plane cannot hide them.
  const annotations = shown.label_places.map(([x, y, z], index) => ({
    x, y, z, text: `PC${index + 1}`, showarrow: false, bgcolor: "#ffffffc0",
    font: { color: colours[index], size: 1.1 * em, weight: 700 },
  }));
  Plotly.react(scene, [
    ...(plane ? planeTraces(points, plane, size) : []),
    trace(points, { mode: "markers", marker: { color: resolved(INK), size } }),
    ...axes.flatMap(({ tip }, index) => [
      trace([mean, tip], { mode: "lines", line: { color: colours[index], width: 9 } }),
      trace([tip, shown.label_places[index]], { mode: "lines", line: { color: colours[index], width: 3 } }),
    ]),
  ], {
    margin: { l: 0, r: 0, t: 0, b: 0 },
    showlegend: false,
    font: { family: getComputedStyle(scene).fontFamily, size: 0.85 * em, color: resolved(GREY) },
    scene: {
      xaxis: axis(0), yaxis: axis(1), zaxis: axis(2), aspectmode: "manual", aspectratio: { x, y, z },
      dragmode: false, hovermode: false, camera: sceneCamera(), annotations,
    },
  }, { displayModeBar: false });
}

controlCamera(scene);
new ResizeObserver(() => scene.data && scene.clientWidth && Plotly.relayout(scene, { autosize: true }))
  .observe(scene.parentNode);
for (const [key, box] of Object.entries(SWITCHES)) box.addEventListener("change", () => change({ [key]: box.checked }));
