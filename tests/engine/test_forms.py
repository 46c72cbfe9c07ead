"""Code as people write it: a parameter's name says what it gets."""

import pickle

import numpy as np
import pytest
from sklearn.decomposition import PCA

import lab
from lab.solvers.registry import find_solver, iterative

X = lab.load("spectrum", d=4, ratio=0.6, n=40).to_numpy() + 5
VALUES, VECTORS = (part[..., ::-1] for part in np.linalg.eigh(np.cov(X.T)))


def top(S):
    values, vectors = np.linalg.eigh(S)
    return values[::-1], vectors[:, ::-1]


def on_matrix(A, x):
    while True:
        yield (x := A @ x / np.linalg.norm(x))


def on_rows(X, w):
    assert len(X) == 40
    assert np.abs(X.mean(axis=0)).max() < 1e-12
    while True:
        yield (w := X.T @ (X @ w) / np.linalg.norm(w))


def on_objective(objective, w):
    while True:
        assert objective(w) > 0
        assert objective.hessian(w).shape == (len(w), len(w))
        yield (w := w - objective.natural_step(w) * objective.gradient(w))


def returns_a_generator(S, w):
    return on_matrix(S, w)


def power_iteration(A, num_iterations=200):
    b = np.arange(1.0, len(A) + 1)
    for _ in range(num_iterations):
        b = A @ b / np.linalg.norm(b)
    return b


def from_a_start(S, w):
    for _ in range(200):
        w = S @ w / np.linalg.norm(S @ w)
    return w @ S @ w, w


def as_given(X, n_components):
    assert X.mean() > 4 or X.shape[1] < 4
    return top(np.cov(X.T))[1][:, :n_components]


class Estimator:
    def fit(self, X):
        self.components_ = top(np.cov(X.T))[1].T


