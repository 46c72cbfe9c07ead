// Shortens the names of columns or rows so that they can still be told apart.

const known = new WeakMap(); // a table's names, by limit: this is asked for at every frame

function sharedStart(first, second = []) {
  const differs = first.findIndex((letter, place) => letter !== second[place]);
  return differs < 0 ? first.length : differs;
}

const cut = (letters, limit) => letters.length <= limit ? letters.join("") : `${letters.slice(0, limit - 1).join("").trimEnd()}…`;

/** Keeps the start of a name, and the word at which it parts from the name that is most like it. */
function shorten(letters, shared, limit) {
  if (letters.length <= limit || shared < limit - 4) return cut(letters, limit);
  const head = letters.slice(0, Math.floor(limit / 4)), room = limit - head.length - 1;
  const wordStart = letters.slice(0, shared).findLastIndex((letter) => /[\s_.-]/.test(letter)) + 1;
  const from = Math.max(wordStart, shared - Math.floor(room / 2));
  return `${head.join("").trimEnd()}…${cut(letters.slice(from), room)}`;
}

function distinctNames(names, limit) {
  const sorted = names.toSorted().map((name) => [...name]), short = new Map(), uses = new Map();
  sorted.forEach((letters, place) => {
    const shared = Math.max(sharedStart(letters, sorted[place - 1]), sharedStart(letters, sorted[place + 1]));
    const text = shorten(letters, shared, limit);
    short.set(letters.join(""), text);
    uses.set(text, (uses.get(text) ?? 0) + 1);
  });
  return names.map((name) => short.get(name)).map((text, place) => uses.get(text) > 1 ? `${text} (${place + 1})` : text);
}

export function shortNames(names, limit) {
  if (!known.has(names)) known.set(names, {});
  return known.get(names)[limit] ??= distinctNames(names, limit);
}
