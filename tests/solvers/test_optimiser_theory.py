"""Predicted rates, boundaries and best steps, against companion matrices and against runs."""

import autograd.numpy as anp
import numpy as np
import pytest

import lab
from lab.data.sets import load_data_set
from lab.objectives.registry import list_objectives

X = load_data_set("spectrum", eigenvalues=[4, 3, 1]).values
WITH_THEORY = ["gradient_descent", "heavy_ball", "nesterov"]
# Towards PC2, towards PC3 and along w, at unit length where that is free, and with μ = 10.
CURVATURES = {
    "inverse_variance": (0.125, 0.375, 0),
    "negative_variance": (2, 6, 0),
    "log_variance": (0.5, 1.5, 0),
    "reconstruction": (2, 6, 32),
    "low_rank": (1, 3, 8),
    "penalty": (2, 6, 96),
}


def row(solver, data=X, **options):
    if options.get("objective") == "penalty":
        options.setdefault("mu", 10)
    summary = lab.solve(data, solver, **options).summary
    return {name: values[0] for name, values in summary.items()}


def growth(name, alpha_h, beta):
    """The spectral radius of one step on the error and the velocity, for each αh."""
    pull = np.asarray(alpha_h, dtype=float)
    carry = {"gradient_descent": 0, "heavy_ball": beta, "nesterov": beta * (1 - pull)}[name]
    carry = carry * np.ones_like(pull)
    step = np.moveaxis(np.array([[1 - pull, carry], [-pull, carry]]), (0, 1), (-2, -1))
    return np.abs(np.linalg.eigvals(step)).max(axis=-1)


def assert_measured_as_predicted(summary):
    np.testing.assert_allclose(
        np.log(summary["measured_rate"]), np.log(summary["predicted_rate"]), rtol=0.02
    )
    assert np.all(summary["predicted_rate"] < 1)


@pytest.mark.parametrize("objective", list_objectives())
@pytest.mark.parametrize("name", WITH_THEORY)
def test_the_rate_the_boundary_and_the_best_step_of_every_pair(name, objective):
    h = np.array(CURVATURES[objective], dtype=float)
    step_size, beta = 0.3 / h.max(), 0.6
    momentum = {} if name == "gradient_descent" else {"beta": beta}
    found = row(name, objective=objective, step_size=step_size, **momentum)
    if h[2] == 0:
        h = h[:2] / found["length"] ** 2
    assert found["predicted_rate"] == pytest.approx(growth(name, step_size * h[:2], beta).max())
    assert_measured_as_predicted(found)

    assert growth(name, found["stability_boundary"] * h, beta).max() == pytest.approx(1)
    steps = np.linspace(0, found["stability_boundary"], 500)
    best = growth(name, np.outer(steps, h), beta).max(axis=1).min()
    assert growth(name, found["best_step"] * h, beta).max() <= best + 1e-3


@pytest.mark.parametrize("name", WITH_THEORY)
def test_the_length_can_be_unstable_where_the_direction_alone_is_not(name):
    boundary = row(name, objective="penalty")["stability_boundary"]
    near = np.linalg.eigh(np.cov(X.T)).eigenvectors @ [0.01, 0.01, 1.2**0.5]
    inside, outside = (
        lab.solve(
            X,
            name,
            objective="penalty",
            mu=10,
            step_size=c * boundary,
            start=near,
            tol=0,
            max_steps=400,
        )
        for c in (0.97, 1.03)
    )
    assert inside.summary["length"][0] == pytest.approx(1.2**0.5, abs=1e-5)
    assert outside.summary["length"][0] != pytest.approx(1.2**0.5, abs=1e-3)
    assert inside.summary["predicted_rate"][0] < 1 < outside.summary["predicted_rate"][0]


def test_a_right_direction_with_a_swinging_length_is_remarked_on():
    fit = lab.solve(X, "gradient_descent", objective="low_rank", step_size=0.3)
    assert (fit.status, fit.verdict) == ("converged", "agrees")
    assert "length of w is unstable" in fit.reason
    assert "below 0.25" in fit.reason
    assert np.isnan(fit.history["predicted_error_rad"]).all()


