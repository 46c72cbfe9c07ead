"""For a user's own tests."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.engine.fit import solve
from lab.experiment.api import compare


def assert_agrees(X: Any, solvers: Sequence[Any] | None = None, k: int = 1, **keys: Any) -> None:
    """Raise AssertionError, with the reasons, unless each solver that applies matches the SVD.

    The keys are those of `lab.compare`. Whatever `expect` asks for must hold as well.
    """
    outcome = compare(X, solvers, k, **keys)
    if outcome.partial:
        raise KeyboardInterrupt(outcome.interruption)
    ran = outcome.summary[outcome.summary["status"] != "skipped"]
    if ran.empty:
        raise InputError(f"Nothing was tested. {outcome.summary['reason'].iloc[0]}")
    if (ran["verdict"] != "agrees").any() or not outcome.ok:
        failed = [each for each in outcome.findings if not each.holds]
        claims = [f"Expected: {each.claim}. Seen: {each.seen}" for each in failed]
        raise AssertionError("\n".join([outcome.verdict, *outcome.troubles, *claims]))

    # From a start that is already the answer, a solver that does nothing would pass.
    began_on_pc1 = (ran["component"] == 1) & (ran["steps_to_agree"] == 0) & ran["residual"].notna()
    if keys.get("start") is not None and began_on_pc1.any():
        others = {key: value for key, value in keys.items() if key not in ("start", "expect")}
        assert_agrees(X, solvers, k, **others)


def assert_pca(solver: Any, k: int = 2, *, ddof: int = 1, **options: Any) -> None:
    """Try a PCA of your own on data that breaks others, and name what goes wrong.

    `solver` has any form that `lab.solve` takes. It is asked for up to k components, and the
    variances that it gives must have the divisor n − ddof.
    """

    def failures(cases: Iterator[tuple[str, Array, str]]) -> list[str]:
        fits = [
            (case, solve(X, solver, min(k, X.shape[1], len(X) - 1), ddof=ddof, **options), hint)
            for case, X, hint in cases
        ]
        wrong = [(case, fit, hint) for case, fit, hint in fits if fit.verdict != "agrees"]
        return [f"- {case}: {fit.reason} {hint}".rstrip() for case, fit, hint in wrong]

    # What fails on ordinary data would fail on the hard cases too, for the same cause.
    if found := failures(_ordinary_cases())[:1] or failures(_hard_cases()):
        raise AssertionError("\n".join(["The PCA does not match the SVD.", *found]))


def _ordinary_cases() -> Iterator[tuple[str, Array, str]]:
    rng = np.random.default_rng(0)
    for spreads in ([5, 3, 1.5, 0.5], [4, 2, 0.7]):
        d = len(spreads)
        rotation = np.linalg.qr(rng.standard_normal((d, d))).Q
        X = rng.standard_normal((30, d)) * spreads @ rotation + rng.uniform(-9, 9, d)
        yield f"Ordinary data, 30 rows of {d} variables", X, ""


def _hard_cases() -> Iterator[tuple[str, Array, str]]:
    """Each has its name, its rows, and the mistake that it is most likely to have caught."""
    tilted = np.array([[2.0, 2], [-2, -2], [1, -1], [-1, 1]])
    repeated = np.tile(tilted, (5, 1))
    lost = (
        "The spread is probably lost at a large offset: subtract the mean before anything is "
        "squared, since XᵀX − n·mean·meanᵀ cancels."
    )
    yield "A cloud at an offset of 1e8", repeated + 1e8, lost
    yield "A float32 cloud at an offset of 1e4", (repeated + 1e4).astype(np.float32), lost

    units = "Look for a fixed tolerance, step or added constant, or a square of a variance."
    for factor in (1e-20, 1e20, 1e-150, 1e150):  # S is rescaled for the last two, but not X
        yield f"A cloud multiplied by {factor:g}", tilted * factor, units
    integers = "Convert whole numbers to float64 first: their squares overflow, and means round."
    yield "Large whole numbers", (tilted * 2e18).astype(np.int64), integers

    upright = np.array([[0.0, 2], [0, -2], [1, 0], [-1, 0]])
    yield (
        "An upright cloud, with PC1 along (0, 1)",
        upright,
        "Look for a division by a covariance of zero, or a fixed start such as (1, 0).",
    )
    yield (
        "Points on the line y = −x",
        np.array([[1.0, -1], [2, -2], [4, -4]]),
        "Look for a division by a variance of zero, or a fixed start such as (1, 1).",
    )
    yield (
        "Three equal eigenvalues",
        np.vstack([np.eye(3), -np.eye(3)]),
        "Look for a division by the gap between two eigenvalues.",
    )
    wide = np.random.default_rng(1).standard_normal((4, 7)) * np.arange(7, 0, -1)
    yield "More variables than rows", wide, "Check which axis it takes for the observations."
