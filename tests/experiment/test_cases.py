"""`cases`, and what `--set` does to them."""

import pytest

import lab

SOURCES = {
    "data": "six_points",
    "cases": {"six": None, "line": {"data": "noisy_line"}, "iris": {"data": "iris"}},
}
SOLVERS = {
    "data": "six_points",
    "cases": {
        "slow": {"solvers": [{"name": "gradient_ascent", "step_size": 0.01}]},
        "swept": {"solvers": ["gradient_ascent"], "sweep": {"step_size": [0.1, 0.2]}},
        "direct": None,
    },
}


def test_a_change_reaches_a_case_with_data_of_its_own():
    before, after = (
        lab.run_experiment(SOURCES, changes={"data.multiply": factor}).summary["variance"]
        for factor in (1, 10)
    )
    assert list(after / before) == pytest.approx([100] * 3)


def test_a_change_goes_to_the_cases_that_have_the_key():
    rows = lab.run_experiment(SOURCES, changes={"data.n": 25}).table("data")["case"]
    assert dict(rows.value_counts()) == {"six": 6, "line": 25, "iris": 150}

    summary = lab.run_experiment(SOLVERS, changes={"step_size": 0.5}).summary
    rate = (1 + 0.028259) / (1 + 5.553408)
    assert list(summary["predicted_rate"].dropna()) == pytest.approx([rate, rate], rel=1e-5)


@pytest.mark.parametrize("key", ["step_sise", "data.nois"])
def test_a_change_that_suits_no_case_is_refused(key):
    with pytest.raises(lab.InputError, match=f"^--set {key}: Unknown"):
        lab.run_experiment(SOLVERS, changes={key: 1})


def test_new_solvers_keep_the_options_that_a_case_gives():
    content = {"data": "iris", "solvers": ["power"], "cases": {"a": {"max_steps": 2}, "b": None}}
    summary = lab.run_experiment(content, changes={"solvers": ["momentum"]}).summary
    assert list(summary["solver"]) == ["momentum"] * 2
    assert list(summary["status"]) == ["max_steps", "converged"]


def test_the_panels_of_a_sweep_show_one_measure():
    content = {
        "data": "spectrum",
        "solvers": ["gradient_ascent"],
        "sweep": {"step_size": [0.1, 1]},
        "cases": {"whole": None, "cut short": {"max_steps": 800}},
    }
    figure = lab.run_experiment(content).plot("sweep")
    assert {axes.get_ylabel() for axes in figure.axes} == {"steps until the answer agrees"}


def test_four_surfaces_fit_their_figure():
    cases = {name: {"data": name} for name in ("iris", "wine", "six_points", "usarrests")}
    figure = lab.run_experiment({"data": "iris", "solvers": ["power"], "cases": cases}).plot(
        "surface"
    )
    figure.draw_without_rendering()
    drawn = figure.get_tightbbox()
    assert 0 <= drawn.x0 < drawn.x1 <= figure.get_figwidth()


def test_other_data_leaves_a_cases_own_data_alone_and_says_so():
    outcome = lab.run_experiment(SOURCES, changes={"data": "wine"})
    rows = dict(outcome.table("data")["case"].value_counts())
    assert rows == {"six": 178, "line": 10, "iris": 150}
    assert "leaves alone the cases that name their own data" in outcome.notes[0]


def test_a_change_holds_an_option_that_is_swept_for_one_solver():
    content = {"data": "iris", "solvers": ["power"], "sweep": {"power.tol": [1e-3, 1e-4]}}
    assert list(lab.run_experiment(content, changes={"tol": 1e-6}).summary["power.tol"]) == [1e-6]