@pytest.mark.parametrize("d", [2, 12])
@pytest.mark.parametrize("name", WITH_THEORY)
def test_measured_rates_match_across_a_sweep(name, d):
    sweep = {"objective": ["log_variance", "low_rank"], "data.ratio": [0.3, 0.9]}
    if name != "gradient_descent":
        sweep["beta"] = [0.1, 0.5, 0.7, 0.9]
    experiment = {"data": {"name": "spectrum", "d": d}, "solvers": [name], "sweep": sweep}
    assert_measured_as_predicted(lab.run_experiment(experiment | {"repeats": 3}).summary)


@pytest.mark.parametrize(
    "name", ["adam", "line_search", "conjugate_gradient", "bfgs", "newton", "scipy"]
)
def test_no_rate_is_predicted_where_no_theory_applies(name):
    fit = lab.solve(X, name)
    assert np.isnan([fit.summary[key][0] for key in ("predicted_rate", "best_step")]).all()
    assert np.isnan(fit.history["predicted_error_rad"]).all()


def my_penalty(S, w, *, weight: float = 10):
    return weight * (w @ w - 1) ** 2 - w @ S @ w


def my_log(S, w):
    return anp.log(anp.dot(w, w)) - anp.log(anp.dot(w, anp.dot(S, w)))


@pytest.mark.parametrize("gradient", ["autograd", "central"])
@pytest.mark.parametrize(("mine", "built_in"), [(my_penalty, "penalty"), (my_log, "log_variance")])
def test_a_users_objective_gets_the_theory_of_its_built_in_twin(mine, built_in, gradient):
    options = {"step_size": 1 / max(CURVATURES[built_in]), "beta": 0.7}
    found = row("heavy_ball", objective=mine, gradient=gradient, **options)
    twin = row("heavy_ball", objective=built_in, **options)
    for key in ("predicted_rate", "stability_boundary", "best_step"):
        assert found[key] == pytest.approx(twin[key], rel=1e-4)
    assert_measured_as_predicted(found)


@pytest.mark.parametrize("unit", [1e-20, 1e20])
def test_a_users_objective_has_a_default_step_and_a_rate_for_each_component(unit):
    fit = lab.solve(X * unit, "gradient_descent", objective=my_log, k=2)
    assert fit.verdict == "agrees"
    np.testing.assert_allclose(fit.summary["predicted_rate"], [5 / 6, 0.5])
    assert_measured_as_predicted(fit.summary)


def second_best(S, w):
    return (w @ S @ w / (w @ w) - 3) ** 2


def two_dips(S, w):
    variance = w @ S @ w / (w @ w)
    return -((variance - 3.2) ** 2)


@pytest.mark.parametrize(
    ("objective", "verdict", "words"),
    [
        (lambda S, w: w @ S @ w / (w @ w), "wrong_component", "it has a maximum there"),
        (lambda S, w: -w @ S @ w / (w @ w) + w[0] ** 2 / (w @ w), "inaccurate", "still slopes"),
        (second_best, "inaccurate", "it has a maximum there"),
        (two_dips, "wrong_component", "-0.64 there, but -4.84 where the run ended"),
    ],
)
def test_an_objective_that_is_not_least_at_pc1_is_named_as_the_cause(objective, verdict, words):
    start = np.linalg.eigh(np.cov(X.T)).eigenvectors @ [1, 0.5, 0.5]
    fit = lab.solve(X, "gradient_descent", objective=objective, start=start, max_steps=400)
    assert fit.verdict == verdict
    assert "is not least at PC1" in fit.reason
    assert words in fit.reason


def test_a_sound_objective_is_not_blamed_for_a_bad_step():
    fit = lab.solve(X, "gradient_descent", objective=my_penalty, step_size=0.5)
    assert "too large" in fit.reason
    assert "not least" not in fit.reason


