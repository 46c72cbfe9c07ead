"""The lessons' views on other data: each draws, or refuses with a reason."""

import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lab
from lab.data.sets import load_data_set
from lab.views.components.separation import best_cut
from lab.views.registry import all_views

AWKWARD = {
    "one variable": {"data": {"points": [[1], [2], [4]]}},
    "two rows": {"data": {"points": [[1, 2], [3, 5]]}, "k": 2},
    "a constant column": {"data": {"points": [[1, 2], [3, 2], [4, 2]]}, "k": 2},
    "a constant, standardised": {"data": {"points": [[1, 2], [3, 2], [4, 2]]}, "scale": True},
    "round": {"data": {"points": [[1, 0], [-1, 0], [0, 1], [0, -1]]}, "k": 2},
    "wide": {"data": {"name": "spectrum", "n": 5, "d": 9, "exact": False}, "k": 7},
    "huge": {"data": {"name": "two_classes", "n": 30, "multiply": 1e100}, "k": 2},
    "tiny": {"data": {"name": "collinear", "predictors": 3, "multiply": 1e-100}, "k": 2},
    "standardised": {"data": "wine", "scale": True, "k": 3},
    "swept": {"data": {"name": "spectrum", "exact": False}, "sweep": {"data.d": [2, 4]}, "k": 2},
    "skipped": {"data": "iris", "solvers": ["closed_form"], "k": 2},
}


def show(view, data, options=None, **keys):
    return lab.run_experiment({"data": data, "show": [{"name": view, **(options or {})}], **keys})


@pytest.mark.parametrize("rendered", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("keys", AWKWARD.values(), ids=AWKWARD)
@pytest.mark.slow
def test_awkward_data_is_drawn_or_refused(keys, rendered, exhibit_of):
    outcome, drawn = lab.run_experiment({"solvers": ["power", "svd"], **keys}), 0
    for view in set(all_views()) - {"animation"}:
        try:
            exhibit = exhibit_of(outcome, view)
            drawn += bool(exhibit.render("png").pieces if rendered else exhibit.tables())
        except lab.InputError as error:
            assert str(error).endswith((".", "?"))
    assert drawn >= 2


@pytest.mark.parametrize(
    ("view", "data", "options", "cause"),
    [
        ("calculation", "iris", {}, "exactly two variables"),
        ("directions", "iris", {}, "exactly two variables"),
        ("overshoot", "iris", {}, "iterative solver"),
        ("race", "iris", {}, "iterative solver"),
        ("population_error", "iris", {}, "known population"),
        ("orthogonality", "iris", {}, "Raise k"),
        ("deflation", "iris", {"solver": "svds"}, "Did you mean 'svd'"),
        ("images", "wine", {}, "Give its width"),
        ("images", "digits", {"width": 7}, "rows of 7 pixels"),
        ("images", "digits", {"ranks": [65]}, "64 components"),
        ("component_regression", "iris", {"response": "petal_widht"}, "Did you mean"),
        ("component_regression", "iris", {"keep": 3}, "below the 3 predictors"),
        ("factor_loadings", "iris", {}, "scale: true"),
        ("separation", "six_points", {}, "text column"),
        ("separation", "iris", {"group": "setossa"}, "Did you mean 'setosa'"),
        ("score_histogram", "six_points", {"component": 3}, "no variance along PC3"),
        ("convergence", "iris", {"solvers": ["svds"]}, "Did you mean 'svd'"),
        ("cloud", "iris", {"cases": ["big"]}, "Unknown case 'big'"),
    ],
)
def test_a_refusal_names_its_cause(view, data, options, cause):
    with pytest.raises(lab.InputError, match=cause):
        show(view, data, options).table(view)


def test_factor_loadings_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.decomposition", None)
    with pytest.raises(lab.InputError, match="pip install scikit-learn"):
        show("factor_loadings", "iris", scale=True).table("factor_loadings")


def test_true_loadings_appear_only_for_a_one_factor_population():
    signed = {"name": "one_factor", "loadings": [0.9, -0.6, 0.5, 0], "multiply": [1, 10, 3, 2]}
    rows = show("factor_loadings", signed, scale=True).table("factor_loadings")
    assert_allclose(rows["true"], [0.9, -0.6, 0.5, 0], atol=1e-12)
    other = {"name": "spectrum", "d": 6, "exact": False}
    assert "true" not in show("factor_loadings", other, scale=True).table("factor_loadings")


@pytest.mark.parametrize("degrees", [0, 4.9, 90, 135, 179.5])
def test_the_stationary_directions_are_found_at_any_angle(cloud_c, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    outcome = show("directions", {"points": cloud_c @ [[cos, sin], [-sin, cos]]})
    found = outcome.table("directions_stationary").angle_deg
    assert_allclose(found, [degrees, (degrees + 90) % 180], atol=1e-9)


def test_a_cut_cannot_part_equal_values_and_weighs_the_classes_alike():
    assert best_cut(np.ones(4), np.array([True, True, False, False])) == 0.5
    assert best_cut(np.arange(5.0), np.arange(5) == 1) == pytest.approx((1 + 3 / 4) / 2)


def test_a_show_entry_draws_only_its_cases():
    cases = {"raw": None, "scaled": {"scale": True}}
    outcome = show("cloud", "six_points", {"cases": "scaled"}, cases=cases)
    assert set(outcome.table("cloud").case) == {"scaled"}


def test_panels_share_a_legend_only_if_it_means_the_same_in_each():
    alike = show("cloud", "six_points", cases={"raw": None, "scaled": {"scale": True}}).plot(
        "cloud"
    )
    assert len(alike.legends) == 1 and not any(axes.get_legend() for axes in alike.axes)
    cases = {"a": {"sweep.step_size": [0.1, 0.2]}, "b": {"sweep.step_size": [0.3, 0.4]}}
    unlike = show("cloud", "six_points", cases=cases, solvers=["gradient_ascent"]).plot()
    assert not unlike.legends and all(axes.get_legend() for axes in unlike.axes)


@pytest.mark.parametrize("name", ["one_factor", "collinear"])
def test_a_generator_knows_its_population(name):
    table = load_data_set(name, n=200_000)
    assert_allclose(np.cov(table.values.T), table.population, rtol=0.015, atol=0.01)


def test_the_manual_names_every_view_and_its_options():
    page = (Path(__file__).parents[2] / "docs" / "views.md").read_text(encoding="utf-8")
    for name, view in all_views().items():
        assert [word for word in (name, *view.options.parameters) if f"`{word}`" not in page] == []
