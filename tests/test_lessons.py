"""Every lesson runs and keeps its claim, and its key numbers match values found another way."""

import re
from functools import cache
from pathlib import Path

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA, FactorAnalysis
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_curve
from sklearn.pipeline import make_pipeline

import lab
from lab.experiment.bundled import bundled_experiments
from lab.experiment.catalogue import all_names
from lab.solvers.registry import find_solver

DOCS = Path(__file__).parents[1] / "docs"
LESSONS = [name for name in bundled_experiments() if name != "grad_vs_svd"]
LONG = ("solver_race", "when_to_iterate")
SQUARE = {"points": [[2, 0.1], [-2, 0], [0, 1], [0.3, -1]]}

# For each lesson, a change that makes its claim false.
SPOILERS = {
    "worked_example": {"data": SQUARE},
    "duality": {"data": SQUARE},
    "regression_lines": {"data.multiply": [1, 3]},
    "cloud_shapes": {"data": "evenly_spread"},
    "units": {"data.offset": -5},
    "step_size": {"data.multiply": 0.5},
    "eigengap": {"tol": 0.1},
    "finite_differences": {"central.difference": "forward"},
    "conditioning": {"data.eigenvalues": list(range(1, 12))},
    "solver_race": {"data": "iris"},
    "stochastic": {"data.ratio": 0.001},
    "more_components": {"tol": 0.01},
    "low_rank": {"data.multiply": 10},
    "choosing_k": {"data": "wine"},
    "whitening": {"data.multiply": 10},
    "pca_regression": {"data.correlation": 0},
    "factor_analysis": {"data.loadings": [0.99] * 8},
    "limits": {"data.noise": 1},
    "landscapes": {"penalty.mu": 3},
    "momentum": {"beta": 0.9},
    "adam": {"adam.step_size": 0.1},
    "line_search": {"max_steps": 10},
    "newton_basins": {"safeguard": True},
    "saddle": {"tol": 1e-3},
    "constraint": {"mu": 3},
    "when_to_iterate": {"data.ratio": 0.9, "data.d": 15},
}

run = cache(lab.run_experiment)


def table(lesson, name, **where):
    rows = run(lesson).table(name)
    for column, value in where.items():
        rows = rows[rows[column] == value]
    assert len(rows)
    return rows


def data(lesson, case=""):
    return run(lesson).studies[case].problem.X


@pytest.mark.parametrize(
    "lesson",
    [pytest.param(name, marks=pytest.mark.slow) if name in LONG else name for name in LESSONS],
)
@pytest.mark.slow
def test_the_claim_holds_and_each_figure_has_its_numbers(lesson):
    outcome = run(lesson)
    assert [(each.claim, each.seen) for each in outcome.findings if not each.holds] == []
    experiment = outcome.experiment
    assert experiment.expect.checks and experiment.about
    assert 2 <= len(experiment.questions) <= 4
    assert all(question.answer for question in experiment.questions)
    assert all_names()["Lessons"][lesson] == experiment.title
    for exhibit in outcome.exhibits:
        assert exhibit.tables() or exhibit.name.removesuffix("_2") in outcome.own_tables
        assert all(axes.has_data() or axes.texts for axes in exhibit.figure().axes)


@pytest.mark.slow
@pytest.mark.parametrize("lesson", LESSONS)
def test_the_checks_fail_when_the_claim_is_false(lesson):
    findings = lab.run_experiment(lesson, changes=SPOILERS[lesson]).findings
    assert any(not each.holds and each.seen != "no row matches" for each in findings)


def test_the_course_page_has_every_lesson_and_its_picture():
    page = (DOCS / "lessons.md").read_text(encoding="utf-8")
    pictures = re.findall(r"images/lessons/(\w+)\.png", page)
    assert sorted(pictures) == LESSONS and len(LESSONS) == 26
    assert all((DOCS / f"images/lessons/{name}.png").stat().st_size < 50_000 for name in pictures)


def test_worked_example():
    values = table("worked_example", "calculation").set_index("quantity").value
    known = {"mean_y": 2.883333, "S_xx": 3.5, "S_xy": 2.67, "S_yy": 2.081667, "tr": 5.581667}
    known |= {"det": 0.156933, "λ₂": 0.028259, "w_x": 0.792687, "v_x": -0.609629}
    assert_allclose(values[list(known)], list(known.values()), atol=1e-6)
    scores = table("worked_example", "calculation_scores")[["pc1", "pc2"]].iloc[[0, -1]]
    assert_allclose(scores, [[-3.129852, 0.031179], [3.272099, 0.153781]], atol=1e-6)


