// Starts the page, and switches between its four views.

import * as data from "./data.js";
import { $, ARROWS, html, notify } from "./dom.js";
import * as hand from "./hand.js";
import * as points from "./points.js";
import * as race from "./race.js";
import { ask } from "./server.js";
import * as space from "./space.js";
import { onChange } from "./state.js";

const FILE_NAME = "explorer.yaml";
const views = { points, hand, race, space };
const names = Object.keys(views);
let current;

function refresh() {
  data.showToolbar(current === "space" ? 3 : 2);
  views[current].update();
}

function open(name) {
  if (current) notify("");
  current = name;
  history.replaceState(null, "", `#view=${name}`);
  for (const other of names) {
    $(other).hidden = other !== name;
    $(`tab-${other}`).setAttribute("aria-selected", other === name);
    $(`tab-${other}`).tabIndex = other === name ? 0 : -1;
  }
  refresh();
}

async function download() {
  const { yaml, error } = await ask("experiment", views[current].setup());
  notify(error ?? `To reproduce this, run: pca-lab run ${FILE_NAME}`);
  if (error) return;
  const href = URL.createObjectURL(new Blob([yaml], { type: "application/yaml" }));
  html("a", { href, download: FILE_NAME }).click();
  URL.revokeObjectURL(href);
}

names.forEach((name, index) => {
  $(`tab-${name}`).addEventListener("click", () => open(name));
  $(`tab-${name}`).addEventListener("keydown", ({ key }) => {
    if (!ARROWS[key]?.[0]) return;
    open(names.at((index + ARROWS[key][0]) % names.length));
    $(`tab-${current}`).focus();
  });
});
$("download").addEventListener("click", download);
$("dismiss").addEventListener("click", () => notify(""));

const opening = await ask("opening");
if (opening.error) notify(opening.error);
else {
  data.offer(opening.presets, opening.table);
  race.offer(opening.solvers);
  onChange(refresh);
  open(names.find((name) => location.hash === `#view=${name}`) ?? "points");
}
