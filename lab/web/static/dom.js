// Building the page. Text goes in as text nodes, so a user's column name is never markup.

export const BLUE = "var(--blue)", VERMILION = "var(--vermilion)", GREEN = "var(--green)";
export const PURPLE = "var(--purple)", INK = "var(--ink)", GREY = "var(--grey)";

export const $ = (id) => document.getElementById(id);

export function fill(node, { colour, ...attributes }, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (colour) node.style.setProperty("--colour", colour);
  node.append(...children);
  return node;
}

export const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

/** Like `replaceChildren`, but it keeps the nodes that it can, which spares most of a frame's layout. */
export function setChildren(parent, ...wanted) {
  const present = [...parent.childNodes];
  for (const extra of present.slice(wanted.length)) extra.remove();
  wanted.forEach((node, place) => {
    const old = present[place];
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (old.nodeType === Node.TEXT_NODE) old.data === node.data || (old.data = node.data);
    else if (!old.isEqualNode(node)) {
      for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
      for (const name of node.getAttributeNames()) {
        if (old.getAttribute(name) !== node.getAttribute(name)) old.setAttribute(name, node.getAttribute(name));
      }
      setChildren(old, ...node.childNodes);
    }
  });
}

export function number(value, digits = 4) {
  if (value === null) return "–";
  const size = Math.abs(value);
  const text = size && (size < 1e-4 || size >= Math.max(1e7, 10 ** digits))
    ? value.toExponential(digits - 1).replace(/\.?0*e\+?/, "e")
    : String(Number(value.toPrecision(Math.max(digits, Math.ceil(Math.log10(size))))));
  return text.replaceAll("-", "−");
}

export const fixed = (value, decimals) =>
  value.toFixed(decimals).replace(/^-(?=[0.]+$)/, "").replace("-", "−");

export const percent = (share) => `${(100 * share).toFixed(2)}%`;

/** Refills a menu only when it must, which keeps the keyboard's place in it. */
export function showMenu(menu, labels, chosen) {
  if (labels.join("\n") !== [...menu.options].map((option) => option.textContent).join("\n")) {
    menu.replaceChildren(...labels.map((label) => html("option", {}, label)));
  }
  menu.selectedIndex = chosen;
}

/** Leaves a box alone while the user is typing in it. */
export function showNumber(box, value) {
  if (document.activeElement !== box) box.value = value ?? "";
}

export const tableRow = ([first, ...rest], attributes = {}) =>
  html("tr", attributes, html("th", {}, first), ...rest.map((cell) => html("td", {}, cell)));

export function showTable(table, header, rows) {
  setChildren(table,
    html("thead", {}, html("tr", {}, ...header.map((name) => html("th", {}, name)))),
    html("tbody", {}, ...rows),
  );
}

/** A bar split into `parts`, each {name, text, share, colour}. */
export function showShares(node, parts) {
  const label = ({ name, text, colour }) => html("span", { colour }, `${name} `, html("b", {}, text));
  const piece = ({ share, colour }) => html("span", { style: `width: ${100 * share}%`, colour });
  setChildren(node,
    html("div", { class: "labels" }, ...parts.map(label)),
    html("div", { class: "bar" }, ...parts.map(piece)),
  );
}

export const componentShares = (shares) => shares.map((share, index) => (
  { name: `PC${index + 1}`, text: percent(share), share, colour: [BLUE, VERMILION, GREEN][index] }
));

export function showLegend(node, entries) {
  setChildren(node, ...entries.map(([text, colour, style = ""]) => html("li", { colour, class: style }, text)));
}

export const showText = (node, text) => setChildren(node, ...(text ? [new Text(text)] : []));

export function say(node, text, warning = false) {
  showText(node, text);
  node.classList.toggle("warning", warning);
}

/** An answer's error or caution comes before its `sentence`. Until the first answer, Python is starting. */
export function sayAnswer(node, answer, sentence) {
  const warning = answer?.error || answer?.caution;
  say(node, answer ? warning || sentence : "Starting Python. The numbers will follow in a moment.", Boolean(warning));
}

export function clear(...ids) {
  for (const id of ids) $(id).replaceChildren();
}

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