FORMS = {
    "generator of S": on_matrix,
    "generator of X": on_rows,
    "generator of an objective": on_objective,
    "a function that returns a generator": returns_a_generator,
    "a vector from S": power_iteration,
    "a variance and a vector from S and w": from_a_start,
    "columns from X and k": as_given,
    "square columns": lambda S: top(S)[1],
    "square rows": lambda S: top(S)[1].T,
    "variances first": top,
    "variances last": lambda S: top(S)[::-1],
    "rows from S and k": lambda S, k: top(S)[1].T[:k],
    "a list of vectors": lambda S, k: list(top(S)[1].T[:k]),
    "a tuple of vectors": lambda S, k: tuple(top(S)[1].T[:k]),
    "a vector and all the variances": lambda S: (top(S)[0], top(S)[1][:, 0]),
    "complex numbers with no imaginary part": lambda S: top(S)[1] + 0j,
    "a vector from X": lambda X: top(np.cov(X.T))[1][:, 0],
    "an estimator": PCA(2),
    "an estimator's class": Estimator,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_finds_two_components(form):
    fit = lab.solve(X, FORMS[form], k=2)
    assert (fit.status, fit.verdict) == ("converged", "agrees"), fit.reason
    np.testing.assert_allclose(np.abs(fit.components @ VECTORS[:, :2]), np.eye(2), atol=1e-7)
    np.testing.assert_allclose(fit.variances, VALUES[:2], rtol=1e-9)


def test_every_form_runs_in_a_sweep():
    solvers = [{"name": solver, "label": form} for form, solver in FORMS.items()]
    summary = lab.compare(X, solvers, k=2, repeats=7).summary
    assert (len(summary), set(summary.verdict)) == (len(FORMS) * 14, {"agrees"})


@pytest.mark.parametrize("solver", [PCA(2), top, on_rows])
def test_standardising_is_done_for_any_form(solver):
    fit = lab.solve(X * [1, 10, 100, 1000], solver, k=2, scale=True)
    assert fit.variances == pytest.approx(top(np.corrcoef(X.T))[0][:2])


def test_an_estimator_is_fitted_on_a_copy():
    estimator = PCA(1)
    assert lab.solve(X, estimator).verdict == "agrees"
    assert not hasattr(estimator, "components_")


@pytest.mark.parametrize(
    ("solver", "cause"),
    [
        (lambda S: (2 * top(S)[0], top(S)[1]), "gives the variance as 2, not 1"),
        (lambda S, w: (0.5, top(S)[1][:, 0]), "gives the variance as 0.5, not 1"),
        (lambda S, k: top(S)[1][:, 0], "returned 1 of the 2 components"),
        (lambda X, k: X[:, :k], r"shape (40, 2)"),
        (lambda S: np.full(4, np.nan), "NaN"),
        (lambda S: (top(S)[0], top(S)[1], S), "3 things"),
    ],
)
def test_a_wrong_answer_is_described(solver, cause):
    fit = lab.solve(X, solver, k=2)
    assert fit.verdict == "inaccurate"
    assert cause in fit.reason


def test_one_direction_twice_is_not_two_components():
    fit = lab.solve(np.vstack([np.eye(3), -np.eye(3)]), lambda S, k: np.ones((k, 3)), k=2)
    assert "not at right angles" in fit.reason


def no_start(S):
    yield S[0]


@pytest.mark.parametrize(
    "solver", [no_start, lambda: 1, lambda objective: 1, lambda S, first, second: 1, 3]
)
def test_a_signature_that_fits_no_form_gets_the_list(solver):
    with pytest.raises(lab.InputError, match=r"f\(X, k\)"):
        lab.solve(X, solver)


@pytest.mark.parametrize("name", ["gradient_ascent", "lanczos", "momentum", "numerical_gd"])
def test_a_built_in_can_be_stepped_by_hand(name):
    S, start = np.cov(X.T), np.array([1.0, 2, 3, 4])
    iterates = find_solver(name).function(S, start)
    path = lab.solve(X, name, start=start).trajectory.filter(regex=r"^w\d").to_numpy()
    np.testing.assert_allclose([next(iterates) for _ in range(3)], path[1:4], atol=1e-9)


def test_a_decorator_only_attaches_facts():
    def ascent(S, w):
        while True:
            w = w + 2 * S @ w / np.trace(S)
            yield (w := w / np.linalg.norm(w))

    plain = lab.solve(X, ascent)
    assert iterative(rate=lambda theory: 0.25)(ascent) is ascent
    declared = lab.solve(X, ascent)
    assert (declared.steps, declared.summary["predicted_rate"][0]) == (plain.steps, 0.25)
    with pytest.raises(lab.InputError, match="batched"):
        iterative(batched=True)


def test_an_option_that_is_not_in_the_datas_units_works_at_any_scale():
    def unit_free(S, w, step_size: float = 0.5):
        while True:
            w = w + step_size * S @ w / np.trace(S)
            yield (w := w / np.linalg.norm(w))

    assert lab.solve(X * 1e40, unit_free, step_size=2).verdict == "agrees"


def test_a_judged_fit_can_be_pickled():
    fit = lab.solve(X, "power", max_steps=3)
    assert pickle.loads(pickle.dumps(fit)).reason == fit.reason
    assert pickle.loads(pickle.dumps(fit)).remedy == fit.remedy != {}


def by_keyword(X, *, k):
    return np.linalg.svd(X - X.mean(axis=0)).Vh[:k]


def k_comes_third(X, centre=True, n_components=1):
    return by_keyword(X, k=n_components)


def q_is_no_start(X, q=2):
    return by_keyword(X, k=q)


class NeedsItsCount:
    def __init__(self, n_components):
        self.n_components = n_components

    def fit(self, X):
        self.components_ = by_keyword(X, k=self.n_components)


@pytest.mark.parametrize("solver", [by_keyword, k_comes_third, q_is_no_start, NeedsItsCount])
def test_k_is_passed_by_name_wherever_it_stands(solver):
    assert lab.solve(lab.load("iris"), solver, k=2).verdict == "agrees"


def test_an_option_is_not_taken_for_the_start(six_points):
    def ascent(S, lr=0.1):
        yield S[0]

    with pytest.raises(lab.InputError, match="fits no form"):
        lab.solve(six_points, ascent)


def test_an_error_says_what_the_function_was_given(six_points):
    def of_a_frame(df, k):
        return np.linalg.eigh(df.cov())

    def repeats(S, w, inner=2):
        for _ in range(inner):
            yield (w := S @ w)

    assert "df got the covariance matrix" in lab.solve(six_points, of_a_frame).reason
    assert "`inner: int`" in lab.solve(six_points, repeats, inner=2.5).reason


def test_a_keyword_that_the_lab_keeps_is_pointed_out(six_points):
    def own(X, k, ddof=0):
        return np.linalg.eigh(np.cov(X.T, ddof=ddof))[1][:, -1], np.cov(X.T, ddof=ddof).trace()

    assert "its own ddof=0" in lab.solve(six_points, own, ddof=1).reason
