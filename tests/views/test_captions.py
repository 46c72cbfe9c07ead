"""A caption names a kind of mark if, and only if, the figure has one."""

import numpy as np
import pytest
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb

import lab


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
    "pale stripe": any_line(lambda line: line.get_linewidth() == 5),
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
    "step_size": "step_size",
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
    for exhibit in lab.run_experiment(experiment).exhibits:
        if exhibit.name.partition("_")[0] in ("convergence", "sweep", "race"):
            caption, figure = " ".join(exhibit.section(None, []).text).lower(), exhibit.figure()
            named = {phrase for phrase in PROMISES if phrase in caption}
            assert named == {phrase for phrase, is_there in PROMISES.items() if is_there(figure)}
            checked += 1
    assert checked


def test_every_failed_run_of_a_sweep_has_its_cross(figure_of):
    outcome = lab.run_experiment("finite_differences")
    crosses = [line for line in lines(figure_of(outcome, "sweep")) if line.get_marker() == "x"]
    failed = outcome.summary[outcome.summary.verdict != "agrees"]
    assert sorted(x for line in crosses for x in line.get_xdata()) == sorted(failed.h)


def test_the_main_figure_shows_each_rate_as_a_straight_line(figure_of):
    fast, slow = figure_of(lab.run_experiment("grad_vs_svd"), "convergence").axes
    assert fast.get_xscale() == slow.get_xscale() == "linear"
    assert fast.get_xlim()[1] < 50 and slow.get_xlim()[1] > 10_000
    assert "textbook, step 0.1" in [line.get_label() for line in slow.lines]


def test_the_lesson_on_step_sizes_shows_them():
    overshoot = lab.run_experiment("step_size").exhibits[0].figure()
    sizes = [axes.get_title().rpartition(" ")[2] for axes in overshoot.axes]
    assert sizes == ["0.02", "0.4", "0.93", "1.2"]
