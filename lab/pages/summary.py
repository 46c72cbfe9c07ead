"""The parts of the report that the page and the terminal share, and the terminal's version."""

import numpy as np

from lab.analysis.advice import recommend, rules
from lab.analysis.result import Analysis
from lab.analysis.tables import by_variable, weightiest
from lab.report.tables import Tabular, as_frame
from lab.report.terminal import print_table, say
from lab.views.variance_lost import describe_loss

SHOWN_COMPONENTS, SHOWN_VARIABLES, SHOWN_LOADINGS = 12, 25, 6


def what_was_analysed(analysis: Analysis) -> str:
    d = len(analysis.variables)
    size = f"{analysis.rows_used:,} rows and {d:,} variable{'s' * (d > 1)}"
    whitened = " The scores are whitened." if analysis.whiten and analysis.has_rows else ""
    return f"PCA of {size}, from {analysis.matrix}, by the solver {analysis.solver}.{whitened}"


def variance_table(analysis: Analysis, chosen: bool) -> Tabular:
    table = {
        "component": np.array(analysis.component_names),
        "eigenvalue": analysis.eigenvalues,
        "standard deviation": np.sqrt(analysis.eigenvalues),
        "share": np.array([f"{share:.2%}" for share in analysis.explained_ratio]),
        "cumulative": np.array([f"{share:.2%}" for share in analysis.cumulative_ratio]),
    }
    return as_frame(table).head(shown_components(analysis, chosen))


def variance_title(analysis: Analysis, chosen: bool) -> str:
    return "Variance" + _cut(shown_components(analysis, chosen), analysis.k)


def shown_components(analysis: Analysis, chosen: bool) -> int:
    """As many as the user asked for or the advice keeps, and the first that is not kept."""
    wanted = analysis.k if chosen else recommend(analysis).k + 1
    return min(analysis.k, max(SHOWN_COMPONENTS, wanted))


def print_summary(analysis: Analysis, chosen: bool) -> None:
    """`chosen` says that the user picked the number of components."""
    say(what_was_analysed(analysis))
    for note in analysis.notes:
        say(f"Note: {note}")
    say()
    print_table(variance_table(analysis, chosen), variance_title(analysis, chosen))
    say()
    few = analysis.first(min(analysis.k, SHOWN_LOADINGS))
    table = as_frame(by_variable(few, few.loadings)).iloc[weightiest(few, SHOWN_VARIABLES)].copy()
    for name in few.component_names:
        table[name] = np.array([f"{x:z.3f}" if few.scale else f"{x:z.4g}" for x in table[name]])
    cut = _cut(SHOWN_VARIABLES, len(few.variables), "weightiest")
    cut += f", on the first {few.k} components" if few.k < analysis.k else ""
    print_table(table, f"Loadings: eigenvector × √(eigenvalue){cut}")
    say()
    print_table(rules(analysis), "How many components")
    say()
    advice = recommend(analysis)
    say(advice.reason)
    say(describe_loss(analysis, analysis.k if chosen else max(1, advice.k)))
    for caution in analysis.cautions:
        say(f"Caution: {caution}")


def _cut(shown: int, size: int, which: str = "first") -> str:
    return f" (the {which} {shown} of {size:,})" if size > shown else ""
