// Write a solver in the page. Its code runs only in this browser, and only once Run is pressed.

import { $, html, say } from "./dom.js";
import { ask, stop, warmUpForUsersCode } from "./python.js";
import { change, offer, state } from "./state.js";

const EXAMPLE = `import numpy as np


def my_solver(S, w):
    """Two power steps at a time."""
    while True:
        w = S @ (S @ w)
        w = w / np.linalg.norm(w)
        yield w
`;
const FILE_NAME = "yours.py";
const INDENT = "    ";
const STOPPED = "Stopped. Your code is as you left it. Does each loop in it end, or reach a yield?";

const box = $("code");
const text = () => state.code ?? EXAMPLE;
export const isWritten = (name) => name.startsWith(`${FILE_NAME}:`);
let report = { message: "", printed: "" }, loading = false, tabLeaves = false;

export const isLoading = () => loading;

/** What the code did when it last ran: a message if something went wrong, and what it printed. */
export function setReport(message, printed = "") {
  report = { message, printed };
}

export function showEditor() {
  $("race").classList.toggle("editing", state.editing);
  $("editor").hidden = !state.editing;
  $("write").setAttribute("aria-pressed", state.editing);
  $("editor-here").hidden = !offer.exported;
  $("editor-elsewhere").hidden = offer.exported;
  if (!state.editing) return;
  if (box.value !== text()) box.value = text();
  const faulty = Number(/\bline (\d+)/.exec(report.message)?.[1]), lines = text().split("\n");
  $("line-numbers").replaceChildren(...lines.map((_, index) => html("div", index + 1 === faulty ? { class: "fault" } : {}, index + 1)));
  $("line-numbers").scrollTop = box.scrollTop;
  say($("code-message"), loading ? "Running…" : report.message, !loading);
  $("printed").textContent = report.printed;
}

async function run() {
  stop();
  const code = text(), attempt = loading = Symbol();
  change({ ran: null });
  const { solvers, error, stopped, printed } = await ask("solvers", {}, { forUser: true, code });
  if (loading !== attempt) return;
  loading = false;
  setReport(stopped ? STOPPED : error ?? "", printed);
  const others = state.solvers.filter((name) => !isWritten(name));
  change(error ? {} : { ran: { code, solvers, printed }, solvers: [...others, ...solvers.map(({ name }) => name)] });
}

/** Takes every user's solver out of the race, or the next request would loop again. */
function stopRace() {
  stop();
  setReport(STOPPED);
  const theLabs = (name) => offer.solvers.some((solver) => solver.name === name && !solver.own);
  const notice = state.editing && offer.exported ? "" : "Stopped. Only the lab's own solvers are left in the race.";
  change({ ran: null, solvers: state.solvers.filter(theLabs), notice });
  if (state.editing) warmUpForUsersCode();
}

// The one way of typing into a text box that its own undo knows about.
const type = (letters) => document.execCommand("insertText", false, letters);

box.addEventListener("input", () => change({ code: box.value }));
box.addEventListener("scroll", () => { $("line-numbers").scrollTop = box.scrollTop; });
box.addEventListener("keydown", (event) => {
  const line = box.value.slice(0, box.selectionStart).split("\n").at(-1), leaving = tabLeaves;
  tabLeaves = event.key === "Escape";
  if (event.isComposing) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
  else if (event.key === "Enter") type(`\n${/^ */.exec(line)[0]}${line.trimEnd().endsWith(":") ? INDENT : ""}`);
  else if (event.key === "Tab" && !event.shiftKey && !leaving && box.selectionStart === box.selectionEnd) type(INDENT);
  else return;
  event.preventDefault();
});
$("write").addEventListener("click", () => {
  change({ editing: !state.editing });
  if (state.editing) warmUpForUsersCode();
});
$("run").addEventListener("click", run);
for (const id of ["stop", "stop-race"]) $(id).addEventListener("click", stopRace);
