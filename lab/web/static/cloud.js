// The tables and their edits, and the cloud of points that the chosen columns make of them.

import { shortNames } from "./names.js";
import { change, offer, state } from "./state.js";

export const tables = () => [...offer.presets, ...state.tables];
const withId = (list, id) => list.find((each) => each.id === id);

export const firstColumns = (id, dimensions) => ({ id, columns: [0, 1, 2].slice(0, dimensions), units: 1 });

export const firstPreset = (dimensions) =>
  firstColumns(offer.presets.find((table) => table.dimensions[0] === dimensions).id, dimensions);

export const tableBehind = (id) => withId(tables(), withId(state.edits, id)?.source ?? id);

/** The changes that put a new table in the menu, and in each view that it has the columns for. */
export function adopting(table) {
  const chosen = Object.fromEntries(table.dimensions.map((count) => [count, firstColumns(table.id, count)]));
  return {
    tables: [...state.tables.filter(({ id }) => id !== table.id), table],
    chosen: { ...state.chosen, ...chosen },
    dismissed: null,
  };
}

/** The {id, title} of each table and edit that a view can show. */
export function menu(dimensions) {
  return tables().flatMap((table, place, all) => {
    if (!table.dimensions.includes(dimensions)) return [];
    const title = table.title + (all.slice(place + 1).some((later) => later.title === table.title) ? " (earlier)" : "");
    const edits = state.edits.filter(({ source }) => source === table.id)
      .map(({ id }, index) => ({ id, title: `${title}, edited${index ? ` ${index + 1}` : ""}` }));
    return [{ id: table.id, title }, ...edits];
  });
}

function allRows(id) {
  return Object.assign([...tableBehind(id).rows], withId(state.edits, id)?.rows);
}

/** A row is plotted unless it was deleted, or has no number in one of the plotted columns. */
export function cloud(dimensions) {
  const { id, columns, units } = state.chosen[dimensions];
  const table = tableBehind(id), rows = allRows(id);
  const present = [...rows.keys()].filter((row) => rows[row]);
  const plotted = present.filter((row) => columns.every((column) => rows[row][column] !== null));
  return {
    table,
    columns,
    units,
    edited: id !== table.id,
    rows: plotted,
    total: present.length,
    names: columns.map((column) => table.names[column]),
    points: plotted.map((row) => columns.map((column) => rows[row][column])),
  };
}

/** The part of a request that describes the data. */
export function describe(dimensions) {
  const { points, names, units } = cloud(dimensions);
  return { points, names, scale: state.scale, y_factor: units };
}

/** The plotted columns' names, cut to `limit` letters, and marked where Units has changed one. */
export function labels({ table, columns, units }, limit) {
  const names = shortNames(table.names, limit);
  return columns.map((column, axis) => names[column] + (axis === 1 && units !== 1 ? ` × ${units}` : ""));
}

export const axisTitles = (shown, treatment) =>
  labels(shown, 28).map((label) => treatment ? `${label}, ${treatment}` : label);

export function rowCount({ rows, total }) {
  const [plotted, all] = [rows.length, total].map((count) => count.toLocaleString("en"));
  if (rows.length === total) return `${all} row${total === 1 ? "" : "s"}`;
  return `${plotted} of ${all} rows: the others lack a value in a plotted column`;
}

/** Moves the 2D cloud's point `index` or, past the end, adds one. A null `point` deletes it. */
export function setPoint(index, point) {
  const { table, columns, rows: plotted } = cloud(2), { id } = state.chosen[2], rows = allRows(id);
  const row = plotted[index] ?? rows.length;
  const cells = point && [...(rows[row] ?? table.names.map(() => null))];
  point?.forEach((value, axis) => { cells[columns[axis]] = value; });

  // The first change makes a copy, so the table itself stays in the menu too.
  const edit = withId(state.edits, id) ?? { id: `edit ${Date.now()}`, source: id, rows: {} };
  const edited = { ...edit, rows: { ...edit.rows, [row]: cells } };
  const follow = ([count, choice]) => [count, choice.id === id ? { ...choice, id: edit.id } : choice];
  change({
    edits: state.edits.includes(edit) ? state.edits.with(state.edits.indexOf(edit), edited) : [...state.edits, edited],
    chosen: Object.fromEntries(Object.entries(state.chosen).map(follow)),
  });
}