def shifted_power(S, w, *, shift: float = 0.4):
    while True:
        w = S @ w - shift * w
        w = w / np.linalg.norm(w)
        yield w


def plain_descent(objective, w, *, step: float = 0.1):
    while True:
        w = w - step * objective.gradient(w)
        yield w


def uneven_ascent(S, w):
    """Its step differs between the variables, so its Jacobian is not diagonal."""
    while True:
        w = w + np.linspace(0.05, 0.2, len(w)) * (S @ w - (w @ S @ w) * w)
        w = w / np.linalg.norm(w)
        yield w


def test_a_users_update_gets_a_rate_from_its_jacobian():
    assert row(shifted_power)["predicted_rate"] == pytest.approx(2.6 / 3.6, rel=1e-7)
    assert row(shifted_power, shift=3, max_steps=99)["predicted_rate"] == pytest.approx(2, rel=1e-7)
    assert row(plain_descent, objective="low_rank")["predicted_rate"] == pytest.approx(
        0.9, rel=1e-6
    )
    assert_measured_as_predicted(row(uneven_ascent))
    later = lab.solve(X, shifted_power, k=2).summary["predicted_rate"][1]
    assert later == pytest.approx(0.6 / 2.6, rel=1e-7)


def test_a_sweep_of_a_users_update_gets_each_runs_rate():
    shifts = np.linspace(0, 1.5, 8)
    experiment = {"data": {"points": X}, "solvers": [shifted_power], "sweep": {"shift": shifts}}
    rates = lab.run_experiment(experiment).summary.predicted_rate
    np.testing.assert_allclose(rates, (3 - shifts) / (4 - shifts), rtol=1e-7)


def with_memory(S, w):
    last = 0 * w
    while True:
        w, last = (S @ w - last) / 4, w / 4
        yield w


def best_in_the_plane(S, w):
    """The step depends on the direction of the error, so no matrix describes it."""
    while True:
        Q = np.linalg.qr(np.column_stack([w, S @ w])).Q
        w = Q @ np.linalg.eigh(Q.T @ S @ Q).eigenvectors[:, -1]
        yield w


def off_target(S, w):
    while True:
        w = S @ w + 0.1 * np.ones(len(w))
        w = w / np.linalg.norm(w)
        yield w


@pytest.mark.parametrize("solver", [with_memory, best_in_the_plane, off_target])
def test_an_update_that_is_not_a_linear_map_at_pc1_gets_no_rate(solver):
    assert np.isnan(row(solver, max_steps=99)["predicted_rate"])


def test_an_objective_written_with_dot_gives_a_sweep_the_paths_of_lone_runs():
    steps = np.linspace(0.2, 0.9, 8)
    solver = {"name": "gradient_descent", "objective": my_log, "max_steps": 5}
    experiment = {"data": {"points": X}, "solvers": [solver], "sweep": {"step_size": steps}}
    together = lab.run_experiment(experiment).summary.angle_error_rad
    options = {"objective": "log_variance", "max_steps": 5}
    alone = [row("gradient_descent", step_size=step, **options) for step in steps]
    np.testing.assert_allclose(together, [each["angle_error_rad"] for each in alone], rtol=1e-9)


@pytest.mark.parametrize("repeats", [1, 10])
@pytest.mark.parametrize(
    "schedule", [lambda t: 0.01 if t < 10 else 0.3, lambda t: (0.05, 0.3)[t % 2]]
)
def test_a_schedule_of_steps_gets_no_prediction(schedule, repeats):
    def scheduled(S, w):
        for t in range(10**6):
            w = w + schedule(t) * (S @ w - (w @ S @ w) * w)
            yield (w := w / np.linalg.norm(w))

    X = lab.load("spectrum", eigenvalues=[4, 3, 1])
    summary = lab.compare(X, [scheduled], repeats=repeats).summary
    assert set(summary.verdict) == {"agrees"}
    assert summary.predicted_rate.isna().all()
