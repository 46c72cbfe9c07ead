"""Writes the folder of a table's PCA: CSV files, figures and report.html."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lab.analysis.advice import recommend, rules
from lab.analysis.cautions import find_cautions
from lab.analysis.result import Analysis
from lab.analysis.tables import by_component, by_row, by_variable, cross_validation
from lab.core.arrays import Columns
from lab.core.version import VERSION
from lab.pages.conventions import conventions
from lab.pages.summary import variance_table, variance_title, what_was_analysed
from lab.report.folder import Destination, writing
from lab.report.page import Section, render_page
from lab.views.biplot import biplot
from lab.views.exhibit import Exhibit
from lab.views.loadings import loadings
from lab.views.saving import save_exhibits
from lab.views.scree import scree
from lab.views.variance_lost import variance_lost

PAGE = "report.html"
ROOMY_CELLS = 250_000  # in the scores, or in the five files of variables, unless k asks for more


def write_report(
    analysis: Analysis,
    destination: Destination,
    source: Path,
    *,
    chosen: bool = False,
    color: str | None = None,
    pairs: Sequence[tuple[int, int]] = (),
    plots: bool = True,
) -> tuple[Path, list[str]]:
    """Returns the folder used, and notes on what the files leave out and on what was kept.

    `chosen` says that the user picked the number of components, so that all are saved.
    """
    advice, warnings = recommend(analysis), find_cautions(analysis)
    of_rows = of_variables = analysis
    if not chosen:
        of_variables = analysis.first(max(2, ROOMY_CELLS // (5 * len(analysis.variables))))
        of_rows = analysis.first(max(2, ROOMY_CELLS // analysis.rows_used))
    notes = [
        f"To stay small, the files of {what} hold {saved.k} of the {analysis.k:,} components. "
        "Give -k to save more."
        for what, saved in (("variables", of_variables), ("rows", of_rows))
        if saved.k < analysis.k and (what == "variables" or analysis.has_rows)
    ]
    exhibits = _exhibits(analysis, of_variables, color, pairs)
    tables = _tables(analysis, of_variables, of_rows)
    record = {"command": "analyze", "source": source.name, "version": VERSION}
    record |= {"matrix": analysis.matrix, "solver": analysis.solver}

    with writing(destination, inputs=[source]) as draft:
        draft.record = record
        figures = save_exhibits(exhibits, draft.path, "png" if plots else None, tables)
        sections = [
            Section("What was analysed", [what_was_analysed(analysis)], bullets=analysis.notes),
            *([Section("Take care", [warning.text for warning in warnings])] if warnings else []),
            replace(
                figures[0],
                tables={variance_title(analysis, chosen): variance_table(analysis, chosen)},
            ),
            Section("How many components", [advice.reason], table=rules(analysis)),
            *figures[1:],
            Section(
                "Why other tools give other numbers",
                ["With their default settings they differ in convention, and none is wrong."],
                table=conventions(),
            ),
            Section("The numbers", [_FILES, *notes], files=[f"{name}.csv" for name in tables]),
        ]
        verdict = " ".join([advice.reason, *(warning.headline for warning in warnings)])
        page = render_page(
            f"PCA of {source.name}",
            verdict,
            sections,
            tone="bad" if warnings else "plain",
            footer=f"Made by pca-lab {VERSION}.",
        )
        (draft.path / PAGE).write_text(page, encoding="utf-8")
    return draft.folder, [*notes, *draft.notes]


_FILES = (
    "components.csv holds the unit eigenvectors. A contribution is a variable's share of a "
    "component, and cos² is a component's share of a variable."
)


def _exhibits(
    analysis: Analysis, saved: Analysis, color: str | None, pairs: Sequence[tuple[int, int]]
) -> list[Exhibit]:
    exhibits = [Exhibit("scree", scree.title, {"": scree(analysis)})]
    if not pairs and analysis.complete.k > 1:
        pairs = [(1, 2)]
    for a, b in dict.fromkeys(pairs):
        name = "biplot" if (a, b) == (1, 2) else f"biplot_{a}_{b}"
        drawing = biplot(analysis.first(max(a, b, 2)), components=(a, b), color=color)
        exhibits.append(Exhibit(name, f"Biplot of PC{a} and PC{b}", {"": drawing}))
    exhibits.append(Exhibit("loadings", loadings.title, {"": loadings(saved)}))
    exhibits.append(Exhibit("variance_lost", variance_lost.title, {"": variance_lost(analysis)}))
    return exhibits


def _tables(analysis: Analysis, saved: Analysis, of_rows: Analysis) -> dict[str, Columns]:
    tables = {
        "eigenvalues": by_component(analysis),
        "components": by_variable(saved, saved.components.T),
        "correlations": by_variable(saved, saved.correlations),
        "contributions": by_variable(saved, saved.contributions),
        "cos2": by_variable(saved, saved.cos2),
        "how_many": rules(analysis),
    }
    if curve := cross_validation(analysis):
        tables["cross_validation"] = curve
    if of_rows.has_rows:
        tables["scores"] = by_row(of_rows, of_rows.scores)
    if of_rows.has_rows and of_rows.rows_used * of_rows.k <= ROOMY_CELLS / 2:
        tables["row_contributions"] = by_row(of_rows, of_rows.row_contributions)
        tables["row_cos2"] = by_row(of_rows, of_rows.row_cos2)
    return tables
