"""`lab.testing` passes nothing wrong, and names what it finds."""

import numpy as np
import pytest
from sklearn.decomposition import PCA

import lab
from lab.testing import assert_agrees, assert_pca


def by_svd(X, k):
    _, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return Vt[:k], s[:k] ** 2 / (len(X) - 1)


def by_eigh(X, k):
    values, vectors = np.linalg.eigh(np.cov(X, rowvar=False))
    return values[::-1][:k], vectors[:, ::-1][:, :k]


@pytest.mark.parametrize(
    "solver", [by_svd, by_eigh, PCA(svd_solver="full"), lab.estimator.PCA, "power", "svd"]
)
def test_a_right_pca_passes_the_hard_cases(solver):
    assert assert_pca(solver) is None


def not_centred(X, k):
    return np.linalg.svd(X, full_matrices=False)[2][:k]


def one_mean(X, k):
    return np.linalg.svd(X - X.mean(), full_matrices=False)[2][:k]


def divides_by_n(X, k):
    components, variances = by_svd(X, k)
    return components, variances * (len(X) - 1) / len(X)


def singular_values(X, k):
    components, variances = by_svd(X, k)
    return components, np.sqrt(variances * (len(X) - 1))


def rows_for_columns(X, k):
    return np.linalg.eigh(np.cov(X.T)).eigenvectors[:, ::-1][:k]


def unsorted(X, k):
    return np.linalg.eigh(np.cov(X.T)).eigenvectors[:, :k]


def standardises(X, k):
    return by_svd(X / X.std(axis=0), k)[0]


def misnamed(data, k):
    return by_svd(data, k)[0]


def one_pass(X, k):
    mean = X.mean(axis=0)
    S = X.T.astype(float) @ X / len(X) - np.outer(mean, mean)
    return np.linalg.eigh(S).eigenvectors[:, ::-1][:, :k], np.linalg.eigvalsh(S)[::-1] * (
        len(X) / (len(X) - 1)
    )


@pytest.mark.parametrize(
    ("solver", "named"),
    [
        (not_centred, "not centred"),
        (one_mean, "axis=0"),
        (divides_by_n, "wrong divisor: n in place of n − 1"),
        (singular_values, "singular value"),
        (rows_for_columns, "rows for columns"),
        (unsorted, "largest variance first"),
        (standardises, "standardises"),
        (misnamed, "named data gets the covariance matrix"),
        (one_pass, "offset of 1e8.*lost at a large offset"),
        (PCA(), "offset of 1e8.*lost at a large offset"),
    ],
)
def test_a_wrong_pca_fails_with_its_mistake(solver, named):
    with pytest.raises(AssertionError, match=named):
        assert_pca(solver)


def test_another_divisor_can_be_asked_for():
    assert assert_pca(divides_by_n, ddof=0) is None


def only_raises(S, w):
    raise ZeroDivisionError
    yield


def only_nan(S, w):
    while True:
        yield w * np.nan


def stands_still(S, w):
    while True:
        yield w


@pytest.mark.parametrize("solver", [only_raises, only_nan])
@pytest.mark.parametrize("repeats", [1, 10])
@pytest.mark.parametrize(
    ("X", "keys"),
    [
        (np.vstack([np.eye(3), -np.eye(3)]), {}),
        ([[1], [2], [4]], {}),
        ([[2, 0], [-2, 0], [0, 1], [0, -1]], {"start": [1, 0]}),
    ],
    ids=["tie", "one variable", "start on PC1"],
)
def test_a_broken_solver_fails_where_no_step_is_needed(solver, X, keys, repeats):
    assert_agrees(X, ["power"], repeats=repeats, **keys)
    with pytest.raises(AssertionError, match=r"ZeroDivisionError|finite"):
        assert_agrees(X, [solver], repeats=repeats, **keys)


def test_standing_still_on_the_answer_is_not_solving(cloud_c):
    with pytest.raises(AssertionError, match="stopped moving"):
        assert_agrees(cloud_c, [stands_still], start=[1, 0])


@pytest.mark.parametrize("solver", [divides_by_n, singular_values])
def test_wrong_variances_fail(solver, six_points):
    with pytest.raises(AssertionError, match="direction is right"):
        assert_agrees(six_points, [solver])


def test_a_failing_check_fails(six_points):
    check = {"table": "summary", "column": "steps", "below": 2}
    with pytest.raises(AssertionError, match="steps is below 2"):
        assert_agrees(six_points, ["power"], expect={"checks": [check]})


def test_an_interruption_is_not_a_pass(six_points):
    def interrupted(S, w):
        raise KeyboardInterrupt
        yield

    with pytest.raises(KeyboardInterrupt):
        assert_agrees(six_points, ["svd", interrupted], repeats=3)


def test_returning_the_start_is_not_solving(cloud_c):
    def nothing(S, w):
        return w

    with pytest.raises(AssertionError):
        assert_agrees(cloud_c, [nothing], start=[1, 0])


def test_a_constant_that_is_added_to_a_length_fails_in_small_units():
    def guarded(S, w):
        for _ in range(500):
            w = S @ w
            w = w / (np.linalg.norm(w) + 1e-12)
        return w

    with pytest.raises(AssertionError, match="multiplied by 1e-20"):
        assert_pca(guarded)
