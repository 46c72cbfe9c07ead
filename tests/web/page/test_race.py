"""The race, and links to a view."""

import re

import pytest
from playwright.sync_api import expect
from pytest import approx

import lab
from lab.web.bodies import MAX_STEPS

pytestmark = pytest.mark.slow


def test_a_race_plays_scrubs_and_goes_home(page, user, tmp_path):
    page.click("#tab-race")
    results = page.locator("#results li")
    expect(results).to_contain_text(["converged"] * 3)
    page.get_by_role("button", name="tangent_ascent").click()
    page.fill("#step-size", "-0.6")
    x, y = user.centre(page.locator("#surface-plot .border"))
    page.mouse.click(x + 20, y + 40)
    user.settle()
    expect(results.last).to_contain_text("too large")
    steps = [int(re.search(r"step (\d+)", row)[1]) for row in results.all_inner_texts()]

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
    assert [float(page.input_value(f"#start-{axis}")) for axis in (1, 2)] == approx([w1, w2])


def test_a_late_answer_does_not_move_the_surface_under_the_pointer(page, user):
    page.click("#tab-race")
    results = page.locator("#results li")
    expect(results).to_have_count(3)
    user.hold("race")
    page.get_by_role("button", name="tangent_ascent").click()
    aimed_at = user.centre(page.locator("#surface-plot .border"))
    user.release()
    expect(results).to_have_count(4)
    assert user.centre(page.locator("#surface-plot .border")) == aimed_at


@pytest.mark.parametrize("device", ["phone", "projector"])
def test_the_reasons_can_be_read(page, user, device):
    user.follow("view=race&solvers=numerical_gd,tangent_ascent,power&step_size=0.25")
    reasons = page.locator("#results .reason")
    expect(reasons.nth(1)).to_contain_text("too large")
    assert page.evaluate("document.body.scrollWidth") == page.viewport_size["width"]
    for reason in reasons.all():
        if device == "phone":
            reason.scroll_into_view_if_needed()
        expect(reason).to_be_in_viewport(ratio=0.99)
    page.locator("#surface-plot").evaluate("plot => plot.scrollIntoView()")
    for part in (page.locator("#play"), page.locator("#step-size-value"), reasons.first):
        expect(part).to_be_in_viewport(ratio=0.99)


def test_the_surface_and_the_optimisers_follow_the_objective(page, user, six_points):
    def surface():
        return page.locator("#surface").evaluate("canvas => canvas.toDataURL()")

    page.click("#tab-race")
    expect(page.locator("#surface-title")).to_have_text("1/σ²")
    before = surface()
    page.select_option("#objective", "low_rank")
    page.get_by_role("button", name="bfgs").click()
    results = page.locator("#results li", has_text="on low_rank")
    expect(results).to_contain_text(["gradient_descent", "bfgs"])
    expect(page.locator("#surface-title")).to_have_text("¼‖S − wwᵀ‖²")
    assert surface() != before
    fit = lab.solve(six_points, "bfgs", objective="low_rank", start=[-1, 2])
    expect(results.last).to_contain_text(f"step {fit.steps}angle")


def test_stop_frees_the_server_from_an_endless_solver(visit, explorer, tmp_path):
    (tmp_path / "mine.py").write_text("def stuck(S, w):\n    while True: pass\n    yield w\n")
    with explorer("--solver", f"{tmp_path / 'mine.py'}:stuck") as (_, address):
        page = visit(f"{address}#view=race").page
        for attempt in range(3):  # more than the server has workers
            if attempt:
                page.get_by_role("button", name="mine.py:stuck").click()
            page.click("#stop-race")
            expect(page.locator("#notice")).to_contain_text("Stopped")
            page.wait_for_selector("#race:not(.busy)")
            expect(page.locator("#results li")).to_contain_text(["converged"] * 3)


def test_a_link_holds_the_view(page, user, visit):
    page.click("#add")
    page.fill("#units", "0.3")
    page.click("#tab-race")
    page.get_by_role("button", name="numerical_gd").click()
    page.get_by_role("button", name="tangent_ascent").click()
    for box, value in {"start-1": "0.125", "start-2": "-3", "step-size-value": "0.03"}.items():
        page.fill(f"#{box}", value)
    user.settle()
    link = user.copied_link()
    other = visit(link)
    expect(other.page.locator("#results")).to_have_text(page.locator("#results").text_content())
    assert other.sent("race")[-1] == user.sent("race")[-1]
    assert other.sent("race")[-1]["rules"]["start"] == [0.125, -3]
    expect(page).to_have_url(link)


def test_the_address_holds_a_users_own_numbers_only_on_request(page, user):
    user.paste("a,b\n2,2\n-2,-2\n1,-1\n-1,1")
    expect(page).to_have_url(re.compile("#view=points&data=own$"))
    assert user.copied_link().endswith("points=2,2;-2,-2;1,-1;-1,1&name=a&name=b")
    expect(page.locator("#notice")).to_contain_text("whoever gets it can read them")


def test_the_bad_parts_of_a_link_are_named(page, user):
    user.follow("view=race&data=Iris&columns=2,9&start=0,0&solvers=nope&stepsize=1&max_steps=7")
    expect(page.locator("#notice")).to_contain_text("out: columns, start, solvers, stepsize.")
    expect(page.locator("#race-rows")).to_have_text("150 rows")
    assert user.sent("race")[-1]["rules"]["max_steps"] == 7


def test_a_link_holds_only_a_few_points(page, user):
    user.follow("data=Iris&units=10")
    expect(page.locator("#points-plot")).to_contain_text("× 10")
    page.click("#add")
    page.click("#copy-link")
    expect(page.locator("#notice")).to_contain_text("at most 100 points")


def test_the_advice_to_allow_more_steps_can_be_followed(page, user):
    user.follow("view=race&solvers=numerical_gd&max_steps=12")
    reason = page.locator("#results .reason")
    expect(reason).to_contain_text("Raise max_steps")
    expect(page.locator("#step-limit")).to_contain_text(f"{MAX_STEPS:,}")
    page.fill("#max-steps", re.search(r"max_steps to (\d+)", reason.inner_text())[1])
    expect(page.locator(".outcome")).to_have_text("converged, agrees")
    page.fill("#max-steps", str(10 * MAX_STEPS))
    user.settle()
    assert user.sent("race")[-1]["rules"]["max_steps"] == MAX_STEPS


def test_a_tied_race_shows_no_rates_and_no_pc1(page, user):
    user.follow("view=race&points=1,0;0,1;-1,0;0,-1")
    expect(page.locator("#race-sentence")).to_contain_text("not unique")
    expect(page.locator("#results")).not_to_contain_text(re.compile("rate|theory"))
    expect(page.locator("#best-key")).to_be_hidden()
