"""`lab.pca`: from an array, a DataFrame, a file or a matrix to an `Analysis`."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from lab.analysis.matrix import refuse_a_matrix, stand_in_rows, without_marks
from lab.analysis.result import Analysis
from lab.analysis.retention import count_for_share
from lab.core.arrays import Array
from lab.core.centring import NotFinite
from lab.core.errors import InputError, listed
from lab.core.problem import Problem
from lab.data.cells import open_table, read_bytes
from lab.data.columns import to_table
from lab.data.frames import is_frame, plain_table, sheet_of
from lab.data.sheet import to_sheet
from lab.data.table import Table
from lab.engine.fit import solve

SolverChoice = str | Callable[..., Any]


def pca(
    table: Any = None,
    k: float | None = None,
    scale: bool = True,
    solver: SolverChoice = "auto",
    *,
    cov: Any = None,
    n: int | None = None,
    names: Sequence[str] | None = None,
    ddof: int = 1,
    whiten: bool = False,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    label: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    **options: Any,
) -> Analysis:
    """The PCA of an array, a DataFrame or a file; or of the matrix `cov`, made from `n` rows.

    `k` is a number of components or a share of the variance, such as 0.9; left out, it is all.
    `scale` standardises the variables, and `whiten` gives each score a variance of 1. `names`
    are an array's column names. `columns` and `exclude` choose the variables, and `label` names
    a column to keep as a label. `sheet` to `header` settle what a file leaves in doubt. Other
    options, such as `max_steps`, go to the solver.
    """
    if (table is None) == (cov is None):
        raise InputError(
            "Give either a table or a matrix: lab.pca(table) or lab.pca(cov=C, n=145)."
        )
    if isinstance(table, Mapping):
        raise InputError("Give the columns as a DataFrame: lab.pca(pandas.DataFrame(columns)).")
    if (cov is None) != (n is None):
        raise InputError("A matrix (cov) and n, the number of rows it was made from, go together.")
    given = table if cov is None else cov
    is_file = isinstance(given, str | os.PathLike)
    if names is not None and (is_file or is_frame(given)):
        raise InputError("names is for an array. A file or a DataFrame has names of its own.")
    if not is_file and {sheet, encoding, decimal, header} != {None}:
        raise InputError("sheet, encoding, decimal and header apply only to a file.")

    options |= {"k": k, "scale": scale, "ddof": ddof, "solver": solver, "whiten": whiten}
    index = given.index if is_frame(given) else None
    as_it_stands = cov is None and not is_file and all(x is None for x in (columns, exclude, label))
    if as_it_stands and (plain := plain_table(given, names)):
        refuse_a_matrix(plain)
        with suppress(NotFinite):
            return analyse(plain, index=index, **options)

    if is_file:
        source = open_table(read_bytes(given), Path(given).name, sheet=sheet, encoding=encoding)
        whole = to_sheet(source if cov is None else without_marks(source), decimal, header)
    else:
        whole = sheet_of(given, names)
    if cov is not None:
        return analyse(stand_in_rows(whole, columns, exclude, ddof), n=n, **options)
    is_array = not is_file and index is None
    if is_array:  # its columns have no names to go by later, so they keep their order
        options["array_columns"] = [column.name for column in whole.columns]
        if not isinstance(columns, str | None):
            places = {name: place for place, name in enumerate(options["array_columns"])}
            columns = sorted(columns, key=lambda name: places.get(name, 0))
    data, kept = to_table(whole, columns, exclude, label=label, any_name=is_array)
    refuse_a_matrix(data)
    return analyse(data, index=None if index is None else index[kept], **options)


def analyse(
    table: Table,
    *,
    k: float | None = None,
    scale: bool = True,
    ddof: int = 1,
    solver: SolverChoice = "auto",
    whiten: bool = False,
    n: int | None = None,
    index: Any = None,
    array_columns: Sequence[str] = (),
    **options: Any,
) -> Analysis:
    """The PCA of a table. With `n`, its rows only stand in for a matrix made from n rows."""
    if n is not None and (isinstance(n, bool) or not isinstance(n, Integral) or not 1 < n < 1e15):
        raise InputError(f"n is the number of rows behind the matrix: 2 or more, not {n!r}.")
    problem = Problem(table.values, scale=scale, ddof=ddof, names=table.names)
    table = replace(table, values=problem.X)
    notes, analysed = list(table.notes), ~problem.constant
    if not analysed.all():
        notes += problem.notes
        kept = [table.names[place] for place in np.flatnonzero(analysed)]
        problem = Problem(table.values[:, analysed], scale=scale, ddof=ddof, names=kept)

    eigenvalues, components = _solve(problem, solver, _count(problem, k), options)
    result = Analysis(
        problem,
        table,
        eigenvalues,
        components,
        rows_used=problem.n if n is None else int(n),
        notes=notes,
        solver=solver if isinstance(solver, str) else getattr(solver, "__name__", "solver"),
        whiten=bool(whiten),
        has_rows=n is None,
        index=index,
        analysed=analysed,
        array_columns=array_columns,
    )
    if whiten and result.has_rows and result.is_null.any():
        null = listed(f"PC{place + 1}" for place in np.flatnonzero(result.is_null))
        rank = np.count_nonzero(~result.is_null)
        notes.append(f"The data has rank {rank}. Not whitened, as there is only rounding: {null}.")
    ties = (np.diff(eigenvalues) >= -1e-9 * eigenvalues[1:]) & ~result.is_null[:-1]
    if ties.any():
        first = int(ties.argmax())
        count = int(np.append(ties[first:], False).argmin())
        notes.append(
            f"PC{first + 1} {'and' if count == 1 else 'to'} PC{first + count + 1} have the same "
            "variance, so their directions are not unique."
        )
    return result


def _count(problem: Problem, k: float | None) -> int:
    most: int = min(problem.n - 1, problem.d)
    if k is None:
        return most
    if isinstance(k, bool) or not isinstance(k, Real) or not k > 0 or (k > 1 and k % 1 != 0):
        raise InputError(f"k is a number of components, or a share such as 0.9, not {k!r}.")
    if k <= 1 and not isinstance(k, Integral):
        return count_for_share(solve(problem, "auto", k=most).variances, float(k))
    if k > most:
        cause = f"{problem.d} variables" if most == problem.d else f"{problem.n} rows"
        advice = f" For a share of the variance, give {k / 100:g}." if 50 <= k < 100 else ""
        raise InputError(f"k is {k}, but {cause} have at most {most} components.{advice}")
    return int(k)


def _solve(
    problem: Problem, solver: SolverChoice, k: int, options: dict[str, Any]
) -> tuple[Array, Array]:
    fit = solve(problem, solver, k=k, **options)
    # An iteration may converge to a lesser eigenvector, which only the judge can tell.
    if fit.status != "converged" or (fit.solver.kind != "direct" and fit.verdict != "agrees"):
        name = getattr(solver, "__name__", solver)
        raise InputError(
            f"The solver {name} did not converge to the components (status {fit.status}). "
            f"{fit.reason} The solver auto needs no tuning."
        )
    return np.maximum(fit.variances, 0), fit.components
