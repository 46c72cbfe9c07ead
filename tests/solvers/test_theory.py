"""Each solver against what the textbook says of it."""

import numpy as np
import pytest

import lab
from lab.data.sets import load_data_set

TEXTBOOK = {
    "ddof": 0,
    "start": [-2, 2],
    "step_size": 0.1,
    "h": 1e-5,
    "difference": "forward",
    "max_steps": 10_000,
    "tol": 0,
}


def spectrum(**options):
    return load_data_set("spectrum", **options).values


def test_the_textbook_recipe_gives_the_textbook_iterates(six_points):
    path = lab.solve(six_points, "numerical_gd", **TEXTBOOK).trajectory.set_index("step")
    expected = [
        [-2, 2],
        [-4.914310, -0.914296],
        [-4.905161, -0.962309],
        [-4.809074, -1.364323],
        [-3.962843, -3.047691],
    ]
    np.testing.assert_allclose(path.loc[[0, 1, 10, 100, 10_000], ["w1", "w2"]], expected, atol=1e-6)


def test_the_textbook_recipe_fails_in_other_units_and_says_why(six_points):
    fit = lab.solve(six_points * 100, "numerical_gd", **TEXTBOOK)
    assert (fit.status, fit.verdict) == ("max_steps", "inaccurate")
    assert "68.64°" in fit.reason
    assert "too small for these units" in fit.reason


@pytest.mark.parametrize("r", [0.2, 0.6, 0.95])
@pytest.mark.parametrize("d", [2, 5])
@pytest.mark.parametrize(
    ("name", "options", "formula"),
    [
        ("power", {}, lambda r: r),
        ("gradient_ascent", {}, lambda r: (1 + 2 * r) / 3),
        ("gradient_ascent", {"step_size": 0.2}, lambda r: (1 + 0.4 * r) / 1.4),
        ("tangent_ascent", {"step_size": 0.2}, lambda r: 1 - 0.4 * (1 - r)),
        ("numerical_gd", {}, lambda r: (1 + r) / 2),
        ("autograd_gd", {}, lambda r: (1 + r) / 2),
    ],
)
def test_measured_rates_match_the_formulas(name, options, formula, d, r):
    row = lab.solve(spectrum(d=d, ratio=r), name, **options).summary
    assert row["predicted_rate"][0] == pytest.approx(formula(r), rel=1e-9)
    assert np.log(row["measured_rate"][0]) == pytest.approx(np.log(formula(r)), rel=0.02)
    assert row["measured_order"][0] == 1
    assert row["steps"][0] == pytest.approx(row["predicted_steps"][0], rel=0.2)


@pytest.mark.parametrize("data", ["iris", "usarrests", {"name": "spectrum", "d": 30, "ratio": 0.5}])
def test_measured_rates_match_though_faster_parts_linger(data):
    solvers = ["power", "gradient_ascent", "tangent_ascent"]
    summary = lab.run_experiment({"data": data, "solvers": solvers, "repeats": 20}).summary
    np.testing.assert_allclose(
        np.log(summary.measured_rate), np.log(summary.predicted_rate), rtol=0.02
    )


def test_the_rate_is_fitted_above_the_finite_difference_floor(six_points):
    row = lab.solve(six_points, "numerical_gd", **TEXTBOOK).summary
    assert np.log(row["measured_rate"]) == pytest.approx(np.log(row["predicted_rate"]), rel=0.02)


def test_momentum_finds_the_best_beta_by_itself():
    row = lab.solve(spectrum(d=20, ratio=0.95), "momentum").summary
    assert row["predicted_rate"][0] == pytest.approx(0.95 / (1 + (1 - 0.95**2) ** 0.5))
    assert row["measured_rate"][0] == pytest.approx(0.724, abs=0.02)


def test_lanczos_keeps_under_its_bound():
    fit = lab.solve(spectrum(d=150, ratio=0.97), "lanczos")
    assert fit.summary["rate_is_bound"][0]
    assert (fit.history["angle_error_rad"] <= fit.history["predicted_error_rad"]).all()
    assert fit.history["products"][-1] == fit.steps + 1


def test_rayleigh_quotient_is_cubic_and_needs_its_warm_start():
    X = spectrum(d=6, ratio=0.9)
    warm = [lab.solve(X, "rayleigh_quotient", seed=seed) for seed in range(30)]
    cold = [lab.solve(X, "rayleigh_quotient", seed=seed, warm_start=False) for seed in range(30)]
    assert {fit.verdict for fit in warm} == {"agrees"}
    assert np.mean([fit.summary["measured_order"][0] == 3 for fit in warm]) > 0.8
    assert np.mean([fit.verdict == "wrong_component" for fit in cold]) > 0.5


@pytest.mark.parametrize(
    ("name", "options", "per_step"),
    [
        ("power", {}, 1),
        ("autograd_gd", {"step_size": 0.1}, 2),
        ("numerical_gd", {"step_size": 0.1}, 2 * 5),
        ("numerical_gd", {"step_size": 0.1, "difference": "forward"}, 5 + 1),
        ("vr_pca", {}, 2),
    ],
)
def test_only_the_solvers_own_products_are_counted(name, options, per_step):
    fit = lab.solve(spectrum(d=5), name, tol=0, max_steps=30, **options)
    np.testing.assert_allclose(fit.history["products"], per_step * np.arange(31))


@pytest.mark.parametrize("name", ["oja", "vr_pca"])
def test_stochastic_paths_follow_the_seed(name):
    ends = [
        lab.solve(spectrum(d=3), name, start=[1, 0, 0], max_steps=5, seed=seed).components
        for seed in (1, 1, 2)
    ]
    assert np.array_equal(ends[0], ends[1])
    assert not np.array_equal(ends[0], ends[2])


@pytest.mark.parametrize("name", ["power", "momentum", "lanczos"])
def test_a_large_runs_recorded_variances_are_those_of_its_iterates(name):
    X = spectrum(d=140, ratio=0.8)
    fit = lab.solve(X, name, tol=0, max_steps=30)
    S = np.cov(X.T)
    for steps in (1, 7, 26):
        (w,) = lab.solve(X, name, tol=0, max_steps=steps).components
        row = fit.trajectory.iloc[steps]
        assert row.variance == pytest.approx(w @ S @ w, rel=1e-12)
        assert row.residual == pytest.approx(np.linalg.norm(S @ w / row.variance - w), abs=1e-12)