def test_a_lesson_takes_a_table_from_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.csv").write_text("a,b\n1,2\n2,5\n6,4\n")
    outcome = lab.run_experiment(
        "worked_example", changes={"data": "mine.csv", "expect.checks": []}
    )
    assert outcome.ok and outcome.table("calculation").value[0] == 3


def test_duality_matches_projecting_the_points():
    X, rows = data("duality"), table("duality", "directions")
    turned = (X @ [1, 1j])[:, None] * np.exp(-1j * np.radians(rows.angle_deg.to_numpy()))
    assert_allclose(rows.variance, turned.real.var(axis=0, ddof=1))
    assert_allclose(rows.error, turned.imag.var(axis=0, ddof=1))
    level = table("duality", "directions_stationary")
    assert_allclose(level.variance, np.linalg.eigvalsh(np.cov(X.T))[::-1])


@pytest.mark.parametrize("case", ["a loose cloud", "Pearson's points"])
def test_regression_lines_match_polyfit(case):
    x, y = data("regression_lines", case).T
    rows = table("regression_lines", "regression_lines", case=case)
    assert_allclose(rows.slope.iloc[[0, 2]], [np.polyfit(x, y, 1)[0], 1 / np.polyfit(y, x, 1)[0]])
    assert_allclose(rows.vertical, [np.var(y - m * x, ddof=1) for m in rows.slope])
    assert_allclose(rows.horizontal, [np.var(x - y / m, ddof=1) for m in rows.slope])


def test_cloud_shares_match_scikit_learn():
    for row in table("cloud_shapes", "score_histogram").itertuples():
        assert_allclose(
            row.share, PCA().fit(data("cloud_shapes", row.case)).explained_variance_ratio_[0]
        )


def test_standardising_undoes_the_units():
    X = data("units", "metres")
    assert_allclose(table("units", "summary").variance[2:], 1 + abs(np.corrcoef(X.T)[0, 1]))
    x, y = np.linalg.eigh(X.T @ X).eigenvectors[:, -1]
    assert_allclose(
        table("units", "centring", line="not centred").angle_deg, np.degrees(np.arctan(y / x))
    )


def test_step_size_rates_and_boundary():
    assert_allclose(table("step_size", "sweep_boundaries").boundary, 1 / (2 - 1))
    for label, eta in (("too slow", 0.02), ("oscillating", 0.93)):
        rate = table("step_size", "summary", solver=label).measured_rate
        assert_allclose(rate, abs(1 - 2 * eta), rtol=1e-3)


def test_plain_methods_take_the_steps_that_their_rates_predict():
    power, ascent = (
        table("eigengap", "summary", case="a closing gap", solver=solver)
        for solver in ("power", "gradient_ascent")
    )
    r = power["data.ratio"].to_numpy()
    assert_allclose(
        ascent.steps / power.steps.to_numpy(), np.log(r) / np.log((1 + 2 * r) / 3), 0.02
    )
    assert table("eigengap", "answers").degrees_from_first_run.max() > 45


def test_finite_differences_have_orders_one_and_two():
    for method, order in (("forward", 1), ("central", 2)):
        rows = table("finite_differences", "gradient_check", method=method).query("5e-5 < h < 5e-3")
        assert np.polyfit(np.log(rows.h), np.log(rows.error), 1)[0] == pytest.approx(
            order, abs=0.02
        )


def test_the_exact_eigenvalues_match_mpmath():
    X = data("conditioning")
    with mpmath.workdps(60):
        rows = mpmath.matrix(X.tolist())
        rows -= mpmath.ones(len(X), 1) * (mpmath.ones(1, len(X)) * rows) / len(X)
        exact = sorted(map(float, mpmath.eigsy(rows.T * rows / (len(X) - 1), eigvals_only=True)))
    assert_allclose(
        table("conditioning", "eigenvalue_error", solver="svd").exact, exact[::-1], 1e-10
    )


