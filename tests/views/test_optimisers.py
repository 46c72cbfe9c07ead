"""Views of objectives, of starts, and of work that cannot be counted."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lab

THREE = {"name": "spectrum", "eigenvalues": [4, 3, 1]}
RQI = {"name": "rayleigh_quotient", "warm_start": 0}


def unseen(S, w):
    rows = np.asarray(S).tolist()
    while True:
        w = np.array([sum(a * b for a, b in zip(row, w, strict=True)) for row in rows])
        w = w / np.linalg.norm(w)
        yield w


def on(objective, **options):
    label = getattr(objective, "__name__", objective)
    return {"name": "gradient_descent", "objective": objective, "label": label, **options}


def words(figure):
    legends = [*figure.legends, *filter(None, (axes.get_legend() for axes in figure.axes))]
    texts = [text for legend in legends for text in legend.get_texts()]
    for axes in figure.axes:
        texts += [axes.title, *axes.texts, *axes.get_yticklabels()]
    return " | ".join(text.get_text() for text in texts)


@pytest.mark.parametrize(
    ("view", "options"),
    [
        ("race", {}),
        ("convergence", {"against": "products"}),
        ("sweep", {"measure": "products"}),
        ("sweep", {"measure": "products", "against": "tol"}),
        ("population_error", {}),
    ],
)
def test_a_solver_whose_work_is_unknown_is_named_in_the_figure(exhibit_of, view, options):
    sweep = {"tol": [1e-8, 1e-9], "data.ratio": [0.3, 0.5]}
    data = {"name": "spectrum", "exact": False}
    outcome = lab.run_experiment({"data": data, "solvers": ["power", unseen], "sweep": sweep})
    assert outcome.summary.query("solver == 'unseen'").products.isna().all()
    exhibit = exhibit_of(outcome, view, **options)
    assert "unseen" in words(exhibit.figure()) and "not counted" in words(exhibit.figure())
    assert "The work of unseen could not be counted" in exhibit.section(None, []).bullets[0]


def test_each_objective_has_its_own_surface(six_points, exhibit_of):
    def quartic(S, w):
        return (w @ w) ** 2 - w @ S @ w

    solvers = ["power", on("penalty", mu=10), on("log_variance"), on(quartic)]
    exhibit = exhibit_of(lab.compare(six_points, solvers), "surface")
    plots = [axes for axes in exhibit.figure().axes if axes.get_label() != "<colorbar>"]
    drawn = {axes.get_title(): {line.get_label() for line in axes.lines} for axes in plots}
    assert list(drawn) == ["inverse_variance", "penalty, mu 10", "log_variance", "quartic"]
    assert ["unit circle" in labels for labels in drawn.values()] == [True, True, False, True]
    assert ["penalty" in labels for labels in drawn.values()] == [False, True, False, False]

    S, grids = np.cov(np.transpose(six_points)), exhibit.tables()["surface"]
    for name, formula in {
        "penalty, mu 10": lambda w: -w @ S @ w + 10 * (w @ w - 1) ** 2,
        "quartic": lambda w: quartic(S, w),
    }.items():
        grid = grids[grids.objective == name][::97]
        assert_allclose(grid.value, [formula(w) for w in grid[["a", "b"]].to_numpy()], atol=1e-12)


def test_a_swept_objective_gets_a_surface_for_each_value(exhibit_of):
    sweep = {"objective": ["low_rank", "reconstruction"], "start.angle_deg": [10, 80]}
    outcome = lab.run_experiment(
        {"data": "six_points", "solvers": ["gradient_descent"], "sweep": sweep}
    )
    assert list(exhibit_of(outcome, "surface").tables()["surface"].objective.unique()) == [
        *sweep["objective"]
    ]


@pytest.mark.parametrize(("component", "least"), [(1, -4.4), (2, -3.225)])  # −λ − λ²/4μ
def test_the_excess_is_measured_from_the_objectives_minimum(exhibit_of, component, least):
    outcome = lab.run_experiment(
        {"data": THREE, "k": 2, "solvers": [on("penalty", mu=10), "power"]}
    )
    exhibit = exhibit_of(outcome, "convergence", measure="excess", component=component)
    table = exhibit.tables()["convergence"]
    assert_allclose(table.objective_value - table.excess, least)
    assert abs(table.excess.iloc[-1]) < 1e-13
    assert "power (no objective)" in words(exhibit.figure())


def test_the_residual_can_be_drawn_against_evaluations(six_points, figure_of):
    outcome = lab.compare(six_points, [on("log_variance", gradient="central")])
    (axes,) = figure_of(outcome, "convergence", measure="residual", against="evaluations").axes
    x, y = axes.lines[0].get_data()
    assert_allclose(x, 5 * outcome.trajectories.step)  # a gradient, and its four values
    assert_allclose(y, outcome.trajectories.residual)
    with pytest.raises(lab.InputError, match="needs an optimiser"):
        figure_of(lab.compare(six_points, ["power"]), "convergence", measure="excess")


def test_the_basins_of_two_variables_part_halfway_between_the_components(exhibit_of):
    data = {"points": [[2, 0], [-2, 0], [0, 1], [0, -1]]}
    sweep = {"start.angle_deg": {"from": 5, "to": 175, "count": 35}}
    outcome = lab.run_experiment({"data": data, "solvers": [RQI, "power"], "sweep": sweep})
    tables = exhibit_of(outcome, "basins").tables()
    runs = tables["basins"].query("solver == 'rayleigh_quotient'")
    assert_allclose(runs.start_deg, runs["start.angle_deg"])
    away = (runs.start_deg - 90).abs().round()
    assert set(runs.component[away > 45]) == {1} and set(runs.component[away < 45]) == {2}
    shares = tables["basins_shares"].query("solver == 'power'")
    assert shares.set_index("component").starts.to_dict() == {1: 34, 2: 1}  # 90° is PC2 itself


@pytest.mark.parametrize(("vary", "phrase"), [("start", "sphere"), ("both", "angle from PC1")])
def test_starts_lie_on_a_sphere_only_if_they_share_a_cloud(exhibit_of, vary, phrase):
    repeats = {"count": 40, "vary": vary}
    outcome = lab.run_experiment({"data": THREE, "solvers": [RQI], "repeats": repeats})
    exhibit = exhibit_of(outcome, "basins")
    assert phrase in exhibit.section(None, []).text[0]
    assert sum(len(dots.get_offsets()) for dots in exhibit.figure().axes[0].collections) == 40


def test_seconds_are_drawn_for_every_solver_and_saved_in_no_table(exhibit_of):
    sweep = {"data.d": [2, 4], "data.ratio": [0.3, 0.5]}
    outcome = lab.run_experiment({"data": "spectrum", "solvers": ["power", "svd"], "sweep": sweep})
    exhibit = exhibit_of(outcome, "sweep", measure="seconds", against="data.d")
    runs = outcome.summary.assign(seconds=outcome.studies[""].run_seconds)
    for line in exhibit.figure().axes[0].lines[:2]:
        own = runs[runs.solver == line.get_label()]
        assert_allclose(line.get_ydata(), own.groupby("data.d").seconds.median())
    assert not any("seconds" in name for table in exhibit.tables().values() for name in table)


@pytest.mark.parametrize(
    ("name", "factor"), [("gradient_descent", 2), ("heavy_ball", 3), ("nesterov", 1.5)]
)
def test_the_stability_boundary_is_each_optimisers_own(exhibit_of, name, factor):
    # With β = ½, the curvature along w, 8λ₁ = 32, allows a step of 2, 3 and 1½ over 32.
    solver = {"name": name, "objective": "reconstruction", "max_steps": 50}
    solver |= {} if name == "gradient_descent" else {"beta": 0.5}
    sweep = {"step_size": [0.02, 0.04, 0.08, 0.12]}
    outcome = lab.run_experiment({"data": THREE, "solvers": [solver], "sweep": sweep})
    assert_allclose(exhibit_of(outcome, "sweep").tables()["sweep_boundaries"].boundary, factor / 32)
