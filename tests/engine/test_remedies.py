"""Advice works when followed: mistune every solver at random, and do as its reason says."""

import numpy as np
import pytest

import lab
from lab.engine.settings import option_names
from lab.objectives.registry import list_objectives
from lab.solvers.registry import find_solver

ITERATIVE = [name for name in lab.list_solvers() if find_solver(name).kind != "direct"]
MOST_STEPS = 6000  # that a remedy is followed for


def mistuned(name, rng):
    """Data, and options of which one is set badly."""
    d, ratio = int(rng.integers(2, 5)), rng.uniform(0.3, 0.9)
    units = 10 ** rng.uniform(-2, 2)
    X = lab.load("spectrum", d=d, ratio=ratio, n=64, seed=int(rng.integers(99))).to_numpy() * units
    solver = find_solver(name)
    faults = {
        "step_size": lambda: 10 ** rng.uniform(-7, 7),
        "h": lambda: 10 ** rng.choice([rng.uniform(-17, -12), rng.uniform(-2, 0)]),
        "beta": lambda: rng.uniform(0.2, 2) * units**4 if name == "momentum" else 0.9999,
        "mu": lambda: 10 ** rng.uniform(3, 7) * units**2,
        "tol": lambda: 10 ** rng.uniform(-3, -1),
        "max_steps": lambda: int(rng.integers(1, 12)),
        "batches": lambda: int(rng.choice([1, 64])),
        "warm_start": lambda: False,
    }
    names = [fault for fault in faults if fault in option_names(solver)]
    fault = rng.choice(names + ["step_size"] * 3 * ("step_size" in names))
    options = {"solver": name, "max_steps": 300, "seed": int(rng.integers(99))}
    if solver.form.first == "objective":
        options["objective"] = "penalty" if fault == "mu" else str(rng.choice(list_objectives()))
        options |= {"gradient": "forward"} if fault == "h" else {}
    return X, options | {str(fault): faults[fault]()}


def outcomes(trials, seed):
    """For each run that got advice: whether following it helped, and what was said."""
    rng = np.random.default_rng(seed)
    for name in ITERATIVE:
        for _ in range(trials):
            X, options = mistuned(name, rng)
            fit = lab.solve(X, **options)
            assert "nan" not in fit.reason.lower().split() + fit.reason.lower().split("%")
            if fit.verdict == "agrees" or not fit.remedy:
                continue
            followed = options | fit.remedy
            followed["max_steps"] = min(followed["max_steps"], MOST_STEPS)
            if followed["solver"] != name:
                followed = {"solver": followed["solver"]}
            better = lab.solve(X, **followed)
            before, after = (each.summary["angle_error_rad"][0] for each in (fit, better))
            helped = better.verdict == "agrees" or after < 0.9 * before
            yield helped, f"{options}: {fit.reason} Then: {better.reason}"


@pytest.mark.parametrize(("trials", "seed"), [(6, 0), pytest.param(30, 1, marks=pytest.mark.slow)])
@pytest.mark.slow
def test_following_the_remedy_helps(trials, seed):
    results = list(outcomes(trials, seed))
    assert len(results) > trials * len(ITERATIVE) / 3
    useless = [text for helped, text in results if not helped]
    assert len(useless) <= 0.05 * len(results), "\n".join(useless)


@pytest.mark.parametrize("step_size", [160, 500, 1500, 4000])
def test_a_step_that_overshoots_at_once_is_not_called_too_small(six_points, step_size):
    options = {"start": [2, 0.5], "max_steps": 100}
    fit = lab.solve(six_points, "numerical_gd", step_size=step_size, **options)
    assert fit.status != "converged"
    assert "too large" in fit.reason
    assert lab.solve(six_points, "numerical_gd", **options, **fit.remedy).verdict == "agrees"


def test_one_batch_is_not_blamed_for_noise():
    fit = lab.solve(lab.load("spectrum", ratio=0.97), "oja", batches=1, max_steps=40)
    assert "batches" not in fit.reason
    assert fit.remedy.keys() == {"max_steps"}


def test_a_fixed_step_stays_fixed_and_its_noise_floor_is_named(six_points):
    fit = lab.solve(six_points, "oja", step_size=0.01, batches=1, tol=0, max_steps=400)
    errors = fit.history["angle_error_rad"]
    # With one batch, this is power iteration on I + ηS for the divisor n.
    rate = (1 + 0.01 * 0.028259 * 5 / 6) / (1 + 0.01 * 5.553408 * 5 / 6)
    assert errors[400] / errors[399] == pytest.approx(rate, rel=1e-6)

    noisy = lab.solve(lab.load("spectrum", d=4, ratio=0.5), "oja", step_size=0.5, max_steps=2000)
    assert "too large" in noisy.reason
    assert "noise" in noisy.reason


def test_too_small_an_h_is_not_met_with_central_differences(six_points):
    fit = lab.solve(six_points, "numerical_gd", h=1e-14, difference="forward")
    assert fit.remedy == {"h": None}
    assert "central" not in fit.reason


def test_an_unknown_cause_gets_no_advice(six_points):
    def spins(S, w):
        while True:
            yield (w := np.array([[0.6, -0.8], [0.8, 0.6]]) @ w)

    fit = lab.solve(six_points, spins)
    assert (fit.status, fit.remedy) == ("diverged", {})
    assert "step" not in fit.reason.replace("steps", "")


def test_an_enormous_length_is_remarked_on(six_points):
    def unnormalised(S, w):
        while True:
            yield (w := 1e4 * S @ w)

    fit = lab.solve(six_points, unnormalised)
    assert fit.verdict == "agrees"
    assert f"length of {fit.summary['length'][0]:.1e}" in fit.reason
