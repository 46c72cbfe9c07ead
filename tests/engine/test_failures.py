"""Every way to go wrong gets its status, its verdict and its cause."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lab
from lab.core.options import StepSize
from lab.data.sets import load_data_set


def spectrum(**options):
    return load_data_set("spectrum", **options).values


@pytest.mark.parametrize(
    ("ratio", "name", "options", "status", "cause"),
    [
        (0.5, "tangent_ascent", {"step_size": 3}, "diverged", "stable only below 2"),
        (0.5, "tangent_ascent", {"step_size": 3, "tol": 0}, "diverged", "too large"),
        (0.5, "tangent_ascent", {"step_size": 1.999, "max_steps": 99}, "max_steps", "too large"),
        (0.5, "gradient_ascent", {"step_size": 1e-6, "max_steps": 99}, "max_steps", "too small"),
        (0.5, "gradient_ascent", {"step_size": 1e-20}, "stalled", "too small"),
        (0.5, "autograd_gd", {"step_size": 1e6, "max_steps": 99}, "max_steps", "too large"),
        (0.5, "momentum", {"beta": 0.3}, "diverged", "beta 0.3 is too large"),
        (0.5, "numerical_gd", {"h": 1e-2, "difference": "forward"}, "stalled", "difference floor"),
        (0.5, "numerical_gd", {"h": 1e-18}, "stalled", "difference floor"),
        (0.5, "autoencoder", {"step_size": 50}, "diverged", "too large"),
        (0.9999, "power", {"max_steps": 500}, "max_steps", "gap"),
        (1 - 1e-6, "power", {"tol": 1e-6}, "converged", "gap"),
        (0.5, "power", {"tol": 1e-2}, "converged", "too loose"),
        (0.8, "power", {"max_steps": 20}, "max_steps", "Raise max_steps"),
    ],
)
def test_the_cause_is_named(ratio, name, options, status, cause):
    fit = lab.solve(spectrum(ratio=ratio), name, **options)
    assert (fit.status, fit.verdict) == (status, "inaccurate")
    assert cause in fit.reason


@pytest.mark.parametrize("name", ["gradient_ascent", "autograd_gd", "power", "lanczos"])
def test_a_start_on_the_second_component_is_not_called_right(name, cloud_a):
    fit = lab.solve(cloud_a, name, start=[-2, 2])
    assert fit.verdict == "wrong_component"
    assert "The start is another eigenvector, PC2" in fit.reason


@pytest.mark.parametrize("name", ["numerical_gd", "autograd_gd", "gradient_ascent", "oja"])
def test_a_start_without_variance_is_named(name):
    fit = lab.solve([[1, 1], [2, 2], [4, 4]], name, start=[-2, 2])
    assert fit.verdict != "agrees"
    assert "start has no variance" in fit.reason
    assert np.isfinite(fit.components).all()


def test_squaring_is_blamed_for_a_lost_component():
    X = spectrum(eigenvalues=[1, 1e-18, 1e-20])
    assert lab.solve(X, "svd", k=3).variances[2] == pytest.approx(1e-20, rel=1e-4)
    for name in ("eigh", "power"):
        fit = lab.solve(X, name, k=3)
        assert fit.verdict != "agrees"
        assert "Use svd" in fit.reason


def test_a_later_component_blames_the_earlier_one():
    fit = lab.solve(spectrum(d=2), "power", k=2, max_steps=3)
    assert fit.reason.startswith("PC1: ")
    assert "earlier component" in fit.summary["reason"][1]


def raises(S, w):
    yield w
    raise ZeroDivisionError("oops")


def exits(S, w):
    raise SystemExit(3)
    yield


def returns(S, w):
    return w


def never_yields(S, w):
    return
    yield


def yielding(value):
    def constant(S, w):
        while True:
            yield value

    return constant


@pytest.mark.parametrize(
    ("function", "status", "cause"),
    [
        (raises, "error", "ZeroDivisionError in test_failures.py, line"),
        (exits, "error", "SystemExit"),
        (returns, "converged", "It ended"),
        (never_yields, "error", "without yielding"),
        (lambda S: None, "error", "Use `return`"),
        (yielding("text"), "error", "yielded 'text'"),
        (yielding(None), "error", "yielded None"),
        (yielding([[1], [1, 2]]), "error", "2 real numbers"),
        (yielding(np.ones(3)), "error", "shape (3,)"),
        (yielding(np.ones(2) * 1j), "error", "complex"),
        (yielding(np.zeros(2)), "error", "zeros"),
        (yielding([np.nan, 1]), "diverged", "finite at step 1"),
        (yielding([1, 0]), "stalled", "not an eigenvector"),
    ],
)
def test_a_broken_user_solver_is_described(function, status, cause, six_points):
    fit = lab.solve(six_points, function)
    assert (fit.status, fit.verdict) == (status, "inaccurate")
    assert cause in fit.reason


def test_a_user_solver_gets_copies_of_plain_arrays_and_a_measured_rate():
    def careless(S, w, passes=1):
        assert type(S) is type(w) is np.ndarray
        S *= 2
        while True:
            w[:] = np.linalg.matrix_power(S, passes) @ w
            w /= np.linalg.norm(w)
            yield w[:, np.newaxis]

    fit = lab.solve(spectrum(d=4, ratio=0.8), careless, k=3, passes=2)
    assert fit.verdict == "agrees"
    assert fit.variances[:2] == pytest.approx([1, 0.8])
    assert fit.summary["measured_rate"][0] == pytest.approx(0.64, rel=1e-3)
    assert fit.trajectory["w1"].nunique() > 20


def test_an_error_after_convergence_does_not_count(six_points):
    def exact_then_broken(S, w):
        yield np.linalg.eigh(S)[1][:, -1]
        raise RuntimeError

    fit = lab.solve(six_points, exact_then_broken)
    assert (fit.status, fit.steps, fit.verdict) == ("converged", 1, "agrees")


def test_passing_through_the_answer_is_not_arriving(cloud_c):
    def wanderer(S, w):
        yield from ([1, slope] for slope in (0.1, 1e-7, 0.1, 1e-2, 1e-6, 1e-7, 1e-12))

    row = lab.compare(cloud_c, [wanderer]).summary.iloc[0]
    assert (row.steps, row.steps_to_agree) == (7, 5)
    assert lab.solve(cloud_c, wanderer).summary["steps_to_agree"] == [5]


@settings(max_examples=60)
@given(
    name=st.sampled_from(
        ["numerical_gd", "gradient_ascent", "tangent_ascent", "autoencoder", "oja"]
    ),
    exponent=st.floats(-12, 12),
    seed=st.integers(0, 99),
)
def test_no_step_size_gets_a_wrong_answer_called_good(name, exponent, seed):
    X = spectrum(d=3, ratio=0.7)
    fit = lab.solve(X, name, step_size=10**exponent, max_steps=150, seed=seed)
    true = np.linalg.eigh(np.cov(X.T)).eigenvectors[:, -1]
    sine = np.linalg.norm(np.cross(fit.components[0], true))
    assert (fit.verdict == "agrees") == (sine <= fit.solver.agree_within_rad)
    assert fit.verdict == "agrees" or len(fit.reason) > 60


@pytest.mark.parametrize(
    ("X", "options", "cause"),
    [
        ([[1, 2]], {}, "at least two rows"),
        ([[1, 2]] * 3, {}, "identical"),
        ([[0.1, 0.7]] * 30, {"scale": True}, "identical"),
        ([[1, 2], [3, np.inf]], {}, "row 2, column 'y' is infinite"),
        ([[1, 2], [np.nan, 1]], {}, "row 2, column 'x' is missing"),
        ([[1, 2], [3]], {}, "equal length"),
        ([1, 2, 3], {}, "shape"),
        (np.eye(2) * 1j, {}, "real numbers"),
        (np.eye(2) * 1e200, {}, "does not fit"),
        ([[1e308, 1], [-1e308, 2], [1e308, 0]], {"scale": True}, "spans more"),
        (np.eye(2), {"k": 3}, "only 2 components"),
        (np.eye(2), {"k": 1.5}, "whole number"),
        (np.eye(2), {"ddof": 2}, "ddof"),
        (np.eye(2), {"seed": -1}, "seed"),
        (np.eye(2), {"start": [0, 0]}, "not all zero"),
        (np.eye(2), {"start": [1, 2, 3]}, "start has 3 numbers"),
        (np.eye(2), {"step_size": -1}, "greater than 0"),
        (np.eye(2), {"step_size": True}, "a number"),
        (np.eye(2), {"stepsize": 1}, "Did you mean 'step_size'"),
        (np.eye(2), {"tol": np.nan}, "finite"),
        (np.eye(2) * 1e90, {"step_size": 1}, "explicit step_size"),
    ],
)
def test_bad_input_is_refused_by_name(X, options, cause):
    with pytest.raises(lab.InputError, match=cause):
        lab.solve(X, "gradient_ascent", **options)


def test_a_constant_column_is_left_out_when_standardising():
    fit = lab.solve([[1, 2, 0.1], [2, 4, 0.1], [3, 6, 0.1]], "power", scale=True)
    np.testing.assert_allclose(fit.components, [[0.5**0.5, 0.5**0.5, 0]], atol=1e-9)
    assert fit.variances == pytest.approx([2])
    assert "'z'" in fit.problem.notes[0]


def test_a_users_step_is_not_blamed_while_the_error_falls():
    def ascent(S, w, step_size=0.1):
        while True:
            w = w + step_size * S @ w
            yield (w := w / np.linalg.norm(w))

    assert "still improving" in lab.solve(spectrum(), ascent, step_size=2, max_steps=100).reason


def test_a_loop_that_ends_too_soon_is_told_to_run_on():
    def five_steps(S, w):
        for _ in range(5):
            yield (w := S @ w)

    fit = lab.solve(spectrum(), five_steps)
    assert (fit.status, fit.steps) == ("stalled", 5)
    assert "while True" in fit.reason


def test_a_solver_that_crashed_has_no_answer(six_points):
    fit = lab.solve(six_points, raises)
    assert np.isnan([*fit.components[0], *fit.variances, *fit.summary["angle_error_rad"]]).all()


@pytest.mark.parametrize("step_size", [0.1, 1, 10, 1000])
def test_a_block_that_blows_up_costs_only_its_own_row(six_points, step_size):
    solvers = ["svd", {"name": "autoencoder", "step_size": step_size}]
    summary = lab.compare(10 * six_points, solvers).summary
    assert list(summary["status"]) == ["converged", "diverged"]


def test_a_users_step_size_need_not_be_a_number(six_points):
    def mine(S, w, step_size="auto"):
        while True:
            w = S @ w / np.linalg.norm(w)
            yield w

    assert "still improving" in lab.solve(six_points, mine, max_steps=2).reason


def test_an_iterate_that_shrinks_away_keeps_its_true_error():
    def unnormalised(S, w):
        while True:
            w = S @ w
            yield w

    outcome = lab.compare(spectrum(eigenvalues=[1e-4, 9e-5]), ["svd", unnormalised])
    row = outcome.summary.iloc[1]
    assert row["angle_error_rad"] == pytest.approx(outcome.agreement["angle_rad"].max())
    assert "shrank to nothing" in row["reason"]


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("autoencoder", {"max_steps": 10}, "still improving"),
        ("vr_pca", {"max_steps": 3}, "still improving"),
        ("rayleigh_quotient", {"warm_start": False}, "Set warm_start to true"),
        ("gradient_ascent", {"step_size": 1e-30}, "lost in rounding"),
    ],
)
def test_the_reason_fits_the_run(name, options, cause):
    assert cause in lab.solve(load_data_set("digits").values, name, **options).reason


@pytest.mark.parametrize("name", ["autoencoder", "randomized_svd"])
def test_a_blocks_path_never_leaps_to_the_opposite_sign(name):
    trajectory = lab.solve(load_data_set("wine").values, name, k=3, scale=True).trajectory
    for _, rows in trajectory.groupby("component"):
        path = rows.filter(regex=r"w\d").to_numpy()
        assert ((path[1:] * path[:-1]).sum(axis=1) >= 0).all()


@pytest.mark.parametrize("name", ["svd", "power", "lanczos"])
def test_a_fit_outlives_a_change_to_its_data_and_a_pickle(six_points, name):
    X = six_points.copy()
    fit = lab.solve(X, name)
    X[:, 0] *= 100
    assert pickle.loads(pickle.dumps(fit)).verdict == fit.verdict == "agrees"


def never_normalises(S, w, lr: StepSize = 1.0):
    while True:
        yield (w := w + lr * S @ w)


def descends(S, w, lr: StepSize = 1e-3):
    while True:
        w = w - lr * S @ w
        yield (w := w / np.linalg.norm(w))


def forgets_to_assign(S, w, lr: StepSize = 0.1):
    while True:
        v = w + lr * S @ w
        yield v / np.linalg.norm(v)


@pytest.mark.parametrize(
    ("solver", "cause"),
    [
        (never_normalises, "Nothing keeps the length"),
        (descends, "steadily away from PC1"),
        (forgets_to_assign, "not an eigenvector"),
    ],
)
def test_a_slip_that_no_step_size_mends_is_not_blamed_on_the_step(solver, cause):
    fit = lab.solve(spectrum(d=3, ratio=0.99), solver, max_steps=2000)
    assert cause in fit.reason
    assert fit.remedy == {}


def test_a_sweep_through_the_rows_is_not_called_diverged():
    def oja(X, w, lr=0.001):
        while True:
            for x in X:
                w = w + lr * x * (x @ w)
                yield (w := w / np.linalg.norm(w))

    within = {"agree_within_rad": 0.05}
    lab.testing.assert_agrees(lab.load("iris"), [oja], max_steps=3000, expect=within)


@pytest.mark.parametrize("options", [{"gradient": "central", "max_steps": 1500, "seed": 3}, {}])
def test_a_slow_detour_is_neither_a_floor_nor_an_overshoot(options):
    X = lab.load("spectrum", eigenvalues=[4, 3, 1]) * 0.01
    fit = lab.solve(X, "adam", objective="low_rank", step_size=1e-4, **options)
    assert fit.status == "max_steps"
    assert "floor" not in fit.reason
    assert "too large" not in fit.reason


def test_a_hopeless_h_is_blamed_before_the_objective():
    X = lab.load("spectrum", eigenvalues=[4, 3, 1])
    fit = lab.solve(X, "bfgs", objective="penalty", mu=1e4, gradient="forward", h=1e-14)
    assert fit.remedy == {"h": None}


def test_a_crawl_is_given_a_step_that_finishes():
    def ascent(S, w, *, step_size=0.02):
        while True:
            w = w + step_size * 2 * S @ w
            yield (w := w / np.linalg.norm(w))

    X = lab.load("iris") / 100
    assert lab.solve(X, ascent, **lab.solve(X, ascent).remedy).status == "converged"


def test_a_matrix_that_would_dwarf_a_wide_table_is_not_formed():
    X = lab.load("spectrum", n=3, d=6000)
    assert list(lab.compare(X, ["eigh", "power"]).summary.status) == ["skipped", "converged"]
    with pytest.raises(lab.InputError, match="limit of 5,000"):
        lab.solve(X, "bfgs", objective=lambda S, w: -(w @ S @ w) / (w @ w))
