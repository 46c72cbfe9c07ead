// Starts the site's Python once under Node, in the folder that holds it. See rehearsal.py.

import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const ARCHIVES = ["packages.zip", "python_stdlib.zip"];

try {
  const { loadPyodide } = await import(pathToFileURL("pyodide.mjs"));
  const python = await loadPyodide({ indexURL: process.cwd() });
  for (const name of ARCHIVES) python.FS.writeFile(name, readFileSync(name));
  python.unpackArchive(python.FS.readFile("packages.zip"), "zip");
  const fault = python.pyimport("lab.web.export.rehearsal").rehearse(...ARCHIVES);
  if (fault) throw new Error(fault);
  for (const name of ARCHIVES) writeFileSync(name, python.FS.readFile(name));
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
