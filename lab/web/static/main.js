// Starts the page, and draws the open view whenever the state changes.

import { adopting, firstPreset } from "./cloud.js";
import { $, ARROWS, html } from "./dom.js";
import * as hand from "./hand.js";
import { MAX_POINTS, dimensionsOf, givenSolvers, holdsTheData, readLink, writeLink } from "./link.js";
import * as points from "./points.js";
import { ask, fetchOpening } from "./python.js";
import * as race from "./race.js";
import "./reading.js";
import * as space from "./space.js";
import { change, offer, onChange, reframe, remember, state } from "./state.js";
import { keepState, keepTable, restoreState } from "./storage.js";
import { showNotice, showToolbar } from "./toolbar.js";

const FILE_NAME = "explorer.yaml";
const SETTLE_MS = 400; // browsers limit how often a page may change its address
const views = { points, hand, race, space };
const names = Object.keys(views);
let settling;

const given = () => ({ table: offer.table?.id, solvers: givenSolvers() });
const keep = () => keepState({ link: location.hash, seen: given() });

function draw() {
  for (const name of names) {
    $(name).hidden = name !== state.view;
    $(`tab-${name}`).setAttribute("aria-selected", name === state.view);
    $(`tab-${name}`).tabIndex = name === state.view ? 0 : -1;
  }
  showToolbar(dimensionsOf(state.view));
  views[state.view].update();
  clearTimeout(settling);
  settling = setTimeout(() => {
    history.replaceState(null, "", writeLink());
    keep();
  }, SETTLE_MS);
}

/** The command's table and solvers take their places, unless this tab has seen them already. */
function takeGiven(seen = { solvers: [] }) {
  state.solvers = [...new Set([...state.solvers, ...givenSolvers().filter((name) => !seen.solvers.includes(name))])];
  if (!offer.table || (offer.table.id === seen.table && state.tables.some(({ id }) => id === seen.table))) return;
  Object.assign(state, adopting(offer.table));
  keepTable(offer.table);
}

async function checkForRestart() {
  const opening = await fetchOpening(checkForRestart), seen = given();
  if (opening.error || opening.edition === offer.edition) return;
  Object.assign(offer, opening);
  takeGiven(seen);
  reframe();
}

function follow(link) {
  const changes = readLink(link);
  if (changes.tables) keepTable(changes.tables.at(-1));
  reframe(changes);
}

function save(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

async function download() {
  const { yaml, files, error } = await ask("experiment", ...views[state.view].setup());
  if (error) return change({ notice: error });
  for (const [name, text] of Object.entries({ [FILE_NAME]: yaml, ...files })) save(name, text);
  const together = Object.keys(files).length ? `keep ${Object.keys(files).join(" and ")} beside it and ` : "";
  change({ notice: `To reproduce this, ${together}run: pca-lab run ${FILE_NAME}` });
}

async function copyLink() {
  const link = writeLink({ withOwn: true }), address = new URL(link, location).href;
  if (!holdsTheData(link)) {
    return change({ notice: `A link holds at most ${MAX_POINTS} points. To share more, build the table into a site: pca-lab explore TABLE --export DIR` });
  }
  const cautions = [
    link.includes("&points=") && "It holds the plotted points, so whoever gets it can read them.",
    state.view === "race" && state.ran && "It does not hold your code.",
    !offer.exported && "It opens only on this computer. For a link that others can open, see pca-lab explore --export.",
  ].filter(Boolean).join(" ");
  try {
    await navigator.clipboard.writeText(address);
    change({ notice: `The link is copied. ${cautions}` });
  } catch {
    change({ notice: `Copy this link: ${address} ${cautions}` });
  }
}

function listen() {
  const open = (view) => change({ view, notice: "" });
  names.forEach((name, index) => {
    $(`tab-${name}`).addEventListener("click", () => open(name));
    $(`tab-${name}`).addEventListener("keydown", ({ key }) => {
      if (!ARROWS[key]?.[0]) return;
      open(names.at((index + ARROWS[key][0]) % names.length));
      $(`tab-${state.view}`).focus();
    });
  });
  $("download").addEventListener("click", download);
  $("copy-link").addEventListener("click", copyLink);
  addEventListener("hashchange", ({ newURL }) => {
    remember();
    follow(new URL(newURL).hash); // the settling view may have overwritten the address by now
  });
  addEventListener("pagehide", keep);
  if (!offer.exported) addEventListener("focus", checkForRestart);
  onChange(draw);
}

const opening = await fetchOpening(checkForRestart);
if (opening.error) showNotice(opening.error);
else {
  Object.assign(offer, opening);
  state.chosen = { 2: firstPreset(2), 3: firstPreset(3) };
  const { link = "", seen } = await restoreState();
  takeGiven(seen);
  listen();
  // The address that this tab wrote itself says nothing that the state does not.
  if (location.hash && location.hash !== link) follow(location.hash);
  else change();
}
