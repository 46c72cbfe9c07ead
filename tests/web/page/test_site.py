"""What only the exported site does: the editor, built-in tables and solvers, and other browsers."""

import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from urllib.parse import urljoin
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

import lab
from lab import explore
from lab.web.entrants import entrants

pytestmark = pytest.mark.slow

SHIFTED = """import numpy as np

def shifted(S, w):
    print("trace", round(np.trace(S), 3))
    while True:
        w = S @ w + w
        w = w / np.linalg.norm(w)
        yield w
"""


@pytest.fixture
def home(site):
    return site[0]


@pytest.fixture
def run(page):
    page.click("#tab-race")
    page.click("#write")

    def write_and_run(code):
        page.fill("#code", code)
        page.click("#run")

    return write_and_run


def test_a_written_solver_races_and_goes_home(page, run, six_points, tmp_path):
    run(SHIFTED)
    result = page.locator("#results li", has_text="yours.py:shifted")
    expect(result).to_contain_text("converged")
    expect(result).to_contain_text(f"rate {1.028259 / 6.553408:.3f}")  # (λ₂ + 1) / (λ₁ + 1)
    expect(page.locator("#printed")).to_contain_text("trace 5.582")

    downloads = []
    page.on("download", lambda download: downloads.append(download))
    with page.expect_download(lambda download: download.suggested_filename == "yours.py"):
        page.click("#download")
    for download in downloads:
        download.save_as(tmp_path / download.suggested_filename)
    steps = lab.run_experiment(tmp_path / "explorer.yaml").summary["steps"].iloc[-1]
    expect(result).to_contain_text(f"step {steps}angle")


def test_an_error_shows_its_line(page, run):
    for right, wrong, line, cause in [
        ("while True:", "while True", 5, "SyntaxError"),
        ("import numpy as np", "import scipy", 1, "scipy"),
        ("np.linalg.norm(w)", "length(w)", 7, "NameError"),
    ]:
        run(SHIFTED.replace(right, wrong))
        expect(page.locator("#code-message")).to_contain_text(cause)
        expect(page.locator("#line-numbers .fault")).to_have_text(str(line))
    run(SHIFTED)
    expect(page.locator("#results li").last).to_contain_text("converged")
    expect(page.locator("#code-message")).to_be_hidden()


def test_a_solver_that_cannot_start_leaves_the_others_racing(page, run):
    run(SHIFTED.replace("(S, w)", "(S, w, step_size)").replace("3))", '3), end="")'))
    expect(page.locator("#code-message")).to_contain_text("'step_size' of shifted is missing")
    expect(page.locator(".outcome")).to_have_text([*["converged, agrees"] * 3, "error"])
    page.fill("#step-size-value", "0.1")
    expect(page.locator(".outcome").last).to_have_text("converged, agrees")
    expect(page.locator("#printed")).to_contain_text("trace 5.582")  # with no newline after it


def test_the_editor_indents_and_runs_from_the_keyboard(page, run):
    page.fill("#code", "")
    page.keyboard.type("def typed(S, w):\nwhile True:\nw = S @ w\nyield w")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#results li", has_text="typed")).to_contain_text("converged")
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(page.locator("#code")).not_to_be_focused()


@pytest.mark.parametrize("where", ["in the solver", "at the top"])
def test_an_endless_loop_is_stopped_and_nothing_is_lost(page, user, where):
    page.click("#add")
    user.follow("view=race")
    page.click("#write")
    loop = "while True: print(1)\n"
    code = f"{SHIFTED}        {loop}" if where == "in the solver" else SHIFTED + loop
    page.fill("#code", code)
    page.click("#run")
    if where == "in the solver":
        expect(page.locator("#stop-race")).to_be_visible()
    page.click("#tab-points")  # the rest of the page goes on
    page.click("#add")
    expect(page.locator("#points-rows")).to_have_text("8 rows")
    page.click("#tab-race")
    page.click("#stop")
    expect(page.locator("#code-message")).to_contain_text("Stopped")
    expect(page.locator("#race-rows")).to_have_text("8 rows")
    expect(page.locator("#results li")).to_have_count(3)
    expect(page.locator("#code")).to_have_value(code)
    page.fill("#code", SHIFTED)
    page.click("#run")
    expect(page.locator("#results li")).to_contain_text(["converged"] * 4)


def test_code_runs_only_from_the_run_button(page, user, run):
    run(SHIFTED)
    expect(page.locator("#results li")).to_have_count(4)
    assert "shifted" not in user.copied_link()
    page.reload()
    expect(page.locator("#results li")).to_have_count(3)
    expect(page.locator("#code")).to_have_value(SHIFTED)
    user.follow("view=race&solvers=yours.py:shifted&code=print(1)")
    expect(page.locator("#notice")).to_contain_text("solvers")
    user.settle()
    assert user.sent("solvers") == []
    expect(page.locator("#results")).not_to_contain_text("shifted")


