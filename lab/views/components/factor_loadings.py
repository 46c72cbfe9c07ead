from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array
from lab.core.directions import fix_signs
from lab.core.errors import InputError
from lab.engine.study import Study
from lab.report.style import BLUE, VERMILION, ink, legend_beside, shorten_all
from lab.views.convergence.population_error import population_matrix
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

MAX_VARIABLES, MAX_STEPS = 60, 3000


@view("Loadings by PCA and by factor analysis")
def factor_loadings(study: Study) -> Drawing:
    """PC1's loadings beside a one-factor model's, and the true ones if a generator has them."""
    problem, reference = study.problem, study.reference
    if not problem.scale or not 3 <= problem.d <= MAX_VARIABLES or problem.constant.any():
        raise InputError(
            f"The view factor_loadings needs scale: true, and 3 to {MAX_VARIABLES} variables, "
            "none of them constant."
        )
    pca = reference.components[0] * np.sqrt(reference.eigenvalues[0])
    factor, converged = _most_likely_loadings(problem.centred / np.sqrt(problem.divisor))
    found = {"pca": pca, "factor_analysis": factor * np.copysign(1, factor @ pca)}
    truth = _true_loadings(population_matrix(study))
    known = {} if truth is None else {"true": truth * np.copysign(1, truth @ pca)}

    pairs = np.triu_indices(problem.d, 1)
    misfits = [(np.outer(each, each) - problem.covariance)[pairs] for each in found.values()]
    fit = {"method": list(found), "correlation_error": np.sqrt(np.mean(np.square(misfits), axis=1))}
    finding = (
        "The loadings' products miss the correlations by {:.3f} for PCA and {:.3f} for factor "
        "analysis.".format(*fit["correlation_error"])
    )
    if truth is not None:
        fit["mean_excess"] = [np.mean(np.abs(each) - np.abs(truth)) for each in found.values()]
        finding += " On average they exceed the true loadings by {:z.3f} and {:z.3f}.".format(
            *fit["mean_excess"]
        )
    if not converged:
        finding += (
            f" Factor analysis was still moving after {MAX_STEPS:,} steps, as it does when one "
            "variable is nearly the factor itself."
        )

    def draw(panel: FigureBase) -> None:
        axes, places = panel.subplots(), np.arange(problem.d)
        handles = [
            axes.bar(places - 0.19, pca, 0.38, color=VERMILION, label="PCA"),
            axes.bar(
                places + 0.19, found["factor_analysis"], 0.38, color=BLUE, label="factor analysis"
            ),
        ]
        marks = [
            axes.hlines(values, places - 0.45, places + 0.45, color=ink(), label="true loading")
            for values in known.values()
        ]
        labels = shorten_all(problem.names, 18)
        axes.set_xticks(places, labels, rotation=90 * (sum(map(len, labels)) > 45))
        axes.set_ylabel("loading")
        legend_beside(axes, [*handles, *marks])  # type: ignore[list-item]

    return Drawing(
        {"variable": problem.names, **found, **known},
        draw,
        "PCA accounts for all of each variable's variance, its own noise included. Factor analysis "
        "gives each variable a noise of its own, and fits only what they share.",
        finding,
        size=(max(9.0, 0.25 * problem.d), 5.0),
        extra_tables={"fit": fit},
    )


def _most_likely_loadings(rows: Array) -> tuple[Array, bool]:
    """For the matrix rowsᵀ·rows; and whether the fit converged."""
    try:
        from sklearn.decomposition import FactorAnalysis
        from sklearn.exceptions import ConvergenceWarning
    except ImportError:
        raise InputError(
            "Factor analysis needs scikit-learn. Install it with: pip install scikit-learn"
        ) from None
    # The likelihood sees only that matrix, so a few rows with the same one stand in for them all.
    R = np.asarray(np.linalg.qr(rows, mode="r"))
    model = FactorAnalysis(1, svd_method="lapack", tol=1e-9, max_iter=MAX_STEPS)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(np.vstack([R, -R]) * np.sqrt(len(R)))
    return model.components_[0], model.n_iter_ < MAX_STEPS


def _true_loadings(correlations: Array | None) -> Array | None:
    """Under one factor rᵢⱼ = lᵢlⱼ, so lᵢ² = rᵢⱼrᵢₖ/rⱼₖ. None if the population is not like that."""
    if correlations is None:
        return None
    shared = correlations - np.diag(np.diag(correlations))
    others = np.sum(shared**2) - 2 * np.sum(shared**2, axis=1)
    if others.min() < 1e-12:
        return None
    squares = np.diag(shared @ shared @ shared) / others  # over every pair j, k at once
    values, vectors = np.linalg.eigh(shared + np.diag(squares))
    if np.abs(values[:-1]).max() > 1e-9:
        return None
    return np.asarray(fix_signs(vectors[:, -1]) * np.sqrt(values[-1]))
