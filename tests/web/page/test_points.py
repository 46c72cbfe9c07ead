"""The 2D view, and the layout."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from pytest import approx

pytestmark = pytest.mark.slow


def test_one_request_is_in_flight_and_then_the_newest_is_sent(page, user):
    user.hold("points")
    page.locator("#points-plot").press("n")
    for _ in range(5):
        page.keyboard.press("ArrowUp")
    user.release()
    expect(page.locator("#scores tr.selected td").nth(1)).to_have_text("1.5")
    assert [body["points"][0] for body in user.sent("points")[1:]] == [[2, 1.1], [2, 1.5]]


def test_too_few_points_get_a_message_and_stay(page, user):
    page.locator("#points-plot").press("n")
    for left, words in [(2, "Add a third"), (1, "at least two"), (0, "at least two")]:
        for _ in range(user.dots.count() - left):
            page.keyboard.press("Delete")
        expect(user.dots).to_have_count(left)
        expect(page.locator("#points-sentence")).to_contain_text(words)
    for _ in range(3):
        page.keyboard.press("a")
    expect(page.locator("#points-sentence")).to_contain_text("one-dimensional summary")

    user.paste("1,2\n1,2\n1,2")
    expect(page.locator("#points-sentence")).to_contain_text("identical")
    assert user.listed_points().tolist() == [[1, 2]] * 3


def test_the_switches(page):
    page.check("#regression")
    expect(page.locator("#points-legend")).to_have_text(re.compile("0.7629.*0.7691.*0.7797"))
    page.fill("#units", "3")
    expect(page.locator("#points-legend")).to_contain_text("PC1: slope 779.7")
    page.check("#scale")
    expect(page.locator("#points-legend li").nth(1)).to_have_text("PC1: slope 1")


def test_every_view_fits_1280_by_720(page):
    for view in ("points", "hand", "race"):
        page.click(f"#tab-{view}")
        expect(page.locator(f"#{view} .border").first).to_be_visible()
        size = page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]")
        assert size == [1280, 720]


def test_a_drag_moves_the_point_under_it_while_an_answer_is_late(page, user, six_points):
    third = user.centre(user.dots.nth(2))
    user.hold("points")
    page.locator("#points-plot").press("n")
    page.keyboard.press("Delete")
    user.drag(third, by=(0, -80))
    user.release()
    expect(page.locator("#scores tbody tr")).to_have_count(5)
    expect(page.locator("#scores tbody")).not_to_contain_text(re.compile(r"2\.2(?!\d)"))
    points = user.listed_points()
    assert points[1, 1] > 2.5
    assert np.delete(points, 1, axis=0) == approx(six_points[[1, 3, 4, 5]])


def test_a_picture_of_other_data_cannot_be_dragged(page, user):
    third = user.centre(user.dots.nth(2))
    user.hold("points")
    page.select_option("#preset", index=1)
    user.drag(third, by=(0, -80))
    user.release()
    expect(user.dots).not_to_have_count(6)
    expect(page.locator("#preset")).not_to_contain_text("edited")


def test_turning_to_pc1_waits_for_the_current_data(page, user):
    page.click("#tab-hand")
    expect(page.locator("#angle-value")).to_have_text("120.0°")
    user.hold("direction")
    user.paste("a,b\n2,-2\n-2,2\n1,1\n-1,-1")
    expect(page.locator("#preset")).to_contain_text("Pasted table 1")
    page.click("#reveal")
    user.release()
    expect(page.locator("#angle-value")).to_have_text("135.0°")


def test_edits_survive_a_swap_of_axes_and_another_preset(page, user, six_points):
    page.click("#add")
    for _ in range(3):
        page.keyboard.press("Delete")  # the new point, and then two more
    page.get_by_label("Column on the x axis").select_option("y")
    expect(page.locator("#scores thead")).to_have_text("yxPC1PC2")
    assert user.listed_points() == approx(six_points[:4, ::-1])
    for title, count in [("Pearson, 1901", 10), ("Six points", 6), ("Six points, edited", 4)]:
        page.select_option("#preset", label=title)
        expect(user.dots).to_have_count(count)


def test_a_standardised_point_ends_under_the_pointer(page, user):
    page.check("#scale")
    expect(page.locator("#matrix")).to_contain_text("correlation")
    x, y = user.centre(user.dots.first)
    user.drag((x, y), by=(60, -200))
    user.settle()
    assert user.centre(user.dots.first) == approx((x + 60, y - 200), abs=2)
    page.mouse.click(x + 250, y)
    expect(user.dots).to_have_count(7)
    assert user.centre(user.dots.last) == approx((x + 250, y), abs=2)


def test_units_are_marked_keep_pc2s_digits_and_end_with_their_table(page, six_points):
    page.fill("#units", "3")
    expect(page.locator("#points-plot")).to_contain_text("y × 1000")
    centred = (six_points - six_points.mean(axis=0)) * [1, 1000]
    second = centred @ np.linalg.svd(centred)[2][1]
    shown = page.locator("#scores tbody td:last-child").all_inner_texts()
    assert [abs(float(text.replace("−", "-"))) for text in shown] == approx(abs(second), abs=1e-3)
    page.select_option("#preset", label="Correlated")
    expect(page.locator("#units-value")).to_have_text("× 1")
    expect(page.locator("#points-shares")).to_contain_text("96.33%")


@pytest.mark.parametrize("device", ["phone"])
def test_a_swipe_over_the_plot_scrolls_and_adds_nothing(page, user):
    x, y = user.centre(page.locator("#points-plot .border"))
    user.touch([(x + 100, y + 110 - 25 * step) for step in range(3)])
    page.wait_for_function("() => scrollY > 0")
    expect(user.dots).to_have_count(6)
    expect(page.locator("#undo")).to_be_disabled()
