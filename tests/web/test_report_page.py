"""A saved report in a real Chromium, on a laptop and on a phone."""

import pytest

import lab

HINT_HEIGHT = "table => parseFloat(getComputedStyle(table, '::after').height)"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    lesson = {
        "about": "![a picture](picture.png) $\\frac{a}{b}$",
        "data": "six_points",
        "k": 2,
        "cases": {"as given": {}, "standardised": {"scale": True}},
        "show": [{"name": "calculation", "cases": ["as given"]}, "cloud"],
        "questions": [{"text": "Why?", "answer": "Because of Pythagoras."}],
    }
    lab.run_experiment(lesson, folder)
    return (folder / "report.html").as_uri()


@pytest.mark.parametrize("width", [1200, 390])
@pytest.mark.slow
def test_the_page_fits_its_screen_and_fetches_nothing(browser, report, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report)
    assert [url for url in requests if not url.startswith("data:")] == [report]
    assert page.evaluate("document.documentElement.scrollWidth") <= width

    cell = page.get_by_role("cell", name="5.55341")
    assert cell.evaluate("cell => parseFloat(getComputedStyle(cell).fontSize)") >= 14
    first, second = (page.get_by_alt_text(case).first for case in ("as given", "standardised"))
    assert (second.bounding_box()["y"] > first.bounding_box()["y"] + 100) == (width == 390)
    above, below = (page.locator("mfrac mi").nth(n).bounding_box()["y"] for n in (0, 1))
    assert above < below

    tables = page.locator(".table:visible").all()
    scrolls = [t.locator(".scroll").evaluate("e => e.scrollWidth > e.clientWidth") for t in tables]
    assert scrolls == [False, width == 390]
    assert [table.evaluate(HINT_HEIGHT) > 0 for table in tables] == scrolls

    assert not page.get_by_text("Because of Pythagoras.").is_visible()
    page.get_by_text("Show a model answer").click()
    assert page.get_by_text("Because of Pythagoras.").is_visible()
    page.close()
