// Shortens column names so that they can still be told apart.

const known = new WeakMap(); // a table's names, by limit: this is asked for at every frame

function sharedStart(first, second = []) {
  const differs = first.findIndex((letter, place) => letter !== second[place]);
  return differs < 0 ? first.length : differs;
}

/** Keeps the start of a name, and the stretch where it parts from the name that is most like it. */
function shorten(letters, shared, limit) {
  if (letters.length <= limit) return letters.join("");
  if (shared < limit - 4) return `${letters.slice(0, limit - 1).join("")}…`;
  const head = Math.floor(limit / 4), room = limit - head - 1;
  const from = Math.min(shared - 2, letters.length - room), end = from + room < letters.length ? "…" : "";
  return `${letters.slice(0, head).join("")}…${letters.slice(from, from + room - end.length).join("")}${end}`;
}

function distinctNames(names, limit) {
  const sorted = names.toSorted();
  const short = names.map((name) => {
    const letters = [...name], place = sorted.indexOf(name);
    const shared = Math.max(...[-1, 1].map((side) => sharedStart(letters, [...sorted[place + side] ?? ""])));
    return shorten(letters, shared, limit);
  });
  const clashes = (name) => short.indexOf(name) !== short.lastIndexOf(name);
  return short.map((name, column) => clashes(name) ? `${name} (${column + 1})` : name);
}

export function shortNames(names, limit) {
  if (!known.has(names)) known.set(names, {});
  return known.get(names)[limit] ??= distinctNames(names, limit);
}
