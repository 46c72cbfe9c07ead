from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import lab
from lab.views.exhibit import Exhibit
from lab.views.registry import find_view


def drawn(drawing):
    figure = Exhibit("view", "View", {"": drawing}).figure()
    FigureCanvasAgg(figure).draw()
    return figure


def test_arrow_names_do_not_overlap_even_in_a_bundle():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((60, 1)) + 0.05 * rng.standard_normal((60, 16))
    names = [f"cost_$_per_$ {number}" for number in range(16)]
    (axes,) = drawn(find_view("biplot")(lab.pca(X, names=names))).axes
    assert sorted(text.get_text() for text in axes.texts) == sorted(names)
    boxes = [Text.get_window_extent(text) for text in axes.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_a_crowd_is_sampled_but_keeps_its_outlier():
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((20_000, 3)))
    frame.iloc[12_345] = 40
    frame["town"] = [f"town {row % 300}" for row in range(len(frame))]
    drawing = find_view("biplot")(lab.pca(frame), color="town")
    assert len(drawing.table["row"]) < 5_100
    assert 12_346 in drawing.table["row"]
    legend = drawn(drawing).axes[0].get_legend()
    assert legend.get_texts()[-1].get_text() == "290 others"


def test_the_lost_spread_of_six_points(six_points):
    table = find_view("variance_lost")(lab.pca(six_points, scale=False)).table
    assert table["share_of_variance_lost"][0] == pytest.approx(0.028259 / 5.581667, rel=1e-4)
    lost = np.hypot(table["lost spread of x"], table["lost spread of y"])
    np.testing.assert_allclose(lost, [0.168104, 0], atol=1e-6)


def test_the_scree_plot_draws_its_rules_against_the_correlation_matrix(cloud_a):
    result = lab.pca(cloud_a * [1, 100], k=1, scale=False)
    values, kaiser, noise = drawn(find_view("scree")(result)).axes[1].lines
    np.testing.assert_allclose(values.get_ydata(), [1.6, 0.4])
    assert list(kaiser.get_ydata()) == [1, 1]
    assert list(noise.get_ydata()) == result.parallel_analysis["thresholds"]


def test_the_heat_map_of_a_wide_table_shows_the_variables_that_matter():
    X = np.random.default_rng(0).standard_normal((12, 500))
    X[:, 321] *= 50
    (axes, _) = drawn(find_view("loadings")(lab.pca(X, 2, scale=False))).axes
    names = [label.get_text() for label in axes.get_yticklabels()]
    assert len(names) == 30
    assert "x322" in names


def test_the_table_of_losses_reaches_the_number_that_is_kept():
    X = np.random.default_rng(0).standard_normal((60, 20))
    assert find_view("variance_lost")(lab.pca(X, 16)).shown["k"].max() == 16
