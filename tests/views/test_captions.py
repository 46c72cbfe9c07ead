"""A caption names a kind of mark if, and only if, the figure has one."""

from functools import cache

import numpy as np
import pytest
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb

import lab

run = cache(lab.run_experiment)


def lines(figure):
    everything = (line for axes in figure.axes for line in axes.lines)
    return [line for line in everything if np.isfinite(line.get_xydata()).all(axis=1).any()]


def is_thin(line, dashes):
    return line.get_linewidth() < 1.25 and line.get_linestyle() == dashes


def is_straight(line, axis):
    return len(line.get_xydata()) == 2 and np.ptp(line.get_xydata()[:, axis]) == 0


def any_line(test):
    return lambda figure: any(map(test, lines(figure)))


def any_part(kind, test):
    return lambda figure: any(test(part) for axes in figure.axes for part in getattr(axes, kind))


# What each phrase promises, found from the figure's own artists.
PROMISES = {
    "a cross": any_line(lambda line: line.get_marker() == "x"),
    "thin line": any_line(lambda line: is_thin(line, "-")),
    "dotted line": any_line(lambda line: is_thin(line, "--")),
    "level dashes": any_line(lambda line: is_straight(line, 1) and line.get_marker() == "None"),
    "upright line": any_line(lambda line: line.get_linestyle() == "-." and is_straight(line, 0)),
    "pale stripe": any_line(lambda line: line.get_linewidth() >= 5),
    "top edge": any_line(
        lambda line: line.get_marker() in "x2" and line.get_transform() != line.axes.transData
    ),
    "hollow mark": any_line(lambda line: line.get_markerfacecolor() == "#ffffff"),
    "three-pointed": any_line(lambda line: line.get_marker() == "2"),
    "at a dot": any_line(lambda line: line.get_marker() == "."),
    "a band": any_part("collections", lambda part: isinstance(part, PolyCollection)),
    "red line": any_part("collections", lambda part: len(getattr(part, "get_segments", list)())),
    "thin contours": any_part("collections", lambda part: hasattr(part, "levels")),
    "in brackets": any_part("texts", lambda text: "(" in text.get_text()),
    "grey bar": any_part("patches", lambda bar: np.ptp(to_rgb(bar.get_facecolor())) == 0),
}
STEPS = {"data": "spectrum", "solvers": ["tangent_ascent"]}
FINE = {"from": 0.1, "to": 0.9, "count": 8}
EXPERIMENTS = {
    "finite_differences": "finite_differences",
    "every step size": STEPS | {"sweep": {"step_size": [0.1, 1, 3, 9]}, "show": ["sweep"]},
    "the main job": "grad_vs_svd",
    "bound": {"data": "iris", "solvers": ["lanczos"], "show": ["convergence", "race"]},
    "direct only": {"data": "iris", "show": ["convergence"]},
    "unfinished": STEPS | {"solvers": [{"name": "power", "max_steps": 2}], "show": ["race"]},
    "repeated": STEPS | {"sweep": {"max_steps": [2, 20, 21, 22, 25, 28, 99]}, "repeats": 9},
    "short of tol": STEPS
    | {"sweep": {"tol": [0, 1e-6], "max_steps": [99]}}
    | {"show": [{"name": "sweep", "measure": "steps", "against": "tol"}]},
    "small map": STEPS | {"sweep": {"data.ratio": [0.2, 0.5], "step_size": [0.1, 0.3]}},
    "large map": STEPS
    | {"sweep": {"data.ratio": FINE, "step_size": FINE | {"to": 3}}, "show": ["sweep"]},
}


@pytest.mark.parametrize("experiment", EXPERIMENTS.values(), ids=EXPERIMENTS)
def test_the_caption_and_the_figure_have_the_same_marks(experiment):
    checked = 0
    outcome = run(experiment) if isinstance(experiment, str) else lab.run_experiment(experiment)
    for exhibit in outcome.exhibits:
        if exhibit.name.partition("_")[0] in ("convergence", "sweep", "race"):
            caption, figure = " ".join(exhibit.section(None, []).text).lower(), exhibit.figure()
            named = {phrase for phrase in PROMISES if phrase in caption}
            assert named == {phrase for phrase, is_there in PROMISES.items() if is_there(figure)}
            checked += 1
    assert checked


def test_every_failed_run_of_a_sweep_has_its_cross(figure_of):
    outcome = run("finite_differences")
    crosses = [line for line in lines(figure_of(outcome, "sweep")) if line.get_marker() == "x"]
    failed = outcome.summary[outcome.summary.verdict != "agrees"]
    assert sorted(x for line in crosses for x in line.get_xdata()) == sorted(failed.h)


