"""Every command that a lesson suggests ends well, and the numbers in its answers are a run's."""

import re
import shlex
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lab
from lab.__main__ import main
from lab.experiment.bundled import bundled_experiments
from lab.experiment.document import read_document

LESSONS = bundled_experiments()
LONG = ("grad_vs_svd", "step_size", "solver_race", "momentum", "newton_basins", "when_to_iterate")
run = cache(lab.run_experiment)


@cache
def prose(lesson):
    content = read_document(LESSONS[lesson]).content
    texts = (text for question in content["questions"] for text in question.values())
    return " ".join([content["about"], *texts])


def commands(lesson):
    return re.findall(r"`(pca-lab [^`]+)`", prose(lesson))


def says(lesson, *phrases):
    assert [phrase for phrase in phrases if phrase not in prose(lesson)] == []


@pytest.fixture(scope="module")
def suggested(tmp_path_factory):
    """Runs a lesson's commands as typed, and gives a reader of the last one's tables."""

    @cache
    def tables_of(lesson):
        folder = tmp_path_factory.mktemp(lesson)
        for command in commands(lesson):
            assert main([*shlex.split(command)[1:], "--no-plots", "--out", str(folder)]) == 0
        return lambda name: pd.read_csv(folder / f"{name}.csv", encoding="utf-8-sig")

    return tables_of


@pytest.mark.parametrize(
    "lesson",
    [pytest.param(name, marks=pytest.mark.slow) if name in LONG else name for name in LESSONS],
)
@pytest.mark.slow
def test_every_suggested_command_ends_well(lesson, suggested):
    suggested(lesson)
    assert "--set" not in re.sub(r"`pca-lab [^`]+`", "", prose(lesson))  # none is left unrun
    assert "--set" not in "".join(re.findall("#.*", LESSONS[lesson].read_text(encoding="utf-8")))


def test_worked_example(suggested):
    before, after = run("worked_example").summary, suggested("worked_example")("summary")
    assert_allclose(after.variance, before.variance * 5 / 6)
    says("worked_example", f"from {before.variance[0]:.4f} to {after.variance[0]:.4f}")


def test_duality(suggested):
    assert_allclose(suggested("duality")("directions")[["variance", "error"]], 2 / 3)
    says("duality", *(f"{a:.2f}°" for a in run("duality").table("directions_stationary").angle_deg))


def test_regression_lines(suggested):
    before = run("regression_lines").table("regression_lines")[:3]
    after = suggested("regression_lines")("regression_lines")[:3]
    ratio = before.slope[0] / before.slope[2]
    numbers = [*before.vertical, *after.slope, ratio]
    says("regression_lines", *(f"{number:.2f}" for number in numbers))


def test_cloud_shapes(suggested):
    outcome = run("cloud_shapes")
    moved = (suggested("cloud_shapes")("summary").angle_deg - outcome.summary.angle_deg).abs()
    assert 27 < moved.pop(2) < 33 and moved.max() < 2
    values, vectors = np.linalg.eigh(np.cov(outcome.studies["one outlier"].problem.X[:-1].T))
    turn = np.degrees(np.arccos(abs(vectors[:, 1] @ outcome.studies["one outlier"].components[0])))
    says("cloud_shapes", f"turns by {turn:.0f}°", f"to {values[1] / values.sum():.0%}")


def test_units(suggested):
    assert np.ptp(suggested("units")("centring").angle_deg) < 0.1


@pytest.mark.slow
def test_grad_vs_svd(suggested):
    errors = suggested("grad_vs_svd")("summary").set_index("solver").angle_error_rad
    says("grad_vs_svd", f"{np.degrees(errors.pop('textbook')):.0f}° off")
    assert errors.max() < 1e-6
    finer = lab.run_experiment("grad_vs_svd", changes={"textbook.h": 1e-7}).summary
    assert finer.angle_error_rad.iloc[-1] == pytest.approx(1.1e-8, rel=0.05)


