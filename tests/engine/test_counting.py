"""Products are counted however they are spelt, and a count that may be wrong is left empty."""

import numpy as np
import pytest
import scipy.linalg

import lab

X = lab.load("spectrum", d=6, ratio=0.5, n=60).to_numpy()
SPELLINGS = {
    "S @ w": 1,
    "2 * S @ w": 1,
    "S * 2 @ w": 1,
    "w @ S": 1,
    "S.T @ w": 1,
    "np.dot(S, w)": 1,
    "np.dot(w, S)": 1,
    "S.dot(w)": 1,
    "np.matmul(S, w)": 1,
    "np.inner(S, w)": 1,
    "np.tensordot(S, w, 1)": 1,
    "np.einsum('ij,j->i', S, w)": 1,
    "(S * w).sum(axis=1)": 1,
    "(S / np.trace(S)) @ w": 1,
    "(S + 0.1 * np.eye(len(S))) @ w": 1,
    "S.copy() @ w": 1,
    "(S @ w[:, None])[:, 0]": 1,
    "np.array([row @ w for row in S])": 1,
    "np.array([sum(S[i, j] * w[j] for j in range(6)) for i in range(6)])": 1,
    "np.array([sum(S[i][j] * w[j] for j in range(6)) for i in range(6)])": 1,
    "np.array([np.sum(S[i] * w) for i in range(6)])": 1,
    "S @ (S @ w)": 2,
    "S @ w / (w @ S @ w)": 2,
    "(S @ np.column_stack([w, w, w]))[:, 0]": 3,
    "S @ S @ w": 6 + 1,
    "np.linalg.solve(1.1 * np.eye(6) - S, w)": 6 / 3,
    "np.linalg.inv(1.1 * np.eye(6) - S) @ w": 6 / 3 + 1,
}


def repeating(spelling, first="S"):
    names = {"np": np, "scipy": scipy}
    exec(
        f"def solver({first}, w):\n"
        "    while True:\n"
        f"        w = {spelling}\n"
        "        yield (w := w / np.linalg.norm(w))",
        names,
    )
    return names["solver"]


@pytest.mark.parametrize("repeats", [1, 8])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_product_counts_however_it_is_spelt(spelling, repeats):
    summary = lab.compare(X, [repeating(spelling)], repeats=repeats).summary
    assert set(summary.verdict) == {"agrees"}
    np.testing.assert_allclose(summary.products, summary.steps * SPELLINGS[spelling])


@pytest.mark.parametrize(
    ("spelling", "passes"),
    [
        ("X.T @ (X @ w)", 1),
        ("X @ w @ X", 1),
        ("X[:30].T @ (X[:30] @ w)", 0.5),
        ("sum(x * (x @ w) for x in X)", 1),
        ("sum(0.1 * X[i] * (X[i] @ w) for i in range(len(X)))", 1),
    ],
)
def test_a_pass_over_the_rows_counts_one(spelling, passes):
    fit = lab.solve(X, repeating(spelling, "X"), max_steps=5)
    assert fit.summary["products"] == pytest.approx([5 * passes])


def shuffles_the_rows(X, w, rng):
    while True:
        rng.shuffle(X)
        w = X.T @ (X @ w)
        yield (w := w / np.linalg.norm(w))


def wants_a_true_array(S, w):
    assert type(S) is np.ndarray
    yield from repeating("S @ w")(S, w)


def writes_into_it(S, w):
    np.fill_diagonal(S, np.diag(S) + 0.1)
    yield from repeating("S @ w")(S, w)


@pytest.mark.parametrize(
    "solver",
    [
        repeating("np.asarray(S) @ w"),
        repeating("scipy.linalg.solve(1.1 * np.eye(len(w)) - S, S @ w)"),
        repeating("np.linalg.matrix_power(S, 3) @ w"),
        shuffles_the_rows,
        wants_a_true_array,
        writes_into_it,
    ],
)
@pytest.mark.filterwarnings("error")
def test_unseen_work_is_not_given_a_count(solver):
    fit = lab.solve(X, solver, k=2)
    assert fit.verdict == "agrees"
    assert fit.variances == pytest.approx([1, 0.5])
    assert np.isnan(fit.history["products"]).all()


def test_changing_s_in_place_changes_only_the_solvers_own():
    def shifts(S, w):
        S += np.eye(len(S))
        S[0, 0] = S[0, 0]
        yield from repeating("S @ w")(S, w)

    fit = lab.solve(X, shifts)
    assert (fit.verdict, fit.variances[0]) == ("agrees", pytest.approx(1))
    assert fit.summary["products"][0] == pytest.approx(fit.steps, abs=0.1)


WRITES = [
    "B = S.copy(); B[0][0] -= 3",
    "B = S; B[0][0] -= 3",
    "B = S; B[1] *= 3",
    "B = S; B.T[0, 1] = 3",
    "B = S; row = next(iter(B)); row *= 3",
    "B = S; corner = B[:2, :2]; corner *= 3",
    "B = S; np.multiply(B, np.arange(len(B)), out=B)",
]


@pytest.mark.parametrize("d", [6, 130])
@pytest.mark.parametrize("write", WRITES)
def test_a_write_through_a_part_of_s_acts_as_it_does_by_hand(write, d):
    names = {"np": np}
    exec(f"def solver(S, w):\n    {write}\n    while True:\n        yield (w := B @ w)", names)
    cloud, start = lab.load("spectrum", d=d).to_numpy(), np.ones(d)
    by_hand = names["solver"](np.cov(cloud.T), start)
    next(by_hand)
    w = next(by_hand)
    outcome = lab.compare(cloud, [names["solver"]], start=list(start), max_steps=2, repeats=9)
    found = outcome.studies[""].components
    np.testing.assert_allclose(np.abs(found @ w), np.linalg.norm(w))
