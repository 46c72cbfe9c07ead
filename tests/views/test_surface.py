import numpy as np
import pytest
from numpy.testing import assert_allclose

import lab
from lab.views.geometry.globe import Globe

THREE = {"name": "spectrum", "eigenvalues": [4, 3, 1]}


def bar_labels(figure):
    bars = [axes for axes in figure.axes if axes.get_label() == "<colorbar>"]
    return [[label.get_text() for label in bar.get_yticklabels()] for bar in bars]


@pytest.mark.parametrize(
    ("data", "ends"),
    [
        ("six_points", ["0.18", "35.4"]),  # 1/5.553408 and 1/0.028259
        ({"points": [[1, 2], [2, 4], [3, 6]]}, ["0.2", "∞"]),
        (THREE, ["0.25", "1"]),
    ],
)
def test_the_colour_bar_runs_from_the_valley_to_the_ridge(figure_of, data, ends):
    (labels,) = bar_labels(figure_of(lab.run_experiment({"data": data}), "surface"))
    assert [labels[0], labels[-1]] == ends


def test_a_colour_bar_gives_rounding_as_zero(figure_of):
    solver = {"name": "gradient_descent", "objective": "log_variance"}
    data = {"points": [[2, 2], [-2, -2], [1, -1], [-1, 1]]}
    outcome = lab.run_experiment({"data": data, "ddof": 0, "solvers": [solver]})
    assert bar_labels(figure_of(outcome, "surface"))[0][::3] == ["−1.39", "0"]  # −ln 4 and −ln 1


def test_three_variables_are_drawn_on_a_sphere_with_its_saddle(exhibit_of):
    outcome = lab.run_experiment({"data": THREE, "solvers": ["power"]})
    exhibit = exhibit_of(outcome, "surface")
    grid = exhibit.tables()["surface"]
    squares = grid[["a", "b", "c"]].to_numpy() ** 2
    assert_allclose(squares.sum(axis=1), 1)
    assert_allclose(grid.error, 1 / (squares @ [4, 3, 1]))

    axes = exhibit.figure().axes[0]
    places = {text.get_text(): text.xy for text in axes.texts}
    (path,) = (line for line in axes.lines if line.get_label() == "power")
    assert list(places) == ["PC1: minimum", "PC2: saddle", "PC3: maximum"]
    assert_allclose(path.get_xydata()[-1], places["PC1: minimum"], atol=1e-6)
    assert "c" not in exhibit_of(outcome, "surface", sphere=False).tables()["surface"]
    with pytest.raises(lab.InputError, match="three variables, not 4"):
        exhibit_of(lab.run_experiment({"data": "iris"}), "surface", sphere=True)


def test_a_path_on_the_globe_ignores_sign_and_breaks_at_the_rim():
    globe = Globe(lab.run_experiment({"data": THREE}).studies[""])
    right, up, eye = globe.frame
    assert_allclose(globe.trace(np.array([eye, -eye - up])), globe.trace(np.array([eye, eye + up])))
    over = globe.trace(np.array([right + 0.1 * eye, right - 0.13 * eye]))
    assert np.isnan(over[:, 0]).sum() == 1 and over[0, 0] > 0.9 and over[-1, 0] < -0.9
