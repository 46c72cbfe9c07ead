// On an exported site, runs the lab's own Python under Pyodide. See lab/web/in_browser.py.

const PRINTED_LETTERS = 10_000;
const folder = new URL("../python/", import.meta.url).href;
const decoder = new TextDecoder();
let printed = "";

function keepPrinted(bytes) {
  if (printed.length <= PRINTED_LETTERS) printed += decoder.decode(bytes, { stream: true });
  return bytes.length;
}

async function download(name) {
  // Without asking the host, a browser would go on racing a solver that has since been corrected.
  const response = await fetch(folder + name, { cache: "no-cache" });
  if (!response.ok) throw new Error(`python/${name} is missing from the site`);
  return response.arrayBuffer();
}

// A browser compiles only what is sent as application/wasm, and not every host knows that type.
const { instantiateStreaming } = WebAssembly;
WebAssembly.instantiateStreaming = async (response, imports) =>
  instantiateStreaming(new Response((await response).body, { headers: { "Content-Type": "application/wasm" } }), imports);

async function startPyodide() {
  const [{ loadPyodide }, core] = await Promise.all([import(`${folder}pyodide.js`), import(`${folder}pyodide.asm.js`)]);
  return loadPyodide({ indexURL: folder, createPyodideModule: core.default });
}

async function start() {
  const [python, packages] = await Promise.all([startPyodide(), download("packages.zip")]);
  python.unpackArchive(packages, "zip");
  python.setStdout({ write: keepPrinted });
  python.setStderr({ write: keepPrinted });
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
  printed = "";
  try {
    const answer = respond(path, bytes, code);
    postMessage({ answer, printed: printed.length > PRINTED_LETTERS ? `${printed.slice(0, PRINTED_LETTERS)}…` : printed });
  } catch (error) {
    postMessage({ crash: `Python stopped with ${error.message.trim().split("\n").at(-1)}` });
  }
};
