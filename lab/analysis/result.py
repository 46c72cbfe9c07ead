"""The result of a PCA. Only the components are found at once; the rest waits to be asked for."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lab.analysis import parallel, retention
from lab.analysis.cautions import find_cautions
from lab.analysis.origin import Origin, for_one_row, is_one_row
from lab.core.arrays import EPS, Array
from lab.core.errors import InputError
from lab.core.inputs import as_matrix
from lab.core.printing import printable
from lab.core.problem import Problem
from lab.core.variances import tail_sums
from lab.data.reader.frames import is_frame
from lab.engine.fit import solve
from lab.solvers.tuning.blocks import Blocks, variances

_DOCUMENT = (
    "variables rows_used rows_dropped rows scale ddof matrix solver whiten eigenvalues "
    "explained_ratio cumulative_ratio reconstruction_error components loadings correlations "
    "score_values kaiser parallel_analysis cautions notes"
)


@dataclass(eq=False, repr=False)
class Analysis:
    """The PCA of a table or a matrix. Arrays have a column for each component, but `components`."""

    problem: Problem  # of the analysed variables; for a matrix, of stand-in rows
    origin: Origin
    eigenvalues: Array
    components: Array  # (k, d): a unit vector in each row
    rows_used: int
    notes: list[str]
    solver: str = "auto"
    whiten: bool = False
    has_rows: bool = True  # False for a matrix

    def __post_init__(self) -> None:
        self.variables, self.labels = self.problem.names, self.origin.labels
        self.index = self.origin.index
        self.scale, self.ddof = self.problem.scale, self.problem.ddof
        self.rows_dropped, self.k = self.origin.rows_dropped, len(self.eigenvalues)
        self.component_names = [f"PC{number + 1}" for number in range(self.k)]
        self.matrix = self.problem.description
        if not self.has_rows:
            self.matrix = f"the {'correlation' if self.scale else 'covariance'} matrix as given"

    def __repr__(self) -> str:
        shares = ", ".join(f"{share:.1%}" for share in self.explained_ratio[:5])
        return printable(
            f"<PCA of {self.rows_used:,} rows × {len(self.variables):,} variables, from "
            f"{self.matrix}: {shares}{', …' if self.k > 5 else ''}>"
        )

    def plot(self, view: str = "scree", ax: Any = None, **options: Any) -> Any:
        """Draw a view into a new pyplot figure and return it, or into `ax` and return that."""
        from lab.views.plotting import plot_analysis

        return plot_analysis(self, view, ax, **options)

    @cached_property
    def rows(self) -> Array | None:
        """The places of the rows used, from 0, so that `scores[i]` belongs to `X[rows[i]]`."""
        if not self.has_rows:
            return None
        return np.arange(self.rows_used) if self.origin.rows is None else self.origin.rows

    @cached_property
    def cautions(self) -> list[str]:
        """Sentences on a variable's units, or a row, that decide the first component."""
        return [caution.text for caution in find_cautions(self)]

    @cached_property
    def explained_ratio(self) -> Array:
        return np.asarray(self._variances / self._total)

    @cached_property
    def cumulative_ratio(self) -> Array:
        return np.asarray(np.minimum(np.cumsum(self.explained_ratio), 1))

    @cached_property
    def reconstruction_error(self) -> Array:
        """For each k from 1, the variance lost: a row's mean squared distance from its copy."""
        return tail_sums(self.spectrum)[1 : self.k + 1]

    @cached_property
    def lost_spread(self) -> Array:
        """For each variable and k, the standard deviation of what is lost, in the data's units."""
        whole = self.complete
        lost = np.zeros((whole.k, self.problem.d))
        for last in reversed(range(1, whole.k)):  # from the small end, which rounding would lose
            lost[last - 1] = lost[last] + whole._variances[last] * whole.components[last] ** 2
        spread = np.sqrt(lost[: self.k], out=lost[: self.k])
        spread *= self.problem.scales
        return np.asarray(spread.T)

    @cached_property
    def loadings(self) -> Array:
        """For each variable, its entry in each component times the root of the eigenvalue."""
        return np.asarray(self.components.T * np.sqrt(self.eigenvalues))

    @cached_property
    def correlations(self) -> Array:
        """Each variable's correlation with each score; 0 for a constant variable."""
        spreads = np.sqrt(variances(self.problem) * ~self._standardised.constant)[:, None]
        return np.clip(_ratio(self.components.T * np.sqrt(self._variances), spreads), -1, 1)

    @property
    def contributions(self) -> Array:
        """Each variable's share of each component. A column sums to 1."""
        return self.components.T**2

    @property
    def cos2(self) -> Array:
        """Each component's share of each variable. Over all components, a row sums to 1."""
        return self.correlations**2

    @property
    def row_contributions(self) -> Any:
        """Each row's share of each component's variance."""
        if not self.has_rows:
            return None
        squares = self._projections**2
        return self._labelled(_ratio(squares, squares.sum(axis=0)), self.index)

    @property
    def row_cos2(self) -> Any:
        """Each component's share of each row's squared distance from the mean."""
        if not self.has_rows:
            return None
        lengths = [np.einsum("ij,ij->i", block, block) for block in Blocks(self.problem).of_rows()]
        shares = _ratio(self._projections**2, np.concatenate(lengths)[:, None])
        return self._labelled(shares, self.index)

    @cached_property
    def score_values(self) -> Array | None:
        """The scores as a plain array, whatever came in. None for a matrix."""
        return self._projections * self._score_factors if self.has_rows else None

    @property
    def scores(self) -> Any:
        """A row for each row used. A DataFrame gives a DataFrame, with its index."""
        return self._labelled(self.score_values, self.index)

    @cached_property
    def complete(self) -> Analysis:
        """The same analysis with every component."""
        count = min(self.problem.n - 1, self.problem.d)
        if self.k == count:
            return self
        fit = solve(self.problem, "auto", k=count)
        return replace(self, eigenvalues=fit.variances, components=fit.components)

    def first(self, k: int) -> Analysis:
        """The same analysis with k components, or with all that there are."""
        source = self if k <= self.k else self.complete
        if k >= source.k:
            return source
        fewer = replace(
            source, eigenvalues=source.eigenvalues[:k], components=source.components[:k]
        )
        if "complete" in vars(source):
            fewer.complete = source.complete
        return fewer

    @property
    def spectrum(self) -> Array:
        """Every eigenvalue, whatever k is."""
        return self.complete.eigenvalues

    @cached_property
    def correlation_spectrum(self) -> Array:
        """The eigenvalues that Kaiser's rule and parallel analysis judge, standardised or not."""
        if self.scale:
            return self.spectrum[: self.rows_used - 1]
        count = min(self.rows_used - 1, self._varying)
        return solve(self._standardised, "auto", k=count).variances

    @cached_property
    def kaiser(self) -> dict[str, int]:
        return {"n_components": retention.count_above(self.correlation_spectrum, 1.0)}

    @cached_property
    def parallel_analysis(self) -> dict[str, Any]:
        thresholds = parallel.noise_thresholds(self.rows_used, self._varying)
        return {
            "n_components": retention.count_above(self.correlation_spectrum, np.array(thresholds)),
            "thresholds": list(thresholds),
            "draws": parallel.draws_for(self.rows_used, self._varying),
            "percentile": parallel.PERCENTILE,
            "seed": parallel.SEED,
        }

    @cached_property
    def prediction_errors(self) -> Array | None:
        """Cross-validation's error for k = 0, 1, …; None for a matrix or a very small table."""
        return retention.prediction_errors(self.problem) if self.has_rows else None

    def transform(self, X: Any) -> Any:
        """The scores of new rows, or of one row. A DataFrame's columns are found by name."""
        self._need_rows()
        if is_one_row(X):
            return for_one_row(self.transform, X)
        rows = self.origin.new_rows(X, self.variables)
        scores = self.problem.centre(rows) @ self.components.T * self._score_factors
        return self._labelled(scores, X.index if is_frame(X) else None)

    def inverse_transform(self, scores: Any) -> Any:
        """Rows in the data's units, rebuilt from the first few scores, or from those named."""
        self._need_rows()
        if is_one_row(scores):
            return for_one_row(self.inverse_transform, scores)
        given = as_matrix(scores)
        places = list(range(given.shape[1]))
        if len(places) > self.k:
            raise InputError(f"The PCA has {self.k} components, but these rows have {len(places)}.")
        if is_frame(scores) and set(scores.columns) <= set(self.component_names):
            places = [self.component_names.index(name) for name in scores.columns]
        centred = given / self._score_factors[places] @ self.components[places]
        rows = centred * self.problem.scales + self.problem.mean
        rows = self.origin.with_constants(rows, self.variables)
        return self._labelled(rows, scores.index if is_frame(scores) else None, self.origin.names)

    def to_dict(self) -> dict[str, Any]:
        """The PCA document: plain lists and finite numbers, ready for JSON."""
        fields = {name.replace("score_values", "scores"): name for name in _DOCUMENT.split()}
        values = {key: getattr(self, name) for key, name in fields.items()}
        values["notes"] = [*self.notes, *self.cautions]
        return {
            key: value.tolist() if isinstance(value, np.ndarray) else value
            for key, value in values.items()
        }

    @cached_property
    def is_null(self) -> Array:
        """Which components hold nothing but rounding, the data's or the solver's."""
        problem, kind = self.problem, self.problem.X.dtype
        # Spreadsheets save 15 digits, so float64 data is not good to its last bit.
        precision = max(100 * EPS, float(np.finfo(kind).eps) if kind.kind == "f" else 0)
        sizes = variances(self.problem) + (problem.mean / problem.scales) ** 2
        floor = self.components**2 @ sizes * precision**2
        solver_noise = 100 * EPS if self.solver not in ("auto", "svd") else (100 * EPS) ** 2
        largest = self._variances[0]
        return np.asarray(
            self._variances <= np.minimum(floor, 1e-6 * largest) + solver_noise * largest
        )

    @property
    def _variances(self) -> Array:
        """The eigenvalues in the problem's working units, where their sum cannot overflow."""
        return np.asarray(self.eigenvalues / self.problem.unit / self.problem.unit)

    @cached_property
    def _total(self) -> float:
        return float(variances(self.problem).sum())

    @cached_property
    def _standardised(self) -> Problem:
        return self.problem if self.scale else Problem(self.problem.X, scale=True, ddof=self.ddof)

    @property
    def _varying(self) -> int:
        return int(np.count_nonzero(~self._standardised.constant))

    @cached_property
    def _projections(self) -> Array:
        axes = np.ascontiguousarray(self.components.T)
        return np.concatenate([block @ axes for block in Blocks(self.problem).of_rows()])

    @cached_property
    def _score_factors(self) -> Array:
        factors = np.full(self.k, self.problem.unit)
        if self.whiten:
            factors[~self.is_null] = self._variances[~self.is_null] ** -0.5
        return factors

    def _need_rows(self) -> None:
        if not self.has_rows:
            raise InputError("A matrix holds no means, so its PCA cannot transform rows.")

    def _labelled(self, values: Array | None, index: Any, names: list[str] | None = None) -> Any:
        if index is None:
            return values
        import pandas as pd

        return pd.DataFrame(values, index=index, columns=names or self.component_names)


def _ratio(top: Array, bottom: Array) -> Array:
    return np.asarray(np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0))
