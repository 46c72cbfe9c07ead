"""`lab.pca`: from an array, a DataFrame, a file or a matrix to an `Analysis`."""

import os
from collections.abc import Callable, Mapping, Sequence
from inspect import signature
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from lab.analysis.matrix import refuse_a_matrix, stand_in_rows, without_marks
from lab.analysis.origin import Origin
from lab.analysis.result import Analysis
from lab.analysis.retention import count_for_share
from lab.core.arrays import Array
from lab.core.centring import NotFinite
from lab.core.errors import InputError, listed, unknown
from lab.core.inputs import as_matrix
from lab.core.options import validate
from lab.core.problem import Problem
from lab.data.reader.cells import open_table, read_bytes
from lab.data.reader.choose import to_table
from lab.data.reader.frames import array_names, array_table, is_frame, sheet_of
from lab.data.reader.question import asking
from lab.data.reader.sheet import Sheet, to_sheet
from lab.data.table import ReadingOptions, Table
from lab.engine.fit import solve

type SolverChoice = str | Callable[..., Any]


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
    label: str | None = None,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    include: Sequence[str] | None = None,
    missing: str | float | Sequence[str | float] | None = None,
    skip_rows: Sequence[int] | None = None,
    keep_rows: Sequence[int] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    **options: Any,
) -> Analysis:
    """The PCA of an array, a DataFrame or a file; or of the matrix `cov`, made from `n` rows.

    `k` is a number of components or a share of the variance, such as 0.9; left out, it is all.
    `scale` standardises the variables, and `whiten` gives each score a variance of 1. `names`
    are an array's column names, and `label` names a column to keep as a label. `columns` and
    `exclude` choose the variables. An array with NaN needs `missing="drop"`. The keywords from
    `include` to `header` answer the reader's questions, and any others go to the solver.
    """
    reading = validate(
        ReadingOptions,
        {"columns": columns, "exclude": exclude, "include": include, "missing": missing}
        | {"skip_rows": skip_rows, "keep_rows": keep_rows}
        | {"sheet": sheet, "encoding": encoding, "decimal": decimal, "header": header},
        "option",
    )
    _check_arguments(table, cov, n, names, reading)
    if solver == "auto":  # it has no options, so any other keyword is a slip for one of these
        for key in sorted(options.keys() - {"start", "seed", "tol", "max_steps"}):
            raise unknown("option", key, list(signature(pca).parameters)[:-1])
    options |= {"k": k, "scale": scale, "ddof": ddof, "solver": solver, "whiten": whiten}
    with asking(reading):
        if cov is not None:
            matrix = _sheet(cov, reading, names, is_matrix=True)
            return analyse(stand_in_rows(matrix, reading, ddof), n=n, **options)
        if not _is_file(table) and not is_frame(table):
            return _of_array(as_matrix(table), names, reading, label, options)
        data = to_table(_sheet(table, reading), reading, label=label)
    refuse_a_matrix(data)
    index = table.index.take(data.rows) if is_frame(table) else None
    return analyse(data, origin=Origin.of(data, index=index, reading=reading), **options)


def _is_file(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def _check_arguments(table: Any, cov: Any, n: Any, names: Any, reading: ReadingOptions) -> None:
    if (table is None) == (cov is None):
        raise InputError(
            "Give either a table or a matrix: lab.pca(table) or lab.pca(cov=C, n=145)."
        )
    if isinstance(table, Mapping):
        raise InputError("Give the columns as a DataFrame: lab.pca(pandas.DataFrame(columns)).")
    if (cov is None) != (n is None):
        raise InputError("A matrix (cov) and n, the number of rows it was made from, go together.")
    if n is not None and (
        isinstance(n, bool) or not isinstance(n, Integral) or not 1 < int(n) < 1e15
    ):
        raise InputError(f"n is the number of rows behind the matrix: 2 or more, not {n!r}.")
    given = table if cov is None else cov
    if names is not None and (_is_file(given) or is_frame(given)):
        raise InputError("names is for an array. A file or a DataFrame has names of its own.")
    of_files = {reading.sheet, reading.encoding, reading.header}
    if not _is_file(given) and of_files != {None}:
        raise InputError("sheet, encoding and header apply only to a file.")


def _sheet(
    given: Any, reading: ReadingOptions, names: Sequence[str] | None = None, is_matrix: bool = False
) -> Sheet:
    if not _is_file(given):
        return sheet_of(given, reading, names)
    content, name = read_bytes(given), Path(given).name
    source = open_table(content, name, reading.sheet, reading.encoding)
    return to_sheet(without_marks(source) if is_matrix else source, reading)


def _of_array(
    X: Array,
    names: Sequence[str] | None,
    reading: ReadingOptions,
    label: str | None,
    options: dict[str, Any],
) -> Analysis:
    data = array_table(X, names, reading, label)
    refuse_a_matrix(data)
    all_names = array_names(names, X.shape[1])
    origin = Origin.of(data, array_columns=all_names, reading=reading)
    try:
        return analyse(data, origin=origin, **options)
    except NotFinite as error:
        if not np.isnan(data.values).any():
            raise
        raise InputError(
            f'{error} With missing="drop", such rows are left out, and result.rows lists the rest.'
        ) from None


def analyse(
    table: Table,
    *,
    k: float | None = None,
    scale: bool = True,
    ddof: int = 1,
    solver: SolverChoice = "auto",
    whiten: bool = False,
    n: int | None = None,
    origin: Origin | None = None,
    **options: Any,
) -> Analysis:
    """The PCA of a table. With `n`, its rows only stand in for a matrix made from n rows."""
    problem = Problem(table.values, scale=scale, ddof=ddof, names=table.names)
    notes = [*table.notes, *problem.notes]
    if problem.constant.any():
        varying = np.flatnonzero(~problem.constant)
        names = [table.names[place] for place in varying]
        problem = Problem(table.values[:, varying], scale=scale, ddof=ddof, names=names)

    with problem.snapshot.unchanged():
        eigenvalues, components = _solve(problem, solver, _count(problem, k), options)
    result = Analysis(
        problem,
        origin or Origin.of(table),
        eigenvalues,
        components,
        rows_used=problem.n if n is None else int(n),
        notes=notes,
        solver=solver if isinstance(solver, str) else getattr(solver, "__name__", "solver"),
        whiten=bool(whiten),
        has_rows=n is None,
    )
    notes += _notes_on_components(result)
    return result


def _notes_on_components(result: Analysis) -> list[str]:
    notes = []
    if result.whiten and result.has_rows and result.is_null.any():
        null = listed(f"PC{place + 1}" for place in np.flatnonzero(result.is_null))
        rank = np.count_nonzero(~result.is_null)
        notes.append(f"The data has rank {rank}. Not whitened, as there is only rounding: {null}.")
    ties = np.diff(result.eigenvalues) >= -1e-9 * result.eigenvalues[1:]
    if ties.any() and (ties := ties & ~result.is_null[:-1]).any():
        first = int(ties.argmax())
        count = int(np.append(ties[first:], False).argmin())
        notes.append(
            f"PC{first + 1} {'and' if count == 1 else 'to'} PC{first + count + 1} have the same "
            "variance, so their directions are not unique."
        )
    return notes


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
