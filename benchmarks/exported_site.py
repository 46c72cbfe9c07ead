"""The exported site in a new Chromium each time: its size, its start, and a drag."""

import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from threading import Thread

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from benchmarks.harness import Result, process

MAX_MEGABYTES = 35
VISITS = 3
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

# Notes when each of these first appears, in seconds since the visit began.
WATCH = """window.seen = {};
new MutationObserver(() => {
  for (const part of ["#points-plot circle", "#points-shares b"]) {
    if (document.querySelector(part)) seen[part] ??= performance.now() / 1000;
  }
}).observe(document, { childList: true, subtree: true });"""

# From each move of the pointer until the new plot and numbers are laid out.
TIME_DRAGS = """() => {
  window.drags = [];
  const plot = document.getElementById("points-plot");
  let moved = null;
  addEventListener("pointermove", () => { moved = performance.now(); }, { capture: true });
  new MutationObserver(() => {
    document.body.offsetHeight;
    if (moved) drags.push((performance.now() - moved) / 1000);
    moved = null;
  }).observe(plot, { attributeFilter: ["d"], subtree: true });
}"""


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *arguments: object) -> None:
        pass


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as site:
        process("-m", "lab.explore", "--export", site)()
        size = sum(path.stat().st_size for path in Path(site).rglob("*") if path.is_file()) / 1e6
        if size > MAX_MEGABYTES:
            raise RuntimeError(f"The site takes {size:.1f} MB, and may take {MAX_MEGABYTES}.")
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietFiles, directory=site)) as host:
            Thread(target=host.serve_forever, daemon=True).start()
            visits = list(_visits(f"http://127.0.0.1:{host.server_port}/"))
            host.shutdown()
    frame, numbers, drag = (median(times) for times in zip(*visits, strict=True))
    site = f"Exported site ({size:.1f} MB)"
    yield Result(f"{site}: the points are drawn", frame, "half a second", 0.5, must=1)
    yield Result(f"{site}: the first numbers", numbers, "5 s", 5, must=1)
    yield Result(f"{site}: a drag of 200 points, laid out", drag, "a 16 ms frame", 0.016, must=1)


def _visits(address: str) -> Iterator[tuple[float, float, float]]:
    path = shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        for _ in range(VISITS):
            with playwright.chromium.launch(executable_path=path, args=FLAGS) as browser:
                yield _visit(browser, address)


def _visit(browser: Browser, address: str) -> tuple[float, float, float]:
    page = browser.new_page()
    page.add_init_script(WATCH)
    page.goto(address)
    page.wait_for_selector("#points-shares b", timeout=120_000)
    frame, numbers = page.evaluate("Object.values(seen)")

    points = np.random.default_rng(0).normal(size=(199, 2)) @ [[2, 1], [0, 1]]
    page.click("#open-table")
    page.fill("#table-text", "x,y\n" + "\n".join(f"{x:.3f},{y:.3f}" for x, y in points))
    page.click("#use-table")
    page.get_by_text("199 rows").wait_for()
    corner = page.locator("#points-plot .border").bounding_box()
    x, y = corner["x"] + 10, corner["y"] + 10
    page.mouse.move(x, y)
    page.mouse.down()  # adds the 200th point, and holds it
    page.get_by_text("200 rows").wait_for()
    page.evaluate(TIME_DRAGS)
    for step in range(1, 151):
        page.mouse.move(x + 2 * step, y + step)
        page.wait_for_timeout(30)
    return frame, numbers, median(page.evaluate("drags"))