@pytest.mark.slow
def test_the_race_has_every_eigensolver_and_counts_their_products():
    left_out = set(lab.list_solvers()) - set(run("solver_race").summary.solver)
    optimisers = {name for name in left_out if find_solver(name).form.first == "objective"}
    assert left_out - optimisers == {"sgd", "lagrange_newton"}
    rows = table("solver_race", "race").set_index("solver")
    assert rows.products["power"] == rows.step["power"]
    assert rows.products["numerical_gd"] == rows.step["numerical_gd"] * (2 * 64 + 1)
    errors = table("solver_race", "trajectories", solver="power").angle_error_rad
    assert rows.step["power"] == (errors > 1e-5).sum()


def test_both_stochastic_solvers_end_at_the_sampling_error():
    study = run("stochastic").studies[""]
    truth = np.linalg.eigh(study.population).eigenvectors[:, -1]
    error = np.arccos(abs(PCA().fit(study.problem.X).components_[0] @ truth))
    ends = table("stochastic", "population_error_ends")
    assert_allclose(ends.sampling_error_rad, error)
    assert_allclose(ends.to_population_rad, error, rtol=0.1)


def test_deflation_finds_the_published_spreads_of_usarrests():
    rows = table("more_components", "deflation")
    assert_allclose(np.sqrt(rows.eigenvalue), [1.5748783, 0.9948694, 0.5971291, 0.4164494], 1e-6)
    rebuilt = table("more_components", "deflation_entries", components=4).rebuilt
    assert_allclose(rebuilt, np.corrcoef(data("more_components").T).ravel(), atol=1e-7)


def test_low_rank_matches_scikit_learn():
    X = data("low_rank")
    model = PCA(10, svd_solver="full").fit(X)
    copy = model.inverse_transform(model.transform(X))
    assert_allclose(
        table("low_rank", "low_rank", k=10).error, np.sum((X - copy) ** 2) / (len(X) - 1)
    )
    assert_allclose(
        table("low_rank", "images", image="k = 10").error, np.mean((X - copy) ** 2) ** 0.5
    )
    pixels = table("low_rank", "images_pixels", image="k = 10").filter(like="pixel")
    assert_allclose(pixels, copy[:10], atol=1e-9)


def test_choosing_k():
    assert_allclose(
        table("choosing_k", "scree").eigenvalue, [2.918498, 0.91403, 0.146757, 0.020715], atol=1e-6
    )


def test_whitening_matches_scikit_learn():
    model = PCA(whiten=True).fit(data("whitening"))
    last = model.transform(data("whitening"))[:, -1]
    assert_allclose(
        table("whitening", "whitening_points").last_whitened.abs(), abs(last), atol=1e-9
    )
    assert_allclose(
        table("whitening", "whitening").noise, 0.1 / model.explained_variance_**0.5, 0.15
    )


@pytest.mark.parametrize("k", [1, 3, 5])
def test_pca_regression_matches_scikit_learn(k):
    X = data("pca_regression")
    pca, line = make_pipeline(PCA(k), LinearRegression()).fit(X[:, :-1], X[:, -1])
    rows = table("pca_regression", "component_regression_coefficients", components=k)
    assert_allclose(rows.coefficient, line.coef_ @ pca.components_)


def test_factor_analysis_recovers_the_loadings_and_pca_does_not():
    rows = table("factor_analysis", "factor_loadings", case="100,000 rows")
    assert_allclose(rows["true"], [0.8, 0.75, 0.7, 0.6, 0.5, 0.45, 0.4, 0.3])
    assert_allclose(rows.factor_analysis, rows["true"], atol=0.01)
    assert_allclose(rows.pca, [0.816, 0.785, 0.752, 0.676, 0.587, 0.539, 0.487, 0.376], atol=0.01)
    X = data("factor_analysis", "2,000 rows")
    model = FactorAnalysis(1, svd_method="lapack", tol=1e-8).fit(X / X.std(axis=0))
    few = table("factor_analysis", "factor_loadings", case="2,000 rows")
    assert_allclose(few.factor_analysis, abs(model.components_[0]), atol=1e-4)


def test_limits_match_scikit_learn():
    rows = table("limits", "separation_2_scores")
    X, is_a = data("limits", "two long classes"), rows["class"] == "A"
    fisher = LinearDiscriminantAnalysis().fit(X, is_a).transform(X)[:, 0]
    assert abs(np.corrcoef(fisher, rows.fisher)[0, 1]) == pytest.approx(1, abs=1e-12)
    false, true, _ = roc_curve(is_a, rows.pc1)
    assert_allclose(
        table("limits", "separation_2", along="PC1").accuracy, 0.5 + abs(true - false).max() / 2
    )
