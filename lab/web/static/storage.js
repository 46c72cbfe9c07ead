// A reload must not lose what was entered. The tab keeps the state, which is small. The tables,
// which would overfill its store, go once into the browser's database.

import { tableBehind } from "./cloud.js";
import { change, state } from "./state.js";

const KEY = `pca-lab ${new URL(".", location).pathname}`; // one host may hold several sites
const KEEP_MS = 7 * 24 * 60 * 60 * 1000;
const NOT_KEPT = "This browser would not store your tables and edits, so a reload will lose them.";

const finished = (request) => new Promise((resolve, reject) => {
  request.onsuccess = request.oncomplete = () => resolve(request.result);
  request.onerror = request.onabort = () => reject(request.error);
});

async function inDatabase(work) {
  const opening = indexedDB.open("pca-lab");
  opening.onupgradeneeded = () => opening.result.createObjectStore("tables", { keyPath: "table.id" }).createIndex("used", "used");
  const database = await finished(opening);
  try {
    const transaction = database.transaction("tables", "readwrite");
    const [result] = await Promise.all([work(transaction.objectStore("tables")), finished(transaction)]);
    return result;
  } finally {
    database.close();
  }
}

/** Resolves to a sentence for the user if the table cannot be kept. */
export const keepTable = (table) =>
  inDatabase((store) => store.put({ table, used: Date.now() })).then(() => "", () => NOT_KEPT);

/** This tab's tables. Those that no tab has opened for a week are deleted. */
function fetchTables(ids) {
  return inDatabase(async (store) => {
    const records = (await Promise.all(ids.map((id) => finished(store.get(id))))).filter(Boolean);
    for (const { table } of records) store.put({ table, used: Date.now() });
    const old = await finished(store.index("used").getAllKeys(IDBKeyRange.upperBound(Date.now() - KEEP_MS)));
    for (const id of old) store.delete(id);
    return records.map(({ table }) => table);
  }).catch(() => []);
}

/** Fills the state from before the reload. Resolves to what `keepState` was given to note. */
export async function restoreState() {
  let kept;
  try {
    kept = JSON.parse(sessionStorage.getItem(KEY));
  } catch { /* storage is turned off, which `keepState` will report */ }
  const reading = fetchTables(kept?.state.tables ?? []);
  if (!kept) return {};
  const { tables: ids, edits, chosen, ...rest } = kept.state;
  Object.assign(state, rest, { tables: ids.length ? await reading : [] });
  state.edits = edits.filter(({ source }) => tableBehind(source));
  for (const count of [2, 3].filter((count) => tableBehind(chosen[count].id))) state.chosen[count] = chosen[count];
  if (state.tables.length < ids.length) state.notice = "The browser no longer has some of your tables. Open them again.";
  return kept.noted;
}

let warned = false;

/** Code that was run is left out: after a reload, it waits for Run again. */
export function keepState(noted) {
  const kept = { ...state, tables: state.tables.map(({ id }) => id), ran: null, notice: "" };
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ state: kept, noted }));
  } catch {
    if (warned) return;
    warned = true;
    change({ notice: NOT_KEPT });
  }
}
