import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lab
from lab.engine.rates.fitting import fit_rates, measured_rate


@given(rate=st.floats(0.05, 0.99), floor=st.sampled_from([0, 1e-12, 1e-9, 1e-7]))
def test_a_geometric_fall_is_measured_above_its_floor(rate, floor):
    steps = np.unique(np.geomspace(1, 40 / -np.log(rate), 60).round())
    errors = np.arctan(rate**steps) + floor
    assert np.log(measured_rate(steps, errors)) == pytest.approx(np.log(rate), rel=0.01)


def test_a_faster_early_phase_is_left_out():
    steps = np.arange(200)
    assert measured_rate(steps, 0.2 * 0.5**steps + 1e-3 * 0.9**steps) == pytest.approx(
        0.9, abs=1e-4
    )


@pytest.mark.parametrize("order", [2, 3])
def test_a_higher_order_has_no_rate(order):
    errors = np.maximum(0.3 ** (order ** np.arange(7.0)), 1e-16)[:, np.newaxis]
    found = fit_rates(np.arange(7.0)[:, np.newaxis], errors)
    assert found.order[0] == order
    assert np.isnan(found.rate[0])


@pytest.mark.parametrize(
    "errors",
    [[0.5], [1.2] * 50, [1e-3] * 50, [0.2, 0.1] * 25, np.geomspace(1e-6, 1, 50), [1, 1e-16]],
)
def test_there_is_no_rate_without_a_steady_fall(errors):
    assert np.isnan(measured_rate(np.arange(len(errors)), errors))


@pytest.mark.parametrize(
    "solver",
    ["power", "gradient_ascent", {"name": "tangent_ascent", "step_size": 0.3}],
)
def test_predicted_steps_follow_each_part_of_the_start(solver):
    # Letting the whole of a start in 200 variables fall at the slowest rate is a fifth too high.
    data = {"name": "spectrum", "n": 201, "d": 200, "ratio": 0.95}
    (run,) = lab.run_experiment({"data": data, "solvers": [solver]}).summary.itertuples()
    assert run.predicted_steps_to_agree == pytest.approx(run.steps_to_agree, rel=0.07)