@pytest.mark.slow
def test_step_size(suggested):
    rows = suggested("step_size")("summary").set_index(["solver", "case"]).angle_error_rad
    assert rows["textbook", "the same data × 10"] < 2e-6
    says("step_size", f"{np.degrees(rows['divergent', 'four step sizes']):.1f}°")


def test_finite_differences(suggested):
    best = suggested("finite_differences")("gradient_check_best").set_index("method").h
    assert abs(np.log10(best[["forward", "central"]] / [1.4e-8, 4.6e-6])).max() < 1


@pytest.mark.slow
def test_solver_race(suggested):
    rough = suggested("solver_race")("race").set_index("solver")
    assert set(rough.index[:2]) == {"lanczos", "lobpcg"} and rough.finished["oja"]
    assert rough.products["power"] < 3 * rough.products["lanczos"]
    says("solver_race", f"= {rough.products['numerical_gd'] / rough.products['autograd_gd']:.0f}.")


def test_stochastic(suggested):
    few, many = (
        table("population_error_ends").sampling_error_rad[0]
        for table in (run("stochastic").table, suggested("stochastic"))
    )
    says("stochastic", f"from {few:.3f} to {many:.3f} rad")


def test_conditioning(suggested):
    errors = suggested("conditioning")("eigenvalue_error").query("solver == 'lanczos'")
    assert errors.relative_error.iloc[6] < 1e-3 and errors.relative_error.iloc[10] > 0.5


def test_more_components(suggested):
    power = run("more_components").summary.query("solver == 'power'")
    assert power.steps.idxmax() == 2 and power.steps[3] == 0
    says("more_components", *(f"{variance:.3f}" for variance in power.variance))
    rough = suggested("more_components")("orthogonality").query("not diagonal")
    assert rough.dot_product.abs().max() < 1e-14 and rough.covariance.abs().max() > 0.01


def test_low_rank(suggested):
    X = run("low_rank").studies[""].problem.X
    assert (X.std(axis=0) == 0).sum() == 3 and np.linalg.matrix_rank(X - X.mean(axis=0)) == 61
    says("low_rank", f"{10 * sum(X.shape) + X.shape[1]:,}", f"{X.size:,}")
    errors = suggested("low_rank")("images").set_index("image").error
    assert errors["k = 5"] < errors["k = 15"]


def test_choosing_k(suggested):
    values, vectors = np.linalg.eigh(np.corrcoef(run("choosing_k").studies[""].problem.X.T))
    least, next_least, *_ = np.sort(values[-1] * vectors[:, -1] ** 2)
    bar = run("choosing_k").table("scree").parallel_threshold[0]
    says("choosing_k", f"only {least:.0%}", f"least {next_least:.0%}", f"passes {bar:.2f}")
    wine = suggested("choosing_k")
    assert sorted(wine("how_many").keeps) == [3, 3, 3, 3, 8]
    assert wine("scree").cumulative_ratio[2] == pytest.approx(2 / 3, abs=0.01)


def test_whitening():
    rows = run("whitening").table("whitening")
    says("whitening", f"{rows.spread[0]:.3f} / {rows.spread[3]:.3f}")
    says("whitening", f"near {rows.noise[3] / rows.noise[0]:.0f}")


def test_pca_regression(suggested):
    errors = suggested("pca_regression")("component_regression").prediction_error
    says("pca_regression", f"{errors[4]:.1f} against {errors[0]:.1f}")


def test_factor_analysis(suggested):
    excess = suggested("factor_analysis")("factor_loadings_fit").query("method == 'pca'")
    assert_allclose(excess.mean_excess, np.sqrt(0.95**2 + (1 - 0.95**2) / 8) - 0.95, atol=2e-4)
    says("factor_analysis", f"to {excess.mean_excess.mean():.3f}")


def test_limits(suggested):
    assert suggested("limits")("separation_2").accuracy[0] == pytest.approx(1)


