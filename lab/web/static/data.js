// Choosing the data: presets, the user's own tables, and their columns.

import { $, html, notify, number, shorten } from "./dom.js";
import { ask } from "./server.js";
import { changed, cloudFrom, remember, state, undo, unitFactor } from "./state.js";

const tables = { 2: [], 3: [] }; // what the menu offers, by the number of dimensions
let dimensions = 2, pastes = 0, readings = 0; // only the latest reading of a table counts

const firstColumns = (table, count) => cloudFrom(table, [0, 1, 2].slice(0, count));

export function offer(presets, own) {
  for (const count of [2, 3]) {
    tables[count] = presets[count];
    state.clouds[count] = firstColumns(presets[count][0], count);
  }
  if (own) adopt(own);
  restore();
}

/** A reload must not lose what was entered, so the tab keeps it. */
function restore() {
  const stored = (key) => JSON.parse(sessionStorage.getItem(key)) ?? {};
  const offered = (count, table) => {
    pastes = Math.max(pastes, Number(/^Pasted table (\d+)$/.exec(table.title)?.[1] ?? 0));
    const same = tables[count].find((each) => JSON.stringify(each) === JSON.stringify(table));
    if (!same) tables[count].push(table);
    return same ?? table;
  };
  for (const [count, kept] of Object.entries(stored("tables"))) kept.forEach((table) => offered(count, table));
  for (const [count, cloud] of Object.entries(stored("clouds"))) {
    state.clouds[count] = { ...cloud, table: offered(count, cloud.table) };
  }
  const { units = 0, scale = false } = stored("switches");
  $("units").value = units;
  $("scale").checked = scale;
  addEventListener("pagehide", () => {
    // The menu comes last, as it is the likeliest to overfill the store.
    const switches = { units: $("units").value, scale: $("scale").checked };
    for (const [key, value] of Object.entries({ switches, clouds: state.clouds, tables })) {
      sessionStorage.setItem(key, JSON.stringify(value));
    }
  });
}

function adopt(table) {
  for (const count of [2, 3].filter((needed) => needed <= table.names.length)) {
    tables[count].push(table);
    state.clouds[count] = firstColumns(table, count);
  }
  const flat = dimensions > table.names.length ? ["The table has two columns of numbers, so it is in the 2D view."] : [];
  notify([...flat, ...table.notes].join(" "));
}

function use(cloud) {
  readings += 1;
  notify("");
  remember();
  state.clouds[dimensions] = cloud;
  changed({ reframe: true });
}

/** Refills a menu only when it must, which keeps the keyboard's place in it. */
function showMenu(menu, labels, chosen) {
  if (labels.join("\n") !== [...menu.options].map((option) => option.textContent).join("\n")) {
    menu.replaceChildren(...labels.map((label) => html("option", {}, label)));
  }
  menu.selectedIndex = chosen;
}

const columnMenus = ["x", "y", "z"].map((name, axis) => {
  const menu = html("select", { "aria-label": `Column on the ${name} axis` });
  menu.addEventListener("change", () => {
    const { table, columns } = state.clouds[dimensions];
    // Choosing a column that is on another axis swaps the two.
    const swapped = columns.map((column) => column === menu.selectedIndex ? columns[axis] : column);
    use(cloudFrom(table, swapped.with(axis, menu.selectedIndex)));
  });
  $("columns").append(menu);
  return menu;
});

export function showToolbar(count) {
  dimensions = count;
  const { table, columns, edited } = state.clouds[count];
  const titles = tables[count].map(({ title }) => title);
  if (edited) showMenu($("preset"), [...titles, `${table.title}, edited`], titles.length);
  else showMenu($("preset"), titles, tables[count].indexOf(table));
  $("preset").title = table.credit;
  $("columns").hidden = table.names.length === count;
  columnMenus.forEach((menu, axis) => {
    menu.hidden = axis >= count;
    showMenu(menu, table.names, columns[axis]);
  });
  $("units-label").hidden = count === 3;
  $("units-name").textContent = shorten(table.names[columns[1]], 10);
  $("units-value").value = `× ${number(unitFactor())}`;
}

/** A table that cannot be read changes nothing: the dialog stays, with the text and the cause. */
async function read(content, name) {
  const given = [...new FormData($("reading"))].filter(([, value]) => value.trim());
  const options = { ...Object.fromEntries(given), ...(name ? { name } : { encoding: "utf-8" }) };
  const reading = ++readings;
  const table = await ask(`table?${new URLSearchParams(options)}`, content);
  if (reading !== readings) return;
  $("table-error").textContent = table.error ?? "";
  if (table.error) return $("table-dialog").open || $("table-dialog").showModal();
  $("table-dialog").close();
  $("reading").reset(); // the options were for this table alone
  remember($("units").value);
  $("units").value = 0;
  adopt({ ...table, title: name ?? `Pasted table ${++pastes}` });
  changed({ reframe: true });
}

const readText = () => read(new Blob([$("table-text").value]));

$("preset").addEventListener("change", () => {
  const table = tables[dimensions][$("preset").selectedIndex];
  if (table) use(firstColumns(table, dimensions));
});
$("units").addEventListener("input", () => changed({ reframe: true }));
$("scale").addEventListener("change", () => changed({ reframe: true }));
$("undo").addEventListener("click", undo);
$("open-table").addEventListener("click", () => $("table-dialog").showModal());
$("table-dialog").addEventListener("cancel", () => { readings += 1; });
$("close-table").addEventListener("click", () => {
  readings += 1;
  $("table-dialog").close();
});
$("use-table").addEventListener("click", readText);
$("choose-file").addEventListener("click", () => $("table-file").click());
$("table-file").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  if (file) await read(file, file.name);
  target.value = ""; // or the same file, once corrected, could not be chosen again
});
document.addEventListener("paste", ({ clipboardData }) => {
  if ($("table-dialog").open || !clipboardData.getData("text")) return;
  $("table-text").value = clipboardData.getData("text");
  readText();
});
// Left alone, the browser would leave the page, and the points, to show a dropped file.
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  read(file, file.name);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !$("table-dialog").open) undo();
});
