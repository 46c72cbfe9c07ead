"""Every objective against hand-worked values and against autograd."""

import math
import pickle

import autograd
import autograd.numpy as anp
import numpy as np
import pytest

import lab
from lab.core.errors import InputError
from lab.objectives.common.choice import ObjectiveChoice
from lab.objectives.registry import list_objectives

S = np.diag([4.0, 3, 1])
POINT = np.array([0.3, 0.5, 0.7])
# The value at POINT, ‖w‖² at the minimum, and the curvatures there: along w, to PC2 and to PC3.
KNOWN = {
    "inverse_variance": (0.518750, 1, [0, 0.125, 0.375]),
    "negative_variance": (-1.927711, 1, [0, 2, 6]),
    "log_variance": (-0.656333, 1, [0, 0.5, 1.5]),
    "reconstruction": (6.128, 1, [32, 2, 6]),
    "low_rank": (5.872225, 4, [8, 1, 3]),
    "penalty": (-1.311, 1.2, [96, 2, 6]),
}


def choose(objective, **options):
    return ObjectiveChoice.of({"objective": objective, **options})


@pytest.fixture(params=list_objectives())
def name(request):
    return request.param


def test_values_minimisers_and_curvatures_are_the_hand_worked_ones(name):
    value, squared_length, curvatures = KNOWN[name]
    choice = choose(name, mu=10)
    objective = choice.bind(S)
    assert objective(POINT) == pytest.approx(value, abs=1e-6)
    assert choice.values(S, np.array([POINT, -POINT])) == pytest.approx([value] * 2, abs=1e-6)
    best = objective.rescaled(np.array([1.0, 0, 0]))
    assert best @ best == pytest.approx(squared_length)
    np.testing.assert_allclose(objective.gradient(best), 0, atol=1e-13)
    np.testing.assert_allclose(objective.hessian(best), np.diag(curvatures), atol=1e-13)
    assert objective.ignores_length(POINT) == (curvatures[0] == 0)


@pytest.mark.parametrize("d", [2, 6])
def test_every_way_to_differentiate_agrees_with_autograd(name, d):
    rng = np.random.default_rng(d)
    S, w = np.cov(rng.standard_normal((d, 30))), rng.standard_normal(d)
    exact = choose(name).bind(S)
    true = autograd.grad(exact)(w)
    for method, digits in {"exact": 13, "autograd": 13, "central": 9, "forward": 6}.items():
        found = choose(name, gradient=method).bind(S).gradient(w)
        assert np.linalg.norm(found - true) < 10.0**-digits * max(1, np.linalg.norm(true)), method
    np.testing.assert_allclose(exact.hessian(w), autograd.hessian(exact)(w), atol=1e-12)


def test_a_difference_counts_the_evaluations_that_it_takes():
    for method, evaluations in {"exact": 0, "autograd": 0, "forward": 4, "central": 6}.items():
        objective = choose("low_rank", gradient=method).bind(S)
        objective.gradient(POINT)
        assert objective.tally.read()[1:] == (evaluations, 1)


def my_loss(S, w, *, weight: float = 1):
    return -weight * anp.sqrt(w @ S @ w / (w @ w))


@pytest.mark.parametrize("gradient", ["autograd", "central"])
def test_a_users_objective_gets_a_hessian_and_a_natural_step(gradient):
    objective = choose(my_loss, gradient=gradient, weight=2).bind(S)
    top = np.array([1.0, 0, 0])
    np.testing.assert_allclose(objective.hessian(top), np.diag([0, 1, 3]), atol=1e-5)
    assert objective.natural_step(top) == pytest.approx(1 / 6, rel=1e-3)
    assert objective.ignores_length(POINT)


def test_a_choice_from_a_file_survives_pickling_without_the_file(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("def loss(S, w):\n    return -w @ S @ w / (w @ w)\n", encoding="utf-8")
    choice = ObjectiveChoice.of({"objective": "mine.py:loss"}, tmp_path)
    file.unlink()
    assert pickle.loads(pickle.dumps(choice)).bind(S)(POINT) == pytest.approx(-1.927711)


@pytest.mark.parametrize(
    ("given", "key", "words"),
    [
        ({"objective": "penality"}, "objective", "Did you mean 'penalty'"),
        ({"objective": 3}, "objective", "a function f"),
        ({"objective": lambda w: 1}, "objective", r"\(S, w\)"),
        ({"objective": lambda S, w: None}, "objective", r"line \d+\) returned None"),
        ({"objective": lambda S, w: w * w}, "objective", r"shape \(3,\)"),
        ({"objective": lambda S, w: anp.log(-w @ w)}, "objective", "returned nan"),
        ({"objective": lambda S, w: w[7]}, "objective", r"IndexError \(test_objectives.py, line"),
        ({"objective": lambda S, w: math.log(w @ w)}, "objective", "cannot differentiate.*central"),
        ({"objective": lambda S, w: 1.0}, "objective", "cannot differentiate"),
        ({"objective": my_loss, "gradient": "exact"}, "gradient", "no exact gradient"),
        ({"gradient": "backward"}, "gradient", "'forward' or 'central'"),
        ({"h": 1e-5}, "h", "leave h out"),
        ({"objective": "penalty", "mu": -1}, "mu", "greater than 0"),
    ],
)
def test_a_mistake_gets_one_message_with_its_place(given, key, words):
    with pytest.raises(InputError, match=words) as caught:
        ObjectiveChoice.of(given).check(S)
    assert caught.value.at == (key,)


@pytest.mark.parametrize("unit", [1e-50, 1, 1e50])
def test_a_users_objective_finds_its_own_length_in_any_units(unit):
    objective = choose(lambda S, w: anp.sum((S - anp.outer(w, w)) ** 2)).bind(unit * S)
    assert not objective.ignores_length(POINT)
    best = objective.rescaled(np.array([1.0, 0, 0]))
    assert best @ best == pytest.approx(4 * unit, rel=0.02)


def test_a_start_keeps_its_length_where_no_length_is_best():
    for loss in (my_loss, lambda S, w: -w @ S @ w):
        assert np.array_equal(choose(loss).bind(S).rescaled(POINT), POINT)


def test_an_objective_may_neither_change_s_nor_expect_the_rows(six_points):
    def rescales(S, w):
        S /= np.trace(S)
        return -(w @ S @ w) / (w @ w)

    def of_rows(X, w):
        return -np.var(X @ w) / (w @ w)

    with pytest.raises(lab.InputError, match="may not change in place"):
        lab.solve(six_points, "bfgs", objective=rescales)
    with pytest.raises(lab.InputError, match=r"def of_rows\(S, w\)"):
        lab.solve(six_points, "bfgs", objective=of_rows)