def test_landscapes(suggested):
    before = run("landscapes").summary.set_index("solver")
    says("landscapes", f"= {before.measured_rate['reconstruction']:.2f}.")
    says("landscapes", f"below {before.stability_boundary['reconstruction']:.4f}")
    after = suggested("landscapes")("summary").set_index("solver")
    assert list(after.index[after.steps == before.steps]) == ["log_variance"]
    assert list(after.index[after.status == "diverged"]) == [
        "reconstruction",
        "low_rank",
        "penalty",
    ]
    assert after.steps["inverse_variance"] > 10_000 and after.length["negative_variance"] > 10


@pytest.mark.slow
def test_momentum(suggested):
    summary = run("momentum").summary
    wide, narrow = (summary[summary.case == f"κ = {k}"].steps.to_numpy() for k in (100, 400))
    says("momentum", "give {:.1f} and {:.1f}".format(*narrow / wide))
    critical = summary.query("solver == 'heavy_ball' and case != 'every β'")
    assert_allclose(critical.steps / critical.predicted_steps, 1.2, atol=0.04)
    ball = summary.query("case == 'every β' and solver == 'heavy_ball'").set_index("beta").steps
    assert ball[0.9] < 2 * ball.min()
    swinging = suggested("momentum")("summary").query("solver == 'heavy_ball'")
    assert_allclose(swinging.measured_rate, 0.985, atol=5e-4)


def test_adam(suggested):
    descent, adam, _, turned, _ = suggested("adam")("summary").steps_to_agree
    says("adam", f"needs {adam:.0f} steps", f"against {descent:.0f}", f"and {turned:,.0f} on")


def test_line_search(suggested):
    before = run("line_search").table("race").set_index("solver").evaluations
    after = suggested("line_search")("race").set_index("solver").evaluations
    searching, descending = before["line_search"], before["gradient_descent"]
    says("line_search", f"needs {searching:.0f} evaluations and descent needs {descending:.0f}")
    says("line_search", f"{after['line_search']:.0f} evaluations in place of {searching:.0f}")


@pytest.mark.slow
def test_newton_basins(suggested):
    for name in ("basins_shares", "basins_2_shares"):
        before, after = (
            table(name).query("solver == 'pure' and component == 1").share.item()
            for table in (run("newton_basins").table, suggested("newton_basins"))
        )
        says("newton_basins", f"from {before:.0%}", f"to {after:.0%}")
    # On −σ², a step of Newton's method takes tan θ to −tan³ θ.
    errors = run("newton_basins").trajectories.query("case == 'one start' and solver == 'pure'")
    assert_allclose(np.tan(errors.angle_error_rad[:3]), np.tan(np.radians(25)) ** [1, 3, 9])


def test_saddle(suggested):
    power = run("saddle").summary.query("case == 'ever closer' and solver == 'power'")
    assert_allclose(np.diff(power.steps_to_agree), -np.log(10) / np.log(4 / 3), atol=1)
    descent = run("saddle").summary.query("case == 'ever closer' and solver == 'gradient_descent'")
    for column, growth in (("steps_to_agree", 7 / 6), ("predicted_steps_to_agree", 8 / 7)):
        per_decade = -np.diff(descent[column]).mean()
        assert per_decade == pytest.approx(np.log(10) / np.log(growth), abs=0.3)
    early = suggested("saddle")("summary").query("case == 'past the saddle'")
    assert set(early.status) == {"converged"} and set(early.nearest_component) == {2}


def test_constraint(suggested):
    penalties = run("constraint").summary.query("case == 'every μ'")
    assert_allclose(2 * penalties.mu * (penalties.length**2 - 1), 4, rtol=1e-6)
    ends = suggested("constraint")("summary").query("case == 'three ways'")
    assert list(ends.nearest_component) == [1, 1, 2]


@pytest.mark.slow
def test_when_to_iterate(suggested):
    wide, narrow = (
        table("sweep").query("`data.d` == 600").set_index("solver").products_median
        for table in (run("when_to_iterate").table, suggested("when_to_iterate"))
    )
    assert_allclose((narrow / wide)[["power", "lanczos"]], [50, 7], rtol=0.15)
