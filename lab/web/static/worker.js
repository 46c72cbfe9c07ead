// On an exported site, runs the lab's own Python under Pyodide. See lab/web/in_browser.py.

const PRINTED_LINES = 200;
const folder = new URL("../python/", import.meta.url).href;
let printed = [];

function keep(line) {
  if (printed.length < PRINTED_LINES) printed.push(line.slice(0, 500));
  else printed[PRINTED_LINES] = "…";
}

async function download(name) {
  const response = await fetch(folder + name);
  if (!response.ok) throw new Error(`python/${name} is missing from the site`);
  return response.arrayBuffer();
}

async function startPyodide() {
  const [{ loadPyodide }, core] = await Promise.all([import(`${folder}pyodide.js`), import(`${folder}pyodide.asm.js`)]);
  return loadPyodide({ indexURL: folder, createPyodideModule: core.default, stdout: keep, stderr: keep });
}

async function start() {
  const [python, packages] = await Promise.all([startPyodide(), download("packages.zip")]);
  python.unpackArchive(packages, "zip");
  return python.runPython(`
from lab.web.in_browser import respond
lambda path, body, code: respond(path, body.to_bytes(), code)`);
}

// Pyodide only logs a part that fails to load, and would then wait for ever.
const failed = new Promise((_, reject) => {
  console.error = console.warn = (...words) => reject(new Error(words.join(" ")));
});
const ready = Promise.race([start(), failed]).catch((error) => {
  postMessage({ crash: `Python did not start: ${error.message}. Reload the page to try again.` });
});

onmessage = async ({ data: { path, bytes, code } }) => {
  const respond = await ready;
  if (!respond) return;
  printed = [];
  try {
    postMessage({ answer: respond(path, bytes, code), printed });
  } catch (error) {
    postMessage({ crash: `Python stopped with ${error.message.trim().split("\n").at(-1)}` });
  }
};
