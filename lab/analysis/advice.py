"""What a statistician would say of how many components to keep."""

from dataclasses import dataclass

import numpy as np

from lab.analysis import retention
from lab.analysis.result import Analysis
from lab.core.arrays import Columns, as_columns

SHARE = 0.9


@dataclass(frozen=True)
class Recommendation:
    k: int  # 0 if nothing stands out from noise
    reason: str


def recommend(analysis: Analysis) -> Recommendation:
    shares = analysis.complete.cumulative_ratio
    if len(shares) == 1:
        return Recommendation(1, "Keep 1 component: the data has no other.")
    if not analysis.scale:
        k = retention.count_for_share(analysis.spectrum, SHARE)
        return Recommendation(
            k,
            f"Keep {_components(k)}, with {shares[k - 1]:.1%} of the variance: the fewest that "
            f"reach {SHARE:.0%}. Kaiser's rule and parallel analysis judge standardised "
            "variables, and these are not.",
        )
    k = analysis.parallel_analysis["n_components"]
    if k == 0:
        return Recommendation(
            0,
            f"No component stands out: with {analysis.rows_used:,} rows, uncorrelated variables "
            "could give a first eigenvalue as large as this one (parallel analysis).",
        )
    return Recommendation(
        k,
        f"Keep {_components(k)}, with {shares[k - 1]:.1%} of the variance. Parallel analysis "
        f"finds that {'it holds' if k == 1 else 'each holds'} more than noise would in a table "
        "of this size, which a fixed threshold such as Kaiser's does not allow for.",
    )


def rules(analysis: Analysis) -> Columns:
    """What each rule would keep, side by side. A rule that cannot be applied keeps None."""
    errors, spectrum = analysis.prediction_errors, analysis.spectrum
    predicted = None if errors is None else retention.count_by_prediction(errors)
    test = "the least error in predicting a held-out cell from the rest of its row"
    if errors is None:
        test = f"needs the rows themselves, at least {retention.MIN_ROWS}, in two columns"
    elif len(errors) < len(spectrum):
        test += f", of k up to {len(errors) - 1}"
    elbow = retention.count_before_elbow(spectrum)
    rows = [
        ("Kaiser", analysis.kaiser["n_components"], "correlation eigenvalues above 1"),
        (
            "parallel analysis",
            analysis.parallel_analysis["n_components"],
            "correlation eigenvalues above the 95th percentile for noise",
        ),
        (
            "cumulative share",
            retention.count_for_share(spectrum, SHARE),
            f"the fewest that hold {SHARE:.0%} of the variance",
        ),
        (
            "elbow",
            elbow,
            "those before the scree plot's bend" if elbow else "the scree plot has no bend",
        ),
        ("cross-validation", predicted, test),
    ]
    names, counts, tests = zip(*rows, strict=True)
    return as_columns({"rule": names, "keeps": np.array(counts, dtype=object), "test": tests})


def _components(k: int) -> str:
    return "1 component" if k == 1 else f"{k} components"
