import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from lab import InputError
from lab.core.problem import Problem
from lab.engine.plane import Plane, directions_at


def plane_of(X, **options):
    problem = Problem(X, **options)
    return Plane(problem, np.linalg.svd(problem.centred)[2])


def cloud(seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(12, 2)) @ rng.normal(size=(2, 2)) + rng.normal(size=2)


def test_the_hand_calculation_of_six_points(six_points):
    found = {step.title: list(step.values.values()) for step in plane_of(six_points).steps()}
    known = {
        "Mean": [4.5, 2.883333],
        "Matrix S": [3.5, 2.67, 2.081667],
        "Trace": [5.581667],
        "Determinant": [0.156933],
        "Eigenvalues": [5.553408, 0.028259],
        "Shares": [0.994937, 0.005063],
        "First direction": [0.792687, 0.609629],
        "Second direction": [-0.609629, 0.792687],
        "Scores of point 1": [-3.129852, 0.031179],
        "Lost variance": [0.005063],
        "Lost spread": [0.071334],
    }
    assert found == {title: approx(values, abs=1e-6) for title, values in known.items()}


def test_the_verdict_turns_at_85_percent(six_points, cloud_a):
    assert "is fair" in plane_of(six_points).verdict
    assert "7.13%" in plane_of(six_points).verdict
    assert "is not fair: PC1 keeps 80.00%" in plane_of(cloud_a).verdict


def test_pc1_lies_between_the_regression_lines(six_points):
    lines = plane_of(six_points).lines()
    assert [line.name for line in lines] == ["y on x", "PC1", "x on y"]
    assert [line.slope for line in lines] == approx([0.762857, 0.769067, 0.779650], abs=1e-6)


@given(st.integers(0, 999))
def test_feet_are_where_least_squares_puts_them(seed):
    X = cloud(seed)
    x, y = X.T
    y_on_x, first, x_on_y = plane_of(X).lines()
    assert y_on_x.feet == approx(np.c_[x, np.polyval(np.polyfit(x, y, 1), x)])
    assert x_on_y.feet == approx(np.c_[np.polyval(np.polyfit(y, x, 1), y), y])
    assert (X - first.feet) @ first.direction == approx(0, abs=1e-12)
    assert first.error == approx(np.linalg.eigvalsh(np.cov(X.T))[0])


@given(st.integers(0, 999), st.floats(0, 180))
def test_the_sweep_measures_the_projected_points(seed, degrees):
    X = cloud(seed)
    plane, direction = plane_of(X), directions_at(degrees)
    sweep = plane.sweep(degrees + np.degrees([0, -1e-6, 1e-6]))
    assert sweep["variance"][0] == approx(np.var(X @ direction, ddof=1))
    assert sweep["error"][0] == approx(plane.along(direction).error)
    assert sweep["variance"] + sweep["error"] == approx(plane.trace)
    assert sweep["slope"][0] == approx(np.diff(sweep["variance"])[1] / 2e-6, abs=1e-7)


def test_the_ellipse_keeps_one_mahalanobis_distance(six_points):
    offsets = plane_of(six_points).ellipse(deviations=2) - six_points.mean(axis=0)
    assert np.sum(offsets @ np.linalg.inv(np.cov(six_points.T)) * offsets, axis=1) == approx(4)


def test_standardised_points_are_z_scores(cloud_a):
    plane = plane_of(cloud_a * [1, 1000] + 5, scale=True)
    assert plane.points == approx(cloud_a / cloud_a.std(axis=0, ddof=1))
    assert plane.variances == approx([1.6, 0.4])


def test_a_vertical_line_has_no_regression_of_y_on_x():
    plane = plane_of([[0.1, 1], [0.1, 2], [0.1, 4]])
    assert [line.name for line in plane.lines()] == ["PC1", "x on y"]
    assert plane.lost_spread == 0


def test_a_round_cloud_is_tied(cloud_c):
    assert plane_of(cloud_c * [1, 2]).tied
    assert not plane_of(cloud_c).tied


@pytest.mark.parametrize("factor", [1e-150, 1e150])
def test_extreme_units(cloud_a, factor):
    plane = plane_of(cloud_a * factor)
    assert plane.shares == approx([0.8, 0.2])
    assert [line.slope for line in plane.lines()] == approx([0.6, 1, 1 / 0.6])


def test_three_variables_are_refused():
    with pytest.raises(InputError, match="exactly two variables"):
        plane_of(np.eye(3))
