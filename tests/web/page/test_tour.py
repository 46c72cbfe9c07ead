"""A quick tour of the page. The other files here are slow, and go into each part."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from pytest import approx


def test_dragging_a_point_changes_the_numbers(page, user):
    (left, _), (right, _) = user.centre(user.dots.first), user.centre(user.dots.last)
    x, y = user.centre(user.dots.first)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y - 3 * (right - left) / 5, steps=8)  # three units up
    page.mouse.up()
    expect(page.locator("#scores tr.selected td").nth(1)).to_have_text(re.compile(r"^(4|3\.99)"))
    points = user.listed_points()
    assert points[0] == approx([2, 4], abs=0.02)
    variances = np.linalg.eigvalsh(np.cov(points.T))
    share = f"{variances[1] / variances.sum():.2%}"
    expect(page.locator("#points-sentence")).to_contain_text(f"not fair: PC1 keeps {share}")
    page.click("#undo")
    expect(page.locator("#points-shares")).to_contain_text("99.49%")


@pytest.mark.parametrize("device", ["tablet"])
@pytest.mark.slow
def test_a_finger_drags_adds_and_deletes(page, user):
    x, y = user.centre(user.dots.first)
    user.touch([(x, y), (x, y - 60), (x, y - 150)])
    page.touchscreen.tap(x + 300, y)
    expect(user.dots).to_have_count(7)
    assert user.centre(user.dots.first) == approx((x, y - 150), abs=2)
    page.tap("#delete")
    expect(user.dots).to_have_count(6)
    assert page.evaluate("document.body.scrollWidth") == 820


def test_finding_pc1_by_hand(page, user):
    page.click("#tab-hand")
    expect(page.locator("#angle-value")).to_have_text("120.0°")
    page.fill("#angle", "0")
    expect(page.locator("#hand-shares")).to_have_text(re.compile(r"variance 3\.5.*error 2\.082"))
    x, y = user.centre(page.locator("#hand-plot .hollow circle").first)
    page.mouse.click(x + 0.792687 * 200, y - 0.609629 * 200)
    expect(page.locator("#hand-sentence")).to_contain_text("You have found PC1")


@pytest.mark.slow
def test_a_race_follows_its_step_size(page):
    page.click("#tab-race")
    page.get_by_role("button", name="tangent_ascent").click()
    page.fill("#step-size-value", "0.16")
    result = page.locator("#results li", has_text="tangent_ascent")
    expect(result).to_contain_text(f"in theory {2 * 0.16 * (5.553408 - 0.028259) - 1:.3f}")
    page.fill("#step-size-value", "0.2")
    expect(result).to_contain_text("too large")


@pytest.mark.slow
def test_a_pasted_table_is_asked_about_plotted_and_kept(page, user):
    user.paste("a,b,year\n2.5,2.5,2007\n-1.5,-1.5,2007\n1.5,-0.5,2008\n-0.5,1.5,2009")
    page.locator("#table-choices button", has_text="label").click()
    expect(page.locator("#points-shares")).to_contain_text("80.00%")
    page.reload()
    expect(page.locator("#points-shares")).to_contain_text("80.00%")
    user.follow("view=hand&data=Six+points&angle=90")
    expect(page.locator("#hand-shares")).to_contain_text("variance 2.082")
