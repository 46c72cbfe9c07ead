// The view as the part of an address after #, which a browser sends to nobody. It never holds code.

import { adopting, cloud, firstColumns, tableBehind, tables } from "./cloud.js";
import { offer, state } from "./state.js";

export const MAX_POINTS = 100;
const VIEWS = ["points", "hand", "race", "space"];
const LEFT_OUT = "own";

export const dimensionsOf = (view) => view === "space" ? 3 : 2;

function checked(value, isRight) {
  if (!isRight) throw new RangeError();
  return value;
}

function numbers(text, count) {
  const values = text.split(",").map((part) => part.trim() ? Number(part) : NaN);
  return checked(values, values.length === count && values.every(Number.isFinite));
}

const within = (low, high) => (text) => checked(Number(text), numbers(text, 1)[0] >= low && Number(text) <= high);
const oneOf = (choices) => (text) => checked(text, choices().includes(text));
const flag = (text) => oneOf(() => ["0", "1"])(text) === "1";
const offered = (name) => offer.solvers.some((solver) => solver.name === name);

// Each setting's name in a link: its key in the state, how it is read, and the view that it is for.
const SETTINGS = {
  scale: ["scale", flag],
  regression: ["regression", flag, "points"],
  angle: ["angle", within(0, 180), "hand"],
  solvers: ["solvers", (text) => [...new Set(text.split(","))].filter(Boolean).map((name) => checked(name, offered(name))), "race"],
  objective: ["objective", oneOf(() => offer.objectives.map(({ name }) => name)), "race"],
  start: ["start", (text) => checked(numbers(text, 2), numbers(text, 2).some(Boolean)), "race"],
  step_size: ["stepSize", within(1e-300, 1e300), "race"],
  max_steps: ["maxSteps", (text) => checked(Number(text), Number.isInteger(within(1, 5000)(text))), "race"],
};
const INITIAL = { ...state };

export const givenSolvers = () => offer.solvers.filter(({ own }) => own).map(({ name }) => name);
const defaults = () => ({ ...INITIAL, solvers: [...INITIAL.solvers, ...givenSolvers()] });

/** How a link gives the data. A user's own numbers go in only `withOwn`, when they ask for a link. */
function dataFields(withOwn) {
  const { table, columns, edited, names, points } = cloud(dimensionsOf(state.view));
  const isPublic = offer.presets.includes(table) || table.fromLink;
  if (!edited && (offer.presets.includes(table) || table.id === offer.table?.id)) {
    return [["data", table.title], ...(columns.some((column, axis) => column !== axis) ? [["columns", columns]] : [])];
  }
  if (points.length > MAX_POINTS || !(isPublic || withOwn)) return [["data", LEFT_OUT]];
  return [["points", points.join(";")], ...names.map((name) => ["name", name])];
}

export function writeLink({ withOwn = false } = {}) {
  const values = { ...state, solvers: state.solvers.filter(offered) }, { units } = state.chosen[dimensionsOf(state.view)];
  const settings = Object.entries(SETTINGS)
    .filter(([, [key, , view = state.view]]) => view === state.view && String(values[key]) !== String(defaults()[key]))
    .map(([name, [key]]) => [name, values[key] === true ? 1 : values[key]]);
  const fields = [["view", state.view], ...dataFields(withOwn), ...(units === 1 ? [] : [["units", units]]), ...settings];
  return `#${new URLSearchParams(fields)}`.replace(/%2C|%3B|%3A/g, decodeURIComponent);
}

export const holdsTheData = (link) => new URLSearchParams(link.slice(1)).get("data") !== LEFT_OUT;

function tableOfPoints(text, given, dimensions) {
  const rows = text.split(";").filter(Boolean).map((point) => numbers(point, dimensions));
  const names = ["x", "y", "z"].slice(0, dimensions).map((name, axis) => given[axis] || name);
  const table = {
    id: `link ${names} ${text}`, title: "From a link", names, rows, row_names: null, notes: [], credit: "",
    dimensions: [2, 3].slice(0, dimensions - 1), fromLink: true,
  };
  return checked(table, rows.length <= MAX_POINTS);
}

function tableCalled(title, dimensions) {
  const found = tables().findLast((table) => table.title === title && table.dimensions.includes(dimensions));
  return checked(found, found);
}

function columnsOf(table, text, dimensions) {
  const columns = numbers(text, dimensions);
  return checked(columns, new Set(columns.filter((column) => column in table.names)).size === dimensions);
}

/** The changes that show what a link holds. A part that cannot be used is named in the notice. */
export function readLink(link) {
  const fields = new URLSearchParams(link.slice(1)), unused = new Set(fields.keys());
  const read = (name, reader, otherwise) => {
    try {
      const value = fields.has(name) ? reader(fields.get(name)) : otherwise;
      unused.delete(name);
      return value;
    } catch {
      return otherwise;
    }
  };
  const view = read("view", oneOf(() => VIEWS), "points"), dimensions = dimensionsOf(view);
  const changes = { view, ran: null };
  for (const [name, [key, reader, only = view]] of Object.entries(SETTINGS)) {
    if (only === view) changes[key] = read(name, reader, defaults()[key]);
  }

  const own = read("points", (text) => tableOfPoints(text, read("name", () => fields.getAll("name"), []), dimensions));
  if (own) Object.assign(changes, adopting(own));
  const table = own ?? read("data", (title) => title === LEFT_OUT ? null : tableCalled(title, dimensions));
  const choice = table ? firstColumns(table.id, dimensions) : { ...state.chosen[dimensions] };
  choice.columns = read("columns", (text) => columnsOf(table ?? tableBehind(choice.id), text, dimensions), choice.columns);
  if (dimensions === 2) choice.units = read("units", within(1e-3, 1e3), choice.units);
  changes.chosen = { ...(changes.chosen ?? state.chosen), [dimensions]: choice };
  changes.notice = [
    holdsTheData(link) ? "" : "This link was made on a table that is not in it, so the data here may be different.",
    unused.size ? `This part of the link cannot be used here, and was left out: ${[...unused].join(", ")}.` : "",
  ].join(" ").trim();
  return changes;
}
