// What the user has entered. The server keeps nothing between requests.

import { $ } from "./dom.js";

const UNDO_DEPTH = 200;
const past = [];
const listeners = [];

// A cloud is {table, columns, points, edited}, and is replaced rather than changed.
// `framing` counts the changes after which the plots should zoom to fit.
export const state = { clouds: {}, framing: 0 };

export const onChange = (listener) => listeners.push(listener);

export function changed({ reframe = false } = {}) {
  if (reframe) state.framing += 1;
  $("undo").disabled = !past.length;
  for (const listener of listeners) listener();
}

export function cloudFrom(table, columns) {
  return { table, columns, points: table.rows.map((row) => columns.map((column) => row[column])) };
}

/** `units` is the slider's value, for a change that also moves it. */
export function remember(units) {
  past.push({ clouds: { ...state.clouds }, units });
  if (past.length > UNDO_DEPTH) past.shift();
}

export function undo() {
  if (!past.length) return;
  const { clouds, units = $("units").value } = past.pop();
  state.clouds = clouds;
  $("units").value = units;
  changed({ reframe: true });
}

export function setPoints(points) {
  state.clouds[2] = { ...state.clouds[2], points, edited: true };
  changed();
}

export const unitFactor = () => Number((10 ** $("units").valueAsNumber).toPrecision(2));

/** The part of a request that describes the data. */
export function describe(dimensions) {
  const { table, columns, points } = state.clouds[dimensions];
  return {
    points,
    names: columns.map((column) => table.names[column]),
    scale: $("scale").checked,
    y_factor: dimensions === 2 ? unitFactor() : 1,
  };
}
