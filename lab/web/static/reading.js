// The dialog that reads a user's table. A table that cannot be read changes nothing: the dialog
// stays, with the text or the file, and with the cause or the reader's question.

import { adopting } from "./cloud.js";
import { $, html } from "./dom.js";
import { ask } from "./python.js";
import { reframe, remember, state } from "./state.js";
import { keepTable } from "./storage.js";

const MAX_BYTES = 40_000_000;
const dialog = $("table-dialog");
let file = null; // read in place of the text box
let answers = []; // the options that the user has chosen in reply to questions
let readings = 0; // only the latest reading counts

function show({ error = "", choices = [], busy = false } = {}) {
  document.body.classList.toggle("reading", busy);
  $("table-text").hidden = Boolean(file);
  $("chosen-file").hidden = !file;
  $("file-name").textContent = file?.name ?? "";
  $("use-table").textContent = busy ? "Reading…" : file ? "Use this file" : "Use this table";
  $("table-error").textContent = error;
  $("table-choices").replaceChildren(...choices.map(({ text, options }) => {
    const button = html("button", {}, text);
    button.addEventListener("click", () => {
      answers.push(options);
      read();
    });
    return button;
  }));
}

/** Answers are about one table, so another table starts without them. */
function startOn(newFile) {
  readings += 1;
  file = newFile;
  answers = [];
  show();
}

function close() {
  startOn(null);
  $("reading").reset();
  dialog.close();
}

function pastedTitle() {
  const taken = state.tables.map(({ title }) => Number(/^Pasted table (\d+)$/.exec(title)?.[1] ?? 0));
  return `Pasted table ${Math.max(0, ...taken) + 1}`;
}

async function read() {
  const typed = [...new FormData($("reading"))].filter(([, value]) => value.trim());
  const options = { ...Object.fromEntries(typed), ...(file ? { name: file.name } : { encoding: "utf-8" }) };
  const content = file ?? new Blob([$("table-text").value]), reading = ++readings;
  show({ busy: true });
  const answer = content.size > MAX_BYTES
    ? { error: `The table is past the limit of ${MAX_BYTES / 1e6} MB. Use pca-lab analyze, which takes larger tables.` }
    : await ask(`table?${new URLSearchParams({ ...options, answers: JSON.stringify(answers) })}`, content);
  if (reading !== readings) return;
  if (answer.error) {
    show(answer);
    return dialog.open || dialog.showModal();
  }
  const table = { ...answer, title: file?.name ?? pastedTitle() }, unkept = await keepTable(table);
  if (reading !== readings) return;
  const flat = state.view === "space" && table.names.length < 3 && "The table has two columns of numbers, so it is in the 2D view.";
  close();
  remember();
  reframe({ ...adopting(table), notice: [flat, unkept].filter(Boolean).join(" ") });
}

function readFile(chosen) {
  startOn(chosen);
  read();
}

$("open-table").addEventListener("click", () => dialog.showModal());
dialog.addEventListener("cancel", close);
$("close-table").addEventListener("click", close);
$("use-table").addEventListener("click", read);
$("table-text").addEventListener("input", () => startOn(null));
$("forget-file").addEventListener("click", () => startOn(null));
$("reading").addEventListener("input", () => { answers = []; }); // or they would overrule what is typed
$("reading").addEventListener("submit", (event) => event.preventDefault());
$("choose-file").addEventListener("click", () => $("table-file").click());
$("table-file").addEventListener("change", ({ target }) => {
  if (target.files[0]) readFile(target.files[0]);
  target.value = ""; // or the same file, once corrected, could not be chosen again
});
document.addEventListener("paste", ({ clipboardData, target }) => {
  const typing = dialog.open || target.matches?.("textarea, [type=number]");
  if (typing || !clipboardData.getData("text")) return;
  $("table-text").value = clipboardData.getData("text");
  readFile(null);
});
// Left alone, the browser would leave the page, and the points, to show a dropped file.
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files[0]) return;
  event.preventDefault();
  readFile(event.dataTransfer.files[0]);
});
