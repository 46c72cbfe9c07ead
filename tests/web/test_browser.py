"""The page in a real Chromium. Each test also fails on a console error or an outside request."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from pytest import approx

import lab

expect.set_options(timeout=30_000)
TABLET = {"viewport": {"width": 820, "height": 1180}, "has_touch": True}


@pytest.fixture
def page(browser, address, request):
    device = getattr(request, "param", {"viewport": {"width": 1280, "height": 720}})
    with browser.new_context(reduced_motion="reduce", **device) as context:
        page, errors, urls = context.new_page(), [], []
        page.on("console", lambda entry: entry.type == "error" and errors.append(entry.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda sent: urls.append(sent.url))
        page.goto(address)
        expect(page.locator("#points-shares")).to_have_text("PC1 99.49%PC2 0.51%")
        assert not [url for url in urls if "plotly" in url]
        yield page
        page.unroute_all(behavior="ignoreErrors")
    assert errors == []
    assert [url for url in urls if not url.removeprefix("blob:").startswith(address)] == []


def centre(locator):
    # An answer from the server may redraw the element while it is being measured.
    box = next(filter(None, (locator.bounding_box() for _ in range(20))))
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def dots(page):
    return page.locator("#points-plot .points circle")


def listed_points(page):
    rows = [row.replace("−", "-") for row in page.locator("#scores tbody tr").all_inner_texts()]
    return np.array([row.split()[1:3] for row in rows], dtype=float)


def hold(page, path):
    """Keeps requests from the server. Returns a function that waits for one, and lists them."""
    routes = []
    page.route(f"**/explorer/{path}*", lambda route: routes.append(route))

    def held():
        for _ in range(300):
            page.wait_for_timeout(100)
            if routes:
                break
        return routes

    return held


def drag_up(page, x, y):
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y - 80, steps=2)
    page.mouse.up()


def release(page, held):
    routes = held()
    page.route("**/explorer/*", lambda route: route.continue_())  # the newest handler wins
    for route in routes:
        route.continue_()


def paste(page, text):
    page.click("#open-table")
    page.fill("#table-text", text)
    page.click("#use-table")


def test_dragging_a_point_changes_the_numbers(page):
    (left, _), (right, _) = centre(dots(page).first), centre(dots(page).last)
    x, y = centre(dots(page).first)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y - 3 * (right - left) / 5, steps=8)  # three units up
    page.mouse.up()
    expect(page.locator("#scores tr.selected td").nth(1)).to_have_text(re.compile(r"^(4|3\.99)"))
    points = listed_points(page)
    assert points[0] == approx([2, 4], abs=0.02)
    variances = np.linalg.eigvalsh(np.cov(points.T))
    share = f"{variances[1] / variances.sum():.2%}"
    expect(page.locator("#points-sentence")).to_contain_text(f"not fair: PC1 keeps {share}")
    page.click("#undo")
    expect(page.locator("#points-shares")).to_contain_text("99.49%")


def test_one_request_is_in_flight_and_then_the_newest_is_sent(page):
    held = hold(page, "points")
    page.locator("#points-plot").press("n")
    for _ in range(5):
        page.keyboard.press("ArrowUp")
    assert [route.request.post_data_json["points"][0] for route in held()] == [[2, 1.1]]
    with page.expect_request("**/explorer/points") as newest:
        held()[0].continue_()
    assert newest.value.post_data_json["points"][0] == [2, 1.5]


def test_too_few_points_get_a_message_and_stay(page):
    page.locator("#points-plot").press("n")
    for left, words in [(2, "Add a third"), (1, "at least two"), (0, "at least two")]:
        for _ in range(dots(page).count() - left):
            page.keyboard.press("Delete")
        expect(dots(page)).to_have_count(left)
        expect(page.locator("#points-sentence")).to_contain_text(words)
    for _ in range(3):
        page.keyboard.press("a")
    expect(page.locator("#points-sentence")).to_contain_text("one-dimensional summary")

    paste(page, "1,2\n1,2\n1,2")
    expect(page.locator("#points-sentence")).to_contain_text("identical")
    assert listed_points(page).tolist() == [[1, 2]] * 3


def test_the_switches(page):
    page.check("#regression")
    expect(page.locator("#points-legend")).to_have_text(re.compile("0.7629.*0.7691.*0.7797"))
    page.fill("#units", "3")
    expect(page.locator("#points-legend")).to_contain_text("PC1: slope 779.7")
    page.check("#scale")
    expect(page.locator("#points-legend li").nth(1)).to_have_text("PC1: slope 1")


def test_a_bad_paste_loses_nothing(page, six_points):
    text = "a,b\n1,2\n12..5,3\n4,5\n5,7"
    paste(page, text)
    expect(page.locator("#table-error")).to_contain_text("12..5")
    expect(page.locator("#table-text")).to_have_value(text)
    page.click("#close-table")
    assert listed_points(page) == approx(six_points)


def test_a_file_opens_with_a_choice_of_columns(page):
    content = "身長,体重,年齢\n160,50,31\n170,65,20\n180,72,45\n".encode("cp932")
    page.set_input_files("#table-file", {"name": "a.csv", "mimeType": "", "buffer": content})
    page.get_by_label("Column on the y axis").select_option("年齢")
    expect(page.locator("#scores thead")).to_have_text("身長年齢PC1PC2")
    assert listed_points(page).tolist() == [[160, 31], [170, 20], [180, 45]]


def test_finding_pc1_by_hand(page):
    page.click("#tab-hand")
    expect(page.locator("#angle-value")).to_have_text("120.0°")
    page.fill("#angle", "0")
    expect(page.locator("#hand-shares")).to_have_text(re.compile(r"variance 3\.5.*error 2\.082"))
    x, y = centre(page.locator("#hand-plot .hollow circle").first)
    page.mouse.click(x + 0.792687 * 200, y - 0.609629 * 200)
    expect(page.locator("#hand-sentence")).to_contain_text("You have found PC1")


def test_a_late_answer_does_not_move_the_surface_under_the_pointer(page):
    page.click("#tab-race")
    results = page.locator("#results tbody tr")
    expect(results).to_have_count(3)
    held = hold(page, "race")
    page.get_by_role("button", name="tangent_ascent").click()
    aimed_at = centre(page.locator("#surface-plot .border"))
    held()[0].continue_()
    expect(results).to_have_count(4)
    assert centre(page.locator("#surface-plot .border")) == aimed_at


def test_a_race_plays_scrubs_and_goes_home(page, tmp_path):
    page.click("#tab-race")
    results = page.locator("#results tbody tr")
    expect(results).to_contain_text(["converged"] * 3)
    page.get_by_role("button", name="tangent_ascent").click()
    page.fill("#step-size", "-0.6")
    x, y = centre(page.locator("#surface-plot .border"))
    page.mouse.click(x + 20, y + 40)
    page.wait_for_selector("#race:not(.busy)")
    expect(results.last).to_contain_text("too large")
    steps = [int(row.split()[1]) for row in results.all_inner_texts()]

    def pictures():
        return [plot.inner_html() for plot in page.locator("#race .plot").all()]

    ended = pictures()
    page.fill("#scrub", "1")
    expect(results).to_contain_text(["running"] * 4)
    assert all(now != before for now, before in zip(pictures(), ended, strict=True))
    page.clock.install(time=0)
    page.clock.pause_at(3600)  # a busy machine must not finish the race between two clicks
    reached = []
    for button in ("Play", "Pause"):
        page.get_by_role("button", name=button).click()
        page.clock.run_for(1000)
        reached.append(int(page.input_value("#scrub")))
    assert 1 < reached[0] == reached[1] < max(steps)

    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "explorer.yaml")
    outcome = lab.run_experiment(tmp_path / "explorer.yaml")
    assert list(outcome.summary["steps"]) == steps
    w1, w2 = outcome.trajectories[["w1", "w2"]].iloc[0]
    assert w2 / w1 == approx(-2, rel=0.1)  # where the click fell


def test_3d_turns_and_a_name_stays_text(page):
    paste(page, "<b>a</b>,b,c\n2,0,0\n-2,0,0\n0,1,0\n0,-1,0\n0,0,0.5\n0,0,-0.5")
    expect(page.locator("#scores thead")).to_contain_text("<b>a</b>")
    expect(page.locator("#points-plot")).to_contain_text("<b>a</b>")

    page.locator("#tab-points").press("ArrowLeft")
    expect(page.locator("#space-shares")).to_have_text("PC1 76.19%PC2 19.05%PC3 4.76%")
    expect(page.locator("#space-plot canvas")).to_be_visible()
    expect(page.locator("#components thead")).to_contain_text("<b>a</b>")
    assert page.locator("b", has_text=re.compile("^a$")).count() == 0
    scene = page.locator("#space-plot")
    assert "<b>" not in scene.evaluate("plot => plot.layout.scene.xaxis.title.text")

    eye = "document.getElementById('space-plot').layout.scene.camera.eye.x"
    before = page.evaluate(eye)
    scene.press("ArrowLeft")
    turned = page.evaluate(eye)
    assert turned != before
    page.check("#spin")
    page.wait_for_function(f"{eye} !== {turned}")


def test_every_view_fits_1280_by_720(page):
    for view in ("points", "hand", "race"):
        page.click(f"#tab-{view}")
        expect(page.locator(f"#{view} .border").first).to_be_visible()
        size = page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]")
        assert size == [1280, 720]


@pytest.mark.parametrize("page", [TABLET], indirect=True)
def test_a_finger_drags_adds_and_deletes(page):
    x, y = centre(dots(page).first)
    screen = page.context.new_cdp_session(page)
    for kind, heights in [("Start", [y]), ("Move", [y - 60]), ("Move", [y - 150]), ("End", [])]:
        fingers = [{"x": x, "y": height} for height in heights]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    page.touchscreen.tap(x + 300, y)
    expect(dots(page)).to_have_count(7)
    assert centre(dots(page).first) == approx((x, y - 150), abs=2)
    page.tap("#delete")
    expect(dots(page)).to_have_count(6)
    assert page.evaluate("document.body.scrollWidth") == 820


def test_a_reload_keeps_the_points(page):
    paste(page, "a,b\n2,2\n-2,-2\n1,-1\n-1,1")
    expect(page.locator("#points-shares")).to_contain_text("80.00%")
    page.reload()
    expect(page.locator("#points-shares")).to_contain_text("80.00%")
    page.select_option("#preset", label=page.locator("#preset option").first.inner_text())
    expect(page.locator("#points-shares")).to_contain_text("99.49%")


def test_a_drag_moves_the_point_under_it_while_an_answer_is_late(page, six_points):
    third = centre(dots(page).nth(2))
    held = hold(page, "points")
    page.locator("#points-plot").press("n")
    page.keyboard.press("Delete")
    drag_up(page, *third)
    release(page, held)
    expect(page.locator("#scores tbody tr")).to_have_count(5)
    expect(page.locator("#scores tbody")).not_to_contain_text(re.compile(r"2\.2(?!\d)"))
    points = listed_points(page)
    assert points[1, 1] > 2.5
    assert np.delete(points, 1, axis=0) == approx(six_points[[1, 3, 4, 5]])


def test_a_picture_of_other_data_cannot_be_dragged(page):
    third = centre(dots(page).nth(2))
    held = hold(page, "points")
    page.select_option("#preset", index=1)
    drag_up(page, *third)
    release(page, held)
    expect(dots(page)).not_to_have_count(6)
    expect(page.locator("#preset")).not_to_contain_text("edited")


def test_turning_to_pc1_waits_for_the_current_data(page):
    page.click("#tab-hand")
    expect(page.locator("#angle-value")).to_have_text("120.0°")
    held = hold(page, "direction")
    paste(page, "a,b\n2,-2\n-2,2\n1,1\n-1,-1")
    page.click("#reveal")
    release(page, held)
    expect(page.locator("#angle-value")).to_have_text("135.0°")


def test_a_cancelled_table_is_not_used(page):
    held = hold(page, "table")
    paste(page, "a,b\n2,2\n-2,-2\n1,-1\n-1,1")
    page.click("#close-table")
    with page.expect_response("**/explorer/table*") as late:
        release(page, held)
    late.value.finished()
    page.check("#scale")
    expect(page.locator("#points-shares")).not_to_contain_text("99.49%")
    expect(page.locator("#preset")).not_to_contain_text("Pasted")


def test_undo_and_reload_bring_back_the_units_and_the_tables(page):
    page.fill("#units", "1")
    paste(page, "a,b\n2,2\n-2,-2\n1,-1\n-1,1")
    expect(page.locator("#points-shares")).to_contain_text("80.00%")
    page.click("#undo")
    expect(page.locator("#points-shares")).to_contain_text("99.96%")
    page.reload()
    expect(page.locator("#points-shares")).to_contain_text("99.96%")
    expect(page.locator("#preset")).to_contain_text("Pasted table 1")
