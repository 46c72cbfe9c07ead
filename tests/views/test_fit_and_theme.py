"""Every view, under long names: no text is cut, and all of it shows on a dark background."""

from functools import cache
from io import BytesIO

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.text import Text
from PIL import Image

import lab
from lab.experiment.bundled import bundled_experiments
from lab.report.canvas import pixels
from lab.views.registry import all_views

LONG = "Household income before tax, in $ per $ of rent (世帯収入), wave {}"
SOLVERS = [
    {"name": name, "label": f"My own version of {name}, as first written in week three", **more}
    for name, more in {
        "power": {},
        "tangent_ascent": {"step_size": 12.3456, "max_steps": 300},
        "rayleigh_quotient": {"warm_start": 0},
        "svd": {},
    }.items()
]
OF_FOUR = {"component_regression", "deflation", "factor_loadings", "images", "orthogonality"}
OF_FOUR |= {"biplot", "loadings", "scree", "how_many", "variance_lost", "whitening"}
ENTRIES = [(view, {}) for view in all_views()] + [
    ("sweep", {"against": "data.ratio"}),
    ("surface", {"d": 3}),
]
QUICK = ("convergence", "surface", "sweep", "race", "cloud", "biplot", "loadings")


@pytest.fixture(scope="module")
def outcome_for(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")

    @cache
    def run(kind, cases):
        keys = {"solvers": SOLVERS, "k": 2}
        if kind == "sweep":
            keys |= {"data": "spectrum", "sweep": {"data.ratio": [0.2, 0.6], "max_steps": [5, 50]}}
        elif kind == "population_error":
            keys |= {"data": {"name": "spectrum", "exact": False}}
        else:
            rng = np.random.default_rng(0)
            X = rng.standard_normal((30, kind)) + 2 * rng.standard_normal((30, 1))
            frame = pd.DataFrame(1234.5 * X, columns=[LONG.format(j) for j in range(kind)])
            frame["The group that each household was put in"] = [LONG.format("a"), "b"] * 15
            frame.to_csv(folder / f"{kind}.csv", index=False)
            keys |= {"data": {"file": str(folder / f"{kind}.csv")}}
            keys |= {"repeats": 3} if kind == 2 else {}
        if cases:
            keys["cases"] = {LONG.format(number): {"ddof": number} for number in range(2)}
        return keys

    @cache
    def outcome(kind, cases, scale):
        return lab.run_experiment(run(kind, cases) | {"scale": scale})

    def choose(view, d=None, cases=False):
        kind = view if view in ("sweep", "population_error") else 4 if view in OF_FOUR else 2
        return outcome(d or kind, cases, view == "factor_loadings")

    return choose


def drawn_texts(figure, monkeypatch):
    """Each text that a rendering really draws, with its box."""
    found, draw = [], Text.draw

    def spy(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            found.append((text.get_text(), Text.get_window_extent(text, renderer)))

    with monkeypatch.context() as patch:
        patch.setattr(Text, "draw", spy)
        pixels(figure)
    return found


def cut_texts(figure, monkeypatch):
    texts, frame = drawn_texts(figure, monkeypatch), figure.bbox.padded(1)
    assert texts
    return [text for text, box in texts if not all(frame.contains(*p) for p in box.get_points())]


@pytest.mark.filterwarnings("error::UserWarning")  # such as a layout that collapsed
@pytest.mark.parametrize("cases", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("view", "options"),
    [each if each[0] in QUICK else pytest.param(*each, marks=pytest.mark.slow) for each in ENTRIES],
)
@pytest.mark.slow
def test_no_text_lies_outside_the_figure(outcome_for, figure_of, monkeypatch, view, options, cases):
    options = {"title": f"{LONG} and {LONG}"} | options
    outcome = outcome_for(view, options.pop("d", None), cases)
    assert cut_texts(figure_of(outcome, view, **options), monkeypatch) == []


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("lesson", bundled_experiments())
def test_no_text_lies_outside_a_lessons_figures(lesson, monkeypatch):
    for exhibit in lab.run_experiment(lesson).exhibits:
        assert cut_texts(exhibit.figure(), monkeypatch) == []


def test_a_square_plot_keeps_its_label_and_a_wide_legend(figure_of, monkeypatch):
    solvers = ["power", {"name": "rayleigh_quotient", "warm_start": 0}]
    outcome = lab.run_experiment({"data": "six_points", "start": [-0.6, 0.8], "solvers": solvers})
    assert cut_texts(figure_of(outcome, "surface"), monkeypatch) == []


def brightness(colour):
    return np.dot(to_rgb(colour), [0.3, 0.59, 0.11])


@pytest.mark.parametrize(
    "view",
    [
        view if view in ("convergence", "biplot") else pytest.param(view, marks=pytest.mark.slow)
        for view in all_views()
    ],
)
@pytest.mark.parametrize("own_axes", [True, False])
def test_lines_and_words_show_on_a_dark_background(outcome_for, exhibit_of, view, own_axes):
    exhibit = exhibit_of(outcome_for(view), view)
    with plt.style.context("dark_background"):
        figure = exhibit.plot(plt.subplots()[1] if own_axes else None).figure
        figure.savefig(picture := BytesIO(), dpi=30)
    assert np.asarray(Image.open(picture).convert("L"))[0, 0] == 0
    for axes in figure.axes:
        legend = axes.get_legend()
        words = [axes.title, axes.xaxis.label, *axes.get_xticklabels()]
        words += legend.get_texts() if legend else []
        if not (axes.images or view in ("agreement", "sweep")):  # those words lie on colours
            words += axes.texts
        assert min(brightness(each.get_color()) for each in [*words, *axes.lines]) > 0.2


def test_files_are_light_whatever_the_users_style(outcome_for, exhibit_of):
    exhibit = exhibit_of(outcome_for("cloud"), "cloud")
    with plt.style.context("dark_background"):
        settings = dict(plt.rcParams)
        dark = exhibit.images("png")
        assert dict(plt.rcParams) == settings
    assert dark == exhibit.images("png")
    assert not plt.get_fignums()
