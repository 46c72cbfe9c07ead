"""Every optimiser on every objective: what the defaults promise, and the textbook's iterates."""

import threading
from itertools import islice, pairwise

import numpy as np
import pytest
import scipy.optimize

import lab
from lab.data.sets import load_data_set
from lab.objectives.common.choice import ObjectiveChoice
from lab.objectives.registry import list_objectives
from lab.solvers.common.scipy_methods import METHODS
from lab.solvers.registry import find_solver

OPTIMISERS = [name for name in lab.list_solvers() if find_solver(name).form.first == "objective"]
EIGHT = [name for name in OPTIMISERS if name != "scipy"]
START = np.array([0.3, 0.5, 0.7])


def spectrum(*eigenvalues, seed=0):
    rng = np.random.default_rng(seed)
    return load_data_set("spectrum", rng, eigenvalues=list(eigenvalues)).values


X = spectrum(4, 3, 1)
S = np.cov(X.T)


def angles(fit, X):
    true = np.linalg.eigh(np.cov(X.T)).eigenvectors.T[::-1][: len(fit.components)]
    signs = np.sign(np.sum(fit.components * true, axis=1, keepdims=True))
    return np.linalg.norm(fit.components - signs * true, axis=1)


def path(solver, steps=20, **options):
    fit = lab.solve(X, solver, start=START, tol=0, max_steps=steps, **options)
    return fit.trajectory[["w1", "w2", "w3"]].to_numpy()


def bound(objective):
    return ObjectiveChoice.of({"objective": objective}).bind(S)


@pytest.mark.parametrize("objective", list_objectives())
@pytest.mark.parametrize("name", OPTIMISERS)
def test_every_pair_finds_the_components_in_any_units(name, objective):
    seed = OPTIMISERS.index(name) + list_objectives().index(objective)
    cloud = spectrum(1, 0.9, 0.2, 0, seed=seed)
    unit = (1e-100, 1e-25, 1, 1e25, 1e100)[seed % 5]
    fit = lab.solve(cloud * unit, name, objective=objective, k=2, seed=seed)
    assert fit.verdict == "agrees"
    assert angles(fit, cloud).max() < (1e-5 if name == "scipy" else 1e-6)
    assert set(fit.summary["objective"]) == {objective}


@pytest.mark.slow
@pytest.mark.parametrize("objective", list_objectives())
@pytest.mark.parametrize("name", EIGHT)
def test_every_pair_keeps_its_promise_from_many_starts(name, objective):
    narrow = [1, 0.9, 0.8] if name == "line_search" else [1, 0.99, 1e-3, 1.02e-6, 1.0098e-6]
    for eigenvalues, k, repeats in ((narrow, len(narrow), 2), ([1, 1e-5], 1, 60), ([9, 8], 1, 60)):
        experiment = {
            "data": {"name": "spectrum", "eigenvalues": eigenvalues},
            "solvers": [{"name": name, "objective": objective}],
            "k": k,
            "repeats": repeats,
        }
        assert lab.run_experiment(experiment).summary.angle_error_rad.max() < 1e-6


@pytest.mark.parametrize("name", EIGHT)
def test_a_default_path_does_not_depend_on_the_units(name):
    options = {"objective": "low_rank", "start": START, "tol": 0, "max_steps": 4}
    small, large = (lab.solve(X * unit, name, **options) for unit in (2.0**-40, 2.0**40))
    np.testing.assert_allclose(small.components, large.components, atol=1e-12)


@pytest.mark.parametrize("name", ["gradient_descent", "heavy_ball", "nesterov"])
def test_momentum_follows_its_two_term_recurrence(name):
    beta = 0 if name == "gradient_descent" else 0.6
    found = path(name, objective="low_rank", step_size=0.05, **({"beta": beta} if beta else {}))
    last = w = START
    for iterate in found[1:]:
        ahead = w + beta * (w - last)
        at = ahead if name == "nesterov" else w
        last, w = w, ahead - 0.05 * (np.outer(at, at) - S) @ at
        np.testing.assert_allclose(iterate, w, rtol=1e-12)


def test_adam_with_a_step_is_the_published_one():
    from autograd.misc.optimizers import adam

    gradient = bound("negative_variance").gradient
    expected = adam(lambda w, step: gradient(w), START, num_iters=20, step_size=0.01)
    found = path("adam", objective="negative_variance", step_size=0.01)
    np.testing.assert_allclose(found[-1], expected, rtol=1e-12)


@pytest.mark.parametrize(("step_size", "leaves"), [(0.01, True), (None, False)])
def test_adam_converges_and_leaves_only_at_a_fixed_step(step_size, leaves):
    # With a diagonal S, rounding cannot make the gradient exactly zero and so hold w in place.
    objective = ObjectiveChoice.of({"objective": "negative_variance"}).bind(np.diag([4.0, 3, 1]))
    iterates = find_solver("adam").function(objective, START, step_size=step_size, beta2=0.99)
    w = np.array(list(islice(iterates, 2000)))
    errors = np.hypot(w[:, 1], w[:, 2]) / np.abs(w[:, 0])
    arrival = np.argmax(errors < 1e-8)
    assert arrival > 0
    assert (errors[arrival:].max() > 1e-5) == leaves


def test_the_line_search_takes_the_longest_step_that_passes_armijos_test():
    objective = bound("reconstruction")
    found = path("line_search", objective="reconstruction", step_size=8, sufficient=0.1)
    for w, following in pairwise(found):
        g = objective.gradient(w)
        steps = 8 * 0.5 ** np.arange(20)
        step = next(a for a in steps if objective(w - a * g) <= objective(w) - 0.1 * a * g @ g)
        np.testing.assert_allclose(following, w - step * g, rtol=1e-12)