def test_the_main_figure_shows_each_rate_as_a_straight_line(figure_of):
    fast, slow = figure_of(run("grad_vs_svd"), "convergence").axes
    assert fast.get_xscale() == slow.get_xscale() == "linear"
    assert fast.get_xlim()[1] < 50 and slow.get_xlim()[1] > 10_000
    assert "textbook, step 0.1" in [line.get_label() for line in slow.lines]


def test_a_run_that_blows_up_keeps_its_cross_in_the_plot(exhibit_of):
    solver = {"name": "gradient_descent", "objective": "penalty", "step_size": 5}
    outcome = lab.run_experiment({"data": "six_points", "solvers": [solver]})
    exhibit = exhibit_of(outcome, "convergence", measure="excess")
    (axes,) = exhibit.figure().axes
    (end,) = axes.lines[0].get_ydata()[axes.lines[0].get_markevery()]
    assert end < axes.get_ylim()[1] < exhibit.tables()["convergence"].excess.max()
    assert "Anything above" in exhibit.section(None, []).text[0]


def test_a_race_names_a_tie_and_the_trial_that_it_shows(exhibit_of):
    solvers = [{"name": "power", "label": label} for label in "ab"] + ["gradient_ascent"]
    outcome = lab.run_experiment(STEPS | {"solvers": solvers, "sweep": {"data.ratio": [0.2, 0.5]}})
    exhibit = exhibit_of(outcome, "race")
    section = exhibit.section(None, [])
    assert section.bullets[0].startswith("a and b tie, with")
    assert "the first of 2 trials, with ratio 0.2." in section.text[0]
    assert exhibit.figure().axes[0].get_xscale() == "linear"


@pytest.mark.parametrize(("off_rad", "levels"), [(1e-6, [4, 3]), (0.5, [4])])
def test_the_next_eigenvalue_is_drawn_where_a_run_lingers_on_it(exhibit_of, off_rad, levels):
    data, start = {"name": "spectrum", "eigenvalues": [4, 3]}, {"component": 2, "off_rad": off_rad}
    outcome = lab.run_experiment({"data": data, "start": start, "solvers": ["power"]})
    exhibit = exhibit_of(outcome, "variance")
    assert [line.get_ydata()[0] for line in lines(exhibit.figure())[1:]] == pytest.approx(levels)
    assert ("next eigenvalue" in exhibit.section(None, []).text[0]) == (len(levels) == 2)


def test_cases_share_a_scale_unless_it_squashes_one(figure_of):
    cases = {str(ratio): {"data.ratio": ratio} for ratio in (0.1, 0.8, 0.9)}
    outcome = lab.run_experiment({"data": "spectrum", "solvers": ["power"], "cases": cases})
    fast, middling, slow = figure_of(outcome, "convergence").axes
    assert fast.get_ylim() == middling.get_ylim() == slow.get_ylim()
    assert 10 * fast.get_xlim()[1] < middling.get_xlim()[1] == slow.get_xlim()[1]


def test_a_long_run_has_every_early_crossing_counted(exhibit_of):
    solver = {"name": "tangent_ascent", "step_size": 0.995}
    data, start = {"name": "spectrum", "eigenvalues": [2, 1]}, {"component": 1, "off_rad": 0.1}
    outcome = lab.run_experiment({"data": data, "start": start, "solvers": [solver]})
    assert outcome.summary.steps[0] > 1000
    tables = exhibit_of(outcome, "overshoot", steps=100).tables()
    assert tables["overshoot_crossings"].crossings[0] == 100


def test_a_large_job_counts_as_exactly_as_a_small_one(exhibit_of):
    keys = STEPS | {"solvers": [{"name": "tangent_ascent", "step_size": 2}], "record": "log"}
    keys |= {"data": {"name": "spectrum", "eigenvalues": [2, 1.55]}}
    sparse, full = lab.run_experiment(keys), lab.run_experiment(keys | {"record": "auto"})
    assert len(sparse.trajectories) < len(full.trajectories)
    for view in ("race", "overshoot"):
        assert exhibit_of(sparse, view).tables()[view].equals(exhibit_of(full, view).tables()[view])


@pytest.mark.slow
def test_the_lesson_on_step_sizes_shows_them():
    overshoot = lab.run_experiment("step_size").exhibits[0].figure()
    sizes = [axes.get_title().rpartition(" ")[2] for axes in overshoot.axes]
    assert sizes == ["0.02", "0.4", "0.93", "1.2"]