def test_every_solver_runs_as_it_does_here(page, user, six_points):
    user.follow(f"view=race&solvers={','.join(entrants())}")
    expect(page.locator("#results li")).to_have_count(len(entrants()))
    fits = [lab.solve(six_points, name, start=[-1, 2], max_steps=200) for name in entrants()]
    expect(page.locator(".outcome")).to_contain_text([fit.status for fit in fits])


def test_a_table_and_a_solver_are_built_in(publish, visit, tmp_path, capsys):
    (tmp_path / "marks.csv").write_text("a,b\n2,2\n-2,-2\n1,-1\n-1,1")
    (tmp_path / "mine.py").write_text(SHIFTED)
    given = [str(tmp_path / "marks.csv"), "--solver", f"{tmp_path / 'mine.py'}:shifted"]
    address, folder = publish("built-in", *given)
    assert re.findall(r"publishes .*?(\w+\.\w+)", capsys.readouterr().out) == [
        "marks.csv",
        "mine.py",
    ]
    user = visit(address)
    expect(user.page.locator("#points-shares")).to_contain_text("80.00%")
    user.follow("view=race&data=marks.csv&solvers=mine.py:shifted")
    expect(user.page.locator("#results li")).to_contain_text(["converged"])
    with ZipFile(folder / "python" / "packages.zip") as packages:
        assert not [name for name in packages.namelist() if "classroom" in name]
        published = [packages.read("lab/web/built_in.json"), (folder / "run.json").read_bytes()]
    assert tmp_path.name.encode() not in b"".join(published)


def test_a_browser_asks_the_host_whether_what_is_built_in_has_changed(page):
    for part in ("opening.json", "packages.zip"):
        with page.context.expect_event("response", lambda got, part=part: part in got.url) as event:
            page.context.new_page().goto(page.url)
        assert event.value.request.all_headers()["cache-control"] == "max-age=0"


def test_a_solver_that_the_browser_cannot_load_is_refused(site, tmp_path, capsys):
    (tmp_path / "mine.py").write_text(f"import scipy\n{SHIFTED}")
    arguments = ["--solver", f"{tmp_path / 'mine.py'}:shifted", "--export", str(tmp_path / "site")]
    assert explore.main(arguments) == 2
    assert re.search("line 1 .*scipy", capsys.readouterr().err)
    assert not (tmp_path / "site").exists()


def test_the_site_is_at_most_35_mb(site):
    assert sum(path.stat().st_size for path in site[1].rglob("*") if path.is_file()) <= 35e6


def test_opened_as_a_file_it_says_how_to_serve_it(browser, site):
    page = browser.new_page()
    page.goto((site[1] / "index.html").as_uri())
    expect(page.get_by_text("python -m http.server --bind")).to_be_visible()
    expect(page.locator("#toolbar")).to_be_hidden()


def test_a_host_that_mislabels_scripts_is_named(browser, site):
    page = browser.new_page()
    script = site[1] / "static" / "main.js"
    page.route("**/main.js", lambda route: route.fulfill(path=script, content_type="text/plain"))
    page.goto(site[0])
    expect(page.get_by_text("text/javascript")).to_be_visible()
    expect(page.locator("#toolbar")).to_be_hidden()


@pytest.mark.parametrize("part", ["packages.zip", "pyodide.asm.wasm", "pyodide.js"])
def test_without_python_it_draws_the_points_and_names_the_fault(browser, site, part):
    page = browser.new_page()
    page.context.route(f"**/python/{part}", lambda route: route.fulfill(status=404))
    page.goto(site[0])
    expect(page.locator("#points-sentence")).to_contain_text("Python did not start")
    expect(page.locator("#points-plot .points circle")).to_have_count(6)
    page.close()


def test_firefox_runs_the_site_in_a_course_page(find_browser, site, tmp_path, patience):
    """Playwright drives only its own build of Firefox, so here the page drives itself."""
    address, folder = site
    shutil.copyfile(Path(__file__).with_name("course.html"), folder.with_name("course.html"))
    # The page may write to standard output, and Firefox itself can call nobody.
    settings = ["browser.dom.window.dump.enabled", "network.dns.disabled"]
    (tmp_path / "user.js").write_text("".join(f'user_pref("{name}", true);\n' for name in settings))
    command = [find_browser("firefox-esr", "firefox"), "--headless", "--profile", tmp_path]
    command.append(urljoin(address, "../course.html"))
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as firefox,
        ThreadPoolExecutor() as reader,
    ):
        seen = (
            line.partition(": ")[2].strip() for line in firefox.stdout if line.startswith("seen")
        )
        try:
            first, pasted, reloaded, raced = reader.submit(list, islice(seen, 4)).result(
                3 * patience / 1000
            )
        finally:
            firefox.terminate()
    assert first == "PC1 99.49%PC2 0.51%"
    assert pasted == reloaded == "PC1 80.00%PC2 20.00%"
    assert "converged, agrees" in raced
    assert f"rate {(1 / 4) ** 2}" in raced  # two power steps at a time