@pytest.mark.parametrize("name", ["line_search", "conjugate_gradient", "bfgs", "newton"])
def test_a_method_that_searches_never_goes_uphill(name):
    values = lab.solve(X, name, objective="penalty", mu=10).trajectory.objective_value
    assert np.diff(values).max() < 1e-12


def test_pure_newton_is_the_plain_step_and_may_end_anywhere():
    objective = bound("low_rank")
    step = np.linalg.solve(objective.hessian(START), objective.gradient(START))
    found = path("newton", steps=1, objective="low_rank", safeguard=False)
    np.testing.assert_allclose(found[1], START - step, rtol=1e-10)

    options = {"objective": "negative_variance", "safeguard": False}
    fits = [lab.solve(X, "newton", seed=seed, **options) for seed in range(40)]
    assert {fit.summary["nearest_component"][0] for fit in fits} == {1, 2, 3}
    astray = next(seed for seed, fit in enumerate(fits) if fit.verdict == "wrong_component")
    assert "safeguard" in fits[astray].reason
    assert lab.solve(X, "newton", objective="negative_variance", seed=astray).verdict == "agrees"


def test_pure_newton_can_end_on_the_maximum_at_zero():
    fit = lab.solve(X, "newton", objective="low_rank", safeguard=False, start=START / 50)
    assert fit.verdict == "inaccurate"
    assert fit.remedy == {"safeguard": True}


def test_lagrange_newton_shares_the_starts_among_all_eigenvectors():
    experiment = {
        "data": {"name": "spectrum", "eigenvalues": [4, 3, 1]},
        "solvers": ["lagrange_newton"],
        "repeats": 300,
    }
    summary = lab.run_experiment(experiment).summary
    shares = summary.nearest_component.value_counts(normalize=True).sort_index()
    np.testing.assert_allclose(shares, [0.32, 0.39, 0.30], atol=0.08)
    np.testing.assert_allclose(summary.variance, summary.nearest_component.map({1: 4, 2: 3, 3: 1}))
    astray = summary[summary.nearest_component > 1]
    assert set(astray.verdict) == {"wrong_component"}
    assert astray.reason.str.contains("any eigenvector").all()


def test_sgd_jitters_at_a_fixed_step_and_closes_in_at_a_falling_one():
    def late_error(**options):
        fit = lab.solve(X, "sgd", tol=0, max_steps=2000, **options)
        return np.median(fit.history["angle_error_rad"][-5:])

    assert late_error(step_size=0.02, schedule="fixed") > 5 * late_error(step_size=0.02)


def test_scipy_reports_scipys_own_path():
    objective, theirs = bound("log_variance"), []
    start = START / np.linalg.norm(START)
    # At unit length the natural size of this objective is 4.
    scipy.optimize.minimize(
        lambda w: objective(w) / 4,
        start,
        jac=lambda w: objective.gradient(w) / 4,
        method="BFGS",
        callback=theirs.append,
    )
    fit = lab.solve(X, "scipy", method="bfgs", objective="log_variance", start=start)
    ours = fit.trajectory[["w1", "w2", "w3"]].to_numpy()
    np.testing.assert_allclose(ours[1:6], theirs[:5], rtol=1e-9)
    assert (np.diff(fit.trajectory.products[:6]) > 0).all()


@pytest.mark.parametrize("method", METHODS)
def test_every_method_of_scipy_runs(method):
    cloud = spectrum(4, 1)
    near = np.linalg.eigh(np.cov(cloud.T)).eigenvectors @ [0.2, 1]
    fit = lab.solve(cloud, "scipy", method=method, start=near, tol=1e-6)
    assert angles(fit, cloud).max() < 1e-5


def test_scipy_says_why_it_stopped_and_leaves_no_thread():
    before = set(threading.enumerate())
    least = np.linalg.eigh(S).eigenvectors @ [1, 0.1, 0.1]
    fit = lab.solve(X, "scipy", method="dogleg", start=least)
    assert fit.verdict == "inaccurate"
    assert "SciPy's dogleg stopped" in fit.reason
    assert lab.solve(X, "scipy", max_steps=2).steps == 2
    for thread in set(threading.enumerate()) - before:
        thread.join(5)
        assert not thread.is_alive()


@pytest.mark.parametrize(
    ("name", "options", "gradient"),
    [("autograd_gd", {}, "autograd"), ("numerical_gd", {"difference": "forward"}, "forward")],
)
def test_the_two_named_pairings_are_gradient_descent(name, options, gradient):
    assert np.array_equal(path(name, **options), path("gradient_descent", gradient=gradient))


def test_evaluations_are_counted():
    def counts(name, **options):
        summary = lab.solve(X, name, step_size=0.1, tol=0, max_steps=10, **options).summary
        return [summary[key][0] for key in ("evaluations", "gradient_evaluations", "products")]

    assert counts("heavy_ball") == [0, 10, 10]
    assert counts("heavy_ball", gradient="autograd") == [0, 10, 20]
    assert counts("heavy_ball", gradient="forward") == [40, 10, 40]
    assert counts("numerical_gd") == [60, 10, 60]


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("adam", {"mu": 3}, "inverse_variance has no option mu"),
        ("bfgs", {"step_size": 0.1}, "Unknown bfgs option 'step_size'"),
        ("heavy_ball", {"beta": 1}, "beta should be less than 1"),
        ("power", {"objective": "penalty"}, "objective"),
        ("scipy", {"method": "adam"}, "Nelder-Mead"),
    ],
)
def test_an_option_that_the_pair_lacks_is_named(name, options, words):
    with pytest.raises(lab.InputError, match=words):
        lab.solve(X, name, **options)
