// Choosing the data: the table, its columns and their units. The notice under them is about these.

import { cloud, firstColumns, menu } from "./cloud.js";
import { $, html, number, showMenu, showText } from "./dom.js";
import { shortNames } from "./names.js";
import { canUndo, change, reframe, remember, state, undo } from "./state.js";

let dimensions = 2, sliding = false;

function choose(choice, notice = "") {
  reframe({ chosen: { ...state.chosen, [dimensions]: { ...state.chosen[dimensions], ...choice } }, notice });
}

const columnMenus = ["x", "y", "z"].map((name, axis) => {
  const select = html("select", { "aria-label": `Column on the ${name} axis` });
  select.addEventListener("change", () => {
    const { columns, units } = state.chosen[dimensions];
    // Choosing a column that is on another axis swaps the two.
    const chosen = columns.map((column) => column === select.selectedIndex ? columns[axis] : column)
      .with(axis, select.selectedIndex);
    remember();
    choose({ columns: chosen, units: chosen[1] === columns[1] ? units : 1 });
  });
  $("columns").append(html("label", {}, `${name} axis`, select));
  return select;
});

export function showNotice(text) {
  showText($("notice-text"), text);
  $("notice").hidden = !text;
}

export function showToolbar(count) {
  dimensions = count;
  const { table, columns, units } = cloud(count), entries = menu(count);
  showMenu($("preset"), entries.map(({ title }) => title), entries.findIndex(({ id }) => id === state.chosen[count].id));
  $("preset").title = table.credit;
  columnMenus.forEach((select, axis) => {
    select.parentNode.hidden = axis >= count;
    select.title = table.names[columns[axis]] ?? "";
    showMenu(select, shortNames(table.names, 18), columns[axis]);
  });
  $("undo").disabled = !canUndo();
  $("units-label").hidden = count === 3;
  $("units").value = Math.log10(units);
  showText($("units-value"), `× ${number(units)}`);
  $("scale").checked = state.scale;
  showNotice(state.notice || (state.dismissed === table.id ? "" : table.notes.join(" ")));
}

$("preset").addEventListener("change", () => {
  remember();
  choose(firstColumns(menu(dimensions)[$("preset").selectedIndex].id, dimensions));
});
$("units").addEventListener("input", () => {
  if (!sliding) remember();
  sliding = true;
  choose({ units: Number((10 ** $("units").valueAsNumber).toPrecision(2)) }, state.notice);
});
$("units").addEventListener("change", () => { sliding = false; });
$("scale").addEventListener("change", () => reframe({ scale: $("scale").checked }));
$("undo").addEventListener("click", undo);
$("dismiss").addEventListener("click", () =>
  change(state.notice ? { notice: "" } : { dismissed: cloud(dimensions).table.id }));
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("dialog *, textarea, [type=number]");
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !typing) undo();
});
