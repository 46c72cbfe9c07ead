// All that the user has entered or chosen. Controls call `change`, and each view is drawn from this.

const UNDO_DEPTH = 200;

/** What the server or the site provides: `presets`, `table`, `solvers`, `objectives`, `exported`. */
export const offer = {};

export const state = {
  view: "points",
  tables: [], // the user's own, which never change once read
  edits: [], // {id, source, rows}: a table with some rows replaced, or null where deleted
  chosen: {}, // by the number of dimensions: {id, columns, units}, of a table or an edit
  scale: false,
  regression: false,
  angle: 120,
  solvers: ["numerical_gd", "gradient_ascent", "power"],
  objective: "inverse_variance",
  start: [-1, 2], // off the diagonals, which are eigenvectors of every standardised cloud
  stepSize: null, // automatic
  maxSteps: 200,
  editing: false,
  code: null, // the editor's text, once it differs from the example
  ran: null, // {code, solvers}, as they were when Run was pressed
  plane: true,
  feet: true,
  spin: !matchMedia("(prefers-reduced-motion: reduce)").matches,
  camera: { around: -1.37, above: 0.36, zoom: 1 },
  notice: "", // about the last action
  dismissed: null, // the table whose notes were closed
  framing: 0, // counts the changes after which the plots should zoom to fit
};

const past = [], listeners = [];

export const onChange = (listener) => listeners.push(listener);

export function change(changes = {}) {
  Object.assign(state, changes);
  for (const listener of listeners) listener();
}

export const reframe = (changes) => change({ ...changes, framing: state.framing + 1 });

/** Call this before a change of the data. Tables that were opened stay in the menu after an undo. */
export function remember() {
  past.push({ chosen: state.chosen, edits: state.edits });
  if (past.length > UNDO_DEPTH) past.shift();
}

export const canUndo = () => past.length > 0;

export function undo() {
  if (canUndo()) reframe({ ...past.pop(), notice: "" });
}
