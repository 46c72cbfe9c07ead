"""The 3D view."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from pytest import approx

pytestmark = pytest.mark.slow

EYE = "document.getElementById('space-plot').layout.scene.camera.eye"


def test_3d_turns_and_a_name_stays_text(page, user):
    user.paste("<b>a</b>,b,c\n2,0,0\n-2,0,0\n0,1,0\n0,-1,0\n0,0,0.5\n0,0,-0.5")
    expect(page.locator("#scores thead")).to_contain_text("<b>a</b>")
    expect(page.locator("#points-plot")).to_contain_text("<b>a</b>")

    page.locator("#tab-points").press("ArrowLeft")
    expect(page.locator("#space-shares")).to_have_text("PC1 76.19%PC2 19.05%PC3 4.76%")
    expect(page.locator("#space-plot canvas")).to_be_visible()
    expect(page.locator("#components thead")).to_contain_text("<b>a</b>")
    assert page.locator("b", has_text=re.compile("^a$")).count() == 0
    scene = page.locator("#space-plot")
    assert "<b>" not in scene.evaluate("plot => plot.layout.scene.xaxis.title.text")

    eye = f"{EYE}.x"
    before = page.evaluate(eye)
    scene.press("ArrowLeft")
    turned = page.evaluate(eye)
    assert turned != before
    page.check("#spin")
    page.wait_for_function(f"{eye} !== {turned}")


@pytest.mark.parametrize("device", ["tablet"])
def test_every_move_of_the_camera_outlasts_a_toggle(page, user):
    page.click("#tab-space")
    expect(page.locator("#space-plot canvas")).to_be_visible()
    scene = page.locator("#space-plot")
    x, y = user.centre(scene)

    def eye():
        return scene.evaluate("plot => plot._fullLayout.scene._scene.getCamera().eye")

    def zoom():
        page.mouse.move(x, y)
        page.mouse.wheel(0, -100)

    for move in (
        lambda: user.drag((x, y), by=(40, -y + 5)),  # it ends outside the plot
        lambda: user.touch([(x, y), (x + 40, y + 80), (x + 80, y + 160)]),
        zoom,
    ):
        before = eye()
        move()
        page.wait_for_function(f"x => Math.abs({EYE}.x - x) > 0.01", arg=before["x"])
        moved = eye()
        page.click("#show-feet")
        assert eye() == approx(moved)


@pytest.mark.parametrize("device", ["laptop", "phone"])
def test_no_label_is_cut_from_above(page, user):
    user.follow("view=space&data=Iris")
    expect(page.locator("#space-plot canvas")).to_be_visible()
    scene = page.locator("#space-plot")
    for _ in range(10):
        scene.press("ArrowDown")
    scene.blur()
    page.wait_for_function(f"() => {EYE}.z > 2.5")
    expect(scene.locator(".annotation-text")).to_have_text(["PC1", "PC2", "PC3"])
    # The picture's outermost pixels may belong to the card.
    drawn = np.array(Image.open(io.BytesIO(scene.screenshot())).convert("L"))[2:-2, 2:-2] < 200
    assert drawn.any()
    assert not drawn[[0, -1]].any() and not drawn[:, [0, -1]].any()


def test_a_tie_of_pc2_and_pc3_has_no_best_plane(page, user):
    user.follow("view=space&points=2,0,0;-2,0,0;0,1,0;0,-1,0;0,0,1;0,0,-1")
    expect(page.locator("#space-sentence")).to_contain_text("no one plane is best")
    expect(page.locator("#space-legend")).not_to_contain_text("plane")
    expect(page.locator("#flat-title")).not_to_contain_text("best")
    expect(page.locator("#space-plot canvas")).to_be_visible()
    assert "mesh3d" not in page.locator("#space-plot").evaluate("p => p.data.map(t => t.type)")
