"""The lab's PCA as a scikit-learn transformer. It needs the extra `sklearn`."""

from typing import Any, Self

import numpy as np

from lab.analysis.api import SolverChoice, analyse
from lab.core.arrays import Array
from lab.core.directions import complete_basis, fix_signs
from lab.core.errors import InputError
from lab.core.inputs import variable_names
from lab.data.table import Table

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import check_array, check_is_fitted, validate_data
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "lab.estimator needs scikit-learn. Install it with: pip install scikit-learn"
    ) from error

_FLOATS = [np.float64, np.float32]


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Stands in for `sklearn.decomposition.PCA`, and like it does not standardise.

    `n_components` is a number, a share of the variance, or None for all. `solver` is any of the
    lab's. A fitted estimator keeps the components and the mean, and none of the rows.
    """

    def __init__(
        self, n_components: float | None = None, solver: SolverChoice = "auto", whiten: bool = False
    ) -> None:
        self.n_components = n_components
        self.solver = solver
        self.whiten = whiten

    def fit(self, X: Any, y: Any = None) -> Self:
        # The problem finds a NaN on its way to the mean, which spares a pass over the data.
        X = _unmasked(X)
        X = validate_data(self, X, dtype=_FLOATS, ensure_min_samples=2, ensure_all_finite=False)
        table = Table(X, variable_names(getattr(self, "feature_names_in_", None), X.shape[1]))
        # n rows have n − 1 components, but scikit-learn allows one more, with no variance.
        spare = int(self.n_components == len(X) <= X.shape[1])
        k = len(X) - 1 if spare else self.n_components
        result = analyse(table, k=k, scale=False, solver=self.solver, whiten=self.whiten)
        self.n_components_ = self._n_features_out = result.k + spare
        self.mean_, self.n_samples_ = result.problem.mean, result.rows_used
        self.components_ = fix_signs(complete_basis(result.components, self.n_components_))
        self.explained_variance_ = np.pad(result.eigenvalues, (0, spare))
        self.explained_variance_ratio_ = np.pad(result.explained_ratio, (0, spare))
        self.singular_values_ = np.sqrt(self.explained_variance_) * np.sqrt(len(X) - 1)
        self._divisors = np.ones(self.n_components_)
        if self.whiten:
            self._divisors[: result.k] = np.where(result.is_null, 1, np.sqrt(result.eigenvalues))
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, _unmasked(X), dtype=_FLOATS, reset=False)
        return np.asarray((X - self.mean_) @ self.components_.T / self._divisors)

    def inverse_transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return np.asarray(
            check_array(_unmasked(X)) * self._divisors @ self.components_ + self.mean_
        )


def _unmasked(X: Any) -> Any:
    """scikit-learn's checks would drop a mask, and use whatever lies under it."""
    if np.ma.is_masked(X):
        row, *column = np.argwhere(np.ma.getmaskarray(X))[0] + 1
        raise InputError(
            f"The cell in row {row}, column {column[0] if column else 1} is masked, so it is "
            "missing. Fill it in, or leave out such rows with np.ma.compress_rows(X)."
        )
    return X
