// Who races, on what, and from where: the controls above the race.

import { $, html, showMenu, showNumber } from "./dom.js";
import { change, offer, state } from "./state.js";

// Okabe and Ito's colours without the yellow, then Paul Tol's: safe for colour-blind eyes.
const PALETTE = [
  "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#332288", "#999933", "#882255", "#8c510a", "#44aa99",
];
const colours = new Map();
let chips = new Map();

const entrants = () => [...offer.solvers, ...(state.ran?.solvers ?? [])];

export const racing = () => state.solvers.flatMap((name) => entrants().find((solver) => solver.name === name) ?? []);

/** A solver takes the first free colour, and keeps it for as long as it races. */
export function colourOf(name) {
  for (const other of colours.keys()) if (other !== name && !state.solvers.includes(other)) colours.delete(other);
  const taken = [...colours.values()];
  if (!colours.has(name)) colours.set(name, PALETTE.find((colour) => !taken.includes(colour)) ?? PALETTE[taken.length % PALETTE.length]);
  return colours.get(name);
}

function toggle(name) {
  const others = state.solvers.filter((other) => other !== name);
  change({ solvers: others.length < state.solvers.length ? others : [...others, name] });
}

function makeChips(solvers) {
  chips = new Map(solvers.map(({ name, summary }) => {
    const chip = html("button", { title: summary }, name);
    chip.addEventListener("click", () => toggle(name));
    return [name, chip];
  }));
  const group = (belongs) => solvers.filter(belongs).map(({ name }) => chips.get(name));
  $("solvers").replaceChildren(...group(({ optimiser }) => !optimiser));
  $("optimisers").replaceChildren(...group(({ optimiser }) => optimiser));
}

export function showLineUp() {
  const solvers = entrants();
  if (solvers.map(({ name }) => name).join() !== [...chips.keys()].join()) makeChips(solvers);
  for (const { name } of racing()) chips.get(name).style.setProperty("--colour", colourOf(name));
  for (const [name, chip] of chips) chip.setAttribute("aria-pressed", state.solvers.includes(name));
  const objectives = offer.objectives.map(({ name }) => name);
  showMenu($("objective"), objectives, objectives.indexOf(state.objective));
  $("objective").title = offer.objectives[objectives.indexOf(state.objective)]?.summary ?? "";
  showNumber($("max-steps"), state.maxSteps);
  $("automatic").checked = state.stepSize === null;
  if (state.stepSize !== null) $("step-size").value = Math.log10(state.stepSize);
  showNumber($("step-size-value"), state.stepSize);
  state.start.forEach((value, axis) => showNumber($(`start-${axis + 1}`), value));
}

/** The origin is no direction, so it is no start. */
export const startAt = (start) => change(start.every(Number.isFinite) && start.some(Boolean) ? { start } : {});

const slidTo = () => Number((10 ** $("step-size").valueAsNumber).toPrecision(2));

$("objective").addEventListener("change", () => {
  // Only an optimiser follows the objective, so the choice brings one in if none is racing.
  const needed = racing().some(({ optimiser }) => optimiser) ? [] : ["gradient_descent"];
  change({ objective: $("objective").value, solvers: [...state.solvers, ...needed] });
});
$("step-size").addEventListener("input", () => change({ stepSize: slidTo() }));
$("automatic").addEventListener("change", () => change({ stepSize: $("automatic").checked ? null : slidTo() }));
$("max-steps").addEventListener("input", ({ target }) => {
  if (target.valueAsNumber >= 1) change({ maxSteps: Math.min(Math.round(target.valueAsNumber), Number(target.max)) });
});
$("step-size-value").addEventListener("input", ({ target }) => {
  if (target.valueAsNumber > 0) change({ stepSize: target.valueAsNumber });
  else if (!target.value && !target.validity.badInput) change({ stepSize: null });
});
for (const axis of [0, 1]) {
  $(`start-${axis + 1}`).addEventListener("input", ({ target }) => startAt(state.start.with(axis, target.valueAsNumber)));
}
// What was typed but could not be used gives way to what is in force.
for (const id of ["step-size-value", "max-steps", "start-1", "start-2"]) $(id).addEventListener("blur", () => showLineUp());
