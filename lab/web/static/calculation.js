// The numbers beside the 2D view: the shares, the hand calculation and the scores.

import { labels, rowCount } from "./cloud.js";
import {
  $, clear, componentShares, fixed, html, number, percent, sayAnswer, setChildren, showShares, showTable, tableRow,
} from "./dom.js";
import { shortNames } from "./names.js";

const SPARE_ROWS = 4; // drawn beyond each end of the pane
const ROW_EMS = 1.6; // as in style.css

const pane = $("scores").parentNode;
let drawScores = () => {}, revealed = null, view = { top: 0, height: 0, row: 22 };

// S_xx is written with a subscript.
const subscripted = (text) => text.split(/_([a-z]+)/).map((part, index) => index % 2 ? html("sub", {}, part) : part);

function stepRow({ title, formula, values, percentages }) {
  const value = ([name, amount]) =>
    html("span", {}, ...subscripted(name), " ", html("b", {}, percentages ? percent(amount) : number(amount)));
  return html("tr", {},
    html("th", {}, title, html("small", {}, ...subscripted(formula))),
    html("td", {}, ...Object.entries(values).map(value)));
}

export function showCalculation(shown) {
  sayAnswer($("points-sentence"), shown.waiting ? null : shown, shown.verdict);
  $("points-rows").textContent = rowCount(shown.cloud);
  $("matrix").textContent = shown.matrix ?? "";
  if (!shown.steps) return clear("points-shares", "steps");
  showShares($("points-shares"), componentShares(shown.shares));
  setChildren($("steps"), html("tbody", {}, ...shown.steps.map(stepRow)));
}

// Far from the origin, it takes more digits to tell the points apart.
const coordinate = (value, spread) =>
  number(value, 4 + Math.max(0, Math.min(11, Math.floor(Math.log10(Math.abs(value) / spread)) || 0)));

/** A component's scores share their decimals: PC1's, unless those would hide a thin cloud's PC2. */
function score(value, component, spreads) {
  const [first, own] = [spreads[0], spreads[component] || spreads[0]].map((spread) => Math.floor(Math.log10(spread)));
  const decimals = Math.max(3 - first, 2 - own);
  return decimals > 6 || decimals < -3 ? number(value, 3) : fixed(value, Math.max(decimals, 0));
}

/** Only the rows in sight are in the page, with margins in place of the rest, or a drag would crawl. */
export function showScores({ cloud, scores, spreads }, selected) {
  const total = cloud.points.length, rowNames = cloud.table.row_names;
  const row = (index) => {
    const [x, y] = cloud.points[index], place = cloud.rows[index];
    return tableRow([
      (rowNames && shortNames(rowNames, 11)[place]) || place + 1,
      ...[x, y * cloud.units].map((value) => coordinate(value, spreads?.[0])),
      ...[0, 1].map((component) => scores ? score(scores[index][component], component, spreads) : number(null)),
    ], { "data-index": index, title: rowNames?.[place] ?? "", class: index === selected ? "selected" : "" });
  };
  drawScores = () => {
    const count = Math.min(total, Math.ceil(view.height / view.row) + 2 * SPARE_ROWS);
    const first = Math.max(0, Math.min(total - count, Math.floor(view.top / view.row) - SPARE_ROWS));
    showTable($("scores"), ["", ...labels(cloud, 12), "PC1", "PC2"], Array.from({ length: count }, (_, index) => row(first + index)));
    $("scores").style.marginBlock = `${first * view.row}px ${(total - first - count) * view.row}px`;
  };
  drawScores();
  $("score-count").textContent = `${total.toLocaleString("en")} point${total === 1 ? "" : "s"}`;
  if (selected !== null && selected !== revealed) {
    pane.scrollTop = selected * view.row - view.height / 2;
    measure();
  }
  revealed = selected;
}

function measure() {
  const em = parseFloat(getComputedStyle(document.documentElement).fontSize);
  view = { top: pane.scrollTop, height: pane.clientHeight, row: ROW_EMS * em };
  drawScores();
}

export function onScoreChosen(select) {
  $("scores").addEventListener("click", ({ target }) => {
    const row = target.closest("tbody tr");
    if (row) select(revealed = Number(row.dataset.index));
  });
}

pane.addEventListener("scroll", measure);
new ResizeObserver(measure).observe(pane);
