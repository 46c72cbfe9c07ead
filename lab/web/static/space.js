// The 3D view, drawn by plotly.js, which is loaded only when this view opens.

import {
  $, ARROWS, BLUE, GREEN, GREY, INK, VERMILION, clear, componentShares, fixed, html, number, say,
  shorten, showLegend, showShares, showTable,
} from "./dom.js";
import { Plot } from "./plot.js";
import { ask, newestOnly } from "./server.js";
import { describe } from "./state.js";

const RADIANS_A_SECOND = 0.25;
const AXIS_COLOURS = [BLUE, VERMILION, GREEN];

const scene = $("space-plot");
const flatPlot = new Plot($("flat-plot"), drawFlat);
let shown, library, eye = { x: 0.4, y: -1.95, z: 0.75 };

export const setup = () => ({ cloud: describe(3), view: "space" });

function loadPlotly() {
  library ??= new Promise((resolve) => {
    const script = html("script", { src: "plotly.min.js" });
    script.onload = resolve;
    script.onerror = () => resolve(library = null);
    document.head.append(script);
  });
  return library;
}

export const update = newestOnly(async () => {
  const cloud = describe(3), loading = loadPlotly();
  shown = await ask("space", cloud);
  const { error, caution, sentence } = shown;
  say($("space-sentence"), error || caution || sentence, Boolean(error || caution));
  if (error) {
    window.Plotly?.purge(scene);
    return clear("space-shares", "components", "flat-plot", "space-legend");
  }
  showShares($("space-shares"), componentShares(shown.shares));
  showTable($("components"), ["", "variance", ...cloud.names.map((name) => shorten(name, 14))],
    shown.axes.map(({ variance, direction }, index) => [
      html("span", { class: "key", colour: AXIS_COLOURS[index] }, `PC${index + 1}`),
      number(variance),
      ...direction.map((entry) => fixed(entry, 3)),
    ]));
  showLegend($("space-legend"), [
    ...AXIS_COLOURS.map((colour, index) => [`PC${index + 1}`, colour]),
    ["best plane", "#b4d5e8"], ["perpendiculars", GREY],
  ]);
  drawFlat();
  await loading;
  await drawScene();
});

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

async function drawScene() {
  if (!window.Plotly || !shown || shown.error) return;
  const { points, feet, corners, mean, axes, titles, ranges } = shown;
  const size = points.length > 500 ? 2 : 3.5, visible = $("show-feet").checked;
  const axis = (index) => ({
    title: { text: plain(titles[index]) }, range: ranges[index], nticks: 6, tickangle: 0,
    showspikes: false, zeroline: false, gridcolor: "#dce2e9", showbackground: true, backgroundcolor: "#f8fafc",
  });
  const widths = ranges.map(([low, high]) => high - low);
  const longest = Math.min(1.15, scene.clientWidth / scene.clientHeight);
  const [x, y, z] = widths.map((width) => longest * width / Math.max(...widths));
  const em = parseFloat(getComputedStyle(scene).fontSize), fresh = !scene.data;
  await Plotly.react(scene, [
    trace(corners, {
      type: "mesh3d", i: [0, 0], j: [1, 2], k: [2, 3], color: resolved(BLUE), opacity: 0.16,
      lighting: { ambient: 1, diffuse: 0, specular: 0 }, visible: $("show-plane").checked,
    }),
    trace(points.flatMap((point, index) => [point, feet[index], null]),
      { mode: "lines", line: { color: "#8e99a6", width: 2 }, visible }),
    trace(feet, { mode: "markers", marker: { color: resolved(BLUE), size: 0.6 * size }, visible }),
    trace(points, { mode: "markers", marker: { color: resolved(INK), size } }),
    ...axes.flatMap(({ tip }, index) => {
      const color = resolved(AXIS_COLOURS[index]);
      return [
        trace([mean, tip], { mode: "lines", line: { color, width: 9 } }),
        trace([tip, shown.label_places[index]], {
          mode: "lines+text", text: ["", `PC${index + 1}`], line: { color, width: 3 },
          textfont: { color, size: 1.2 * em, weight: 700 },
        }),
      ];
    }),
  ], {
    margin: { l: 0, r: 0, t: 0, b: 0 },
    showlegend: false,
    font: { family: getComputedStyle(scene).fontFamily, size: 0.85 * em, color: resolved(GREY) },
    scene: {
      xaxis: axis(0), yaxis: axis(1), zaxis: axis(2), aspectmode: "manual", aspectratio: { x, y, z },
      dragmode: "turntable", hovermode: false, camera: { eye, center: { x: 0, y: 0, z: -0.12 } },
    },
  }, { displayModeBar: false });
  if (fresh) scene.on("plotly_relayout", (change) => { eye = change["scene.camera"]?.eye ?? eye; });
}

function turn(sideways, upwards = 0) {
  if (!scene.data) return;
  const distance = Math.hypot(eye.x, eye.y, eye.z), around = Math.atan2(eye.y, eye.x) + sideways;
  const above = Math.max(-1.5, Math.min(1.5, Math.asin(eye.z / distance) + upwards));
  const level = distance * Math.cos(above);
  eye = { x: level * Math.cos(around), y: level * Math.sin(around), z: distance * Math.sin(above) };
  Plotly.relayout(scene, { "scene.camera.eye": eye });
}

let lastFrame = 0;
function spin(now) {
  if ($("spin").checked && !$("space").hidden) turn(RADIANS_A_SECOND * Math.min(now - lastFrame, 100) / 1000);
  lastFrame = now;
  requestAnimationFrame(spin);
}

$("spin").checked = !matchMedia("(prefers-reduced-motion: reduce)").matches;
requestAnimationFrame(spin);
for (const type of ["pointerdown", "wheel"]) {
  scene.addEventListener(type, () => { $("spin").checked = false; }, { capture: true, passive: true });
}
scene.addEventListener("keydown", (event) => {
  if (!ARROWS[event.key]) return;
  event.preventDefault();
  $("spin").checked = false;
  turn(...ARROWS[event.key].map((sign) => -0.12 * sign));
});
new ResizeObserver(() => scene.data && scene.clientWidth && Plotly.relayout(scene, { autosize: true }))
  .observe(scene.parentNode);
$("show-plane").addEventListener("change", drawScene);
$("show-feet").addEventListener("change", drawScene);
