// The numbers beside the 2D view: the shares, the hand calculation and the scores.

import { labels, rowCount } from "./cloud.js";
import { $, clear, componentShares, fixed, html, number, percent, sayAnswer, showShares, showTable } from "./dom.js";

const SCORE_ROWS = 200;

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
  $("steps").replaceChildren(html("tbody", {}, ...shown.steps.map(stepRow)));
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

/** A long table shows the stretch of rows that holds the selected point. */
export function showScores({ cloud, scores, spreads }, selected) {
  const first = SCORE_ROWS * Math.floor(selected / SCORE_ROWS), total = cloud.points.length;
  const rows = cloud.points.slice(first, first + SCORE_ROWS).map(([x, y], index) => {
    const row = cloud.rows[first + index];
    return [
      cloud.table.row_names?.[row] || row + 1,
      ...[x, y * cloud.units].map((value) => coordinate(value, spreads?.[0])),
      ...[0, 1].map((component) => scores ? score(scores[first + index][component], component, spreads) : number(null)),
    ];
  });
  showTable($("scores"), ["", ...labels(cloud, 12), "PC1", "PC2"], rows);
  $("scores").dataset.first = first;
  $("score-count").textContent = total > SCORE_ROWS
    ? `${first + 1}–${first + rows.length} of ${total}` : `${total} point${total === 1 ? "" : "s"}`;
  const row = selected !== null && $("scores").tBodies[0].rows[selected - first];
  if (row) {
    row.className = "selected";
    const pane = $("scores").parentNode;
    pane.scrollTop = row.offsetTop - pane.clientHeight / 2;
  }
}

export function onScoreChosen(select) {
  $("scores").addEventListener("click", ({ target }) => {
    const row = target.closest("tbody tr");
    if (row) select(Number($("scores").dataset.first) + row.sectionRowIndex);
  });
}
