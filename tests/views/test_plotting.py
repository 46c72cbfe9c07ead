"""Views in a user's own axes, in pyplot, and in pieces on a page."""

from io import BytesIO

import matplotlib.pyplot as plt
import pytest
from PIL import Image

import lab
from lab.views.exhibit import Exhibit
from lab.views.plotting import plot
from lab.views.registry import Drawing


@pytest.fixture(scope="module")
def main():
    return lab.run_experiment("grad_vs_svd")


def legend_of(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def test_without_axes_the_figure_is_pyplots(main):
    figure = plot("cloud", main.studies)
    assert plt.gcf() is figure and len(plt.get_fignums()) == 1


def test_one_axes_gets_every_curve_and_its_neighbour_none(main):
    figure, (left, right) = plt.subplots(1, 2)
    settings = dict(plt.rcParams)
    assert plot("convergence", main.studies, right) is right
    assert figure.axes == [left, right] and not left.has_data()
    assert {"numerical_gd", "gradient_ascent", "textbook, step 0.1"} < set(legend_of(right))
    assert right.bbox.contains(*right.get_legend().get_window_extent().max)
    assert dict(plt.rcParams) == settings


def test_a_second_plot_joins_the_first(six_points):
    axes = plt.subplots()[1]
    for solver in ("numerical_gd", "power"):
        plot("convergence", lab.compare(six_points, [solver]).studies, axes)
    slow, fast = (line for line in axes.lines if line.get_label() in ("numerical_gd", "power"))
    assert slow.get_color() != fast.get_color()
    assert axes.get_xlim()[1] >= slow.get_xdata().max() > 3 * fast.get_xdata().max()
    assert {"numerical_gd", "power"} < set(legend_of(axes))


def test_a_view_of_several_plots_divides_one_axes_or_fills_several(cloud_a):
    result = {"": lab.pca(cloud_a)}
    figure, (left, right) = plt.subplots(1, 2)
    plot("directions", lab.compare(cloud_a, ["svd"]).studies, right)
    assert len(figure.axes) == 3 and right.has_data()
    assert all(axes.bbox.x0 > left.bbox.x1 for axes in figure.axes[1:])

    figure, alone = plt.subplots()
    plot("scree", result, alone)
    assert figure.axes == [alone] and alone.get_title() == "Correlation matrix"

    figure, pair = plt.subplots(2)
    plot("scree", result, pair)
    assert [axes.get_title() for axes in figure.axes] == ["Correlation matrix", "Cumulative share"]
    with pytest.raises(lab.InputError, match="more plots than the 2 axes"):
        plot("scree", {"": lab.pca(cloud_a, scale=False)}, plt.subplots(2)[1])
    with pytest.raises(lab.InputError, match="not Figure"):
        plot("scree", result, figure)


def test_cases_share_out_an_axes_that_was_placed_by_hand(main):
    figure = plt.figure()
    plot("cloud", dict.fromkeys("ab", main.studies[""]), figure.add_axes((0.5, 0.5, 0.4, 0.4)))
    assert [axes.get_title()[0] for axes in figure.axes] == ["a", "b"]
    assert all(axes.get_position().min.min() >= 0.5 for axes in figure.axes)


def test_a_name_with_dollars_stays_text_in_a_users_axes(cloud_a):
    axes = plt.subplots()[1]
    content = lab.pca(cloud_a, names=["cost_$_^_$", "身長"])
    plot("loadings", {"": content}, axes).figure.canvas.draw()
    assert [label.get_text() for label in axes.get_yticklabels()] == ["cost_$_^_$", "身長"]


def test_the_page_gets_each_plot_and_the_legend_as_a_piece(main, exhibit_of):
    (row,) = exhibit_of(main, "convergence").rendered_section().panels
    fast, slow, legend = (Image.open(BytesIO(picture.png)) for picture in row.pictures)
    assert abs(fast.height - slow.height) < 10 and legend.height < 0.7 * fast.height
    assert max(picture.width for picture in row.pictures) < 420  # it fits a phone, nearly unshrunk


def test_the_calculation_and_small_matrices_are_text_on_the_page(exhibit_of):
    outcome = lab.run_experiment({"data": "six_points", "k": 2})
    section = exhibit_of(outcome, "calculation").section(b"picture", [])
    assert section.image is None
    assert "λ₁\xa0=\xa05.55341" in " ".join(section.tables["The calculation"]["result"])
    S = exhibit_of(outcome, "deflation").section(None, []).tables["S"]
    assert S == {"": ["x", "y"], "x": ["3.500", "2.670"], "y": ["2.670", "2.082"]}


@pytest.mark.parametrize(
    "make, view",
    [
        (lambda X: lab.solve(X, "power"), "convergence"),
        (lambda X: lab.compare(X, ["power"]), "convergence"),
        (lab.pca, "scree"),
        (lab.pca, "cloud"),
    ],
    ids=["fit", "outcome", "analysis", "an analysis's points"],
)
def test_every_result_plots_into_the_users_axes(six_points, make, view):
    result, (_, axes) = make(six_points), plt.subplots()
    assert result.plot(view, ax=axes) is axes and axes.has_data()
    assert result.plot(view, title="Mine").get_suptitle() == "Mine"
    with pytest.raises(lab.InputError, match="Did you mean 'cloud'"):
        result.plot("clod")


def test_a_fit_draws_its_own_iterates(six_points):
    fit = lab.solve(six_points, "gradient_ascent")
    drawn = [line.get_ydata() for line in fit.plot().axes[0].lines]
    assert any(list(errors) == list(fit.history["angle_error_rad"]) for errors in drawn)
    with pytest.raises(lab.InputError, match=r"lab\.pca\(X\)\.plot\('biplot'\)"):
        fit.plot("biplot")


def test_a_users_own_view_can_number_its_plots():
    def draw(panel):
        panel.add_subplot(121).plot([1, 2])
        panel.add_subplot(1, 2, 2).plot([2, 1])

    figure, (top, bottom) = plt.subplots(2)
    Exhibit("mine", "Mine", {"": Drawing(None, draw, "")}).plot(bottom)
    second = figure.axes[2]
    assert bottom.bbox.x1 < second.bbox.x0 and second.bbox.x1 == pytest.approx(top.bbox.x1)
    assert bottom.has_data() and second.bbox.y1 < top.bbox.y0
