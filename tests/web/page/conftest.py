"""The page in a real browser, from the server and (marked slow) from the exported site.

Each test also fails on a console error, and on a request to any other address.
"""

import json
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import urljoin

import numpy as np
import pytest
from playwright.sync_api import expect

from lab import explore

DEVICES = {
    "laptop": {"viewport": {"width": 1280, "height": 720}},
    "projector": {"viewport": {"width": 1024, "height": 768}},
    "tablet": {"viewport": {"width": 820, "height": 1180}, "has_touch": True},
    "phone": {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True},
}


@pytest.fixture(scope="session", autouse=True)
def patience():
    """How long a test waits for a condition, in ms. A busy machine starts Python very slowly."""
    expect.set_options(timeout=120_000)
    return 120_000


class User:
    """What a person does to the page, and what they see."""

    def __init__(self, page):
        self.page = page
        self.dots = page.locator("#points-plot .points circle")

    def centre(self, locator):
        # An answer from Python may redraw the element while it is being measured.
        box = next(filter(None, (locator.bounding_box() for _ in range(20))))
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def listed_points(self):
        rows = self.page.locator("#scores tbody tr").all_inner_texts()
        return np.array([row.replace("−", "-").split()[1:3] for row in rows], dtype=float)

    def drag(self, start, by):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(start[0] + by[0], start[1] + by[1], steps=3)
        self.page.mouse.up()

    def touch(self, path):
        screen = self.page.context.new_cdp_session(self.page)
        for step, place in enumerate([*path, None]):
            kind = "touchEnd" if place is None else "touchMove" if step else "touchStart"
            fingers = [{"x": place[0], "y": place[1]}] if place else []
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    def paste(self, text):
        self.page.click("#open-table")
        self.page.fill("#table-text", text)
        self.page.click("#use-table")

    def open_file(self, name, content):
        self.page.set_input_files("#table-file", {"name": name, "mimeType": "", "buffer": content})

    def follow(self, link):
        self.page.goto(urljoin(self.page.url, f"#{link}"))

    def copied_link(self):
        self.page.click("#copy-link")
        expect(self.page.locator("#notice")).to_contain_text("The link is copied")
        return self.page.evaluate("window.copied")

    def hold(self, route):
        """Keeps back the next request to this route, and all that come after it."""
        self.page.evaluate("route => { traffic.holding = route; }", route)

    def release(self):
        self.page.wait_for_function("() => traffic.held.length")
        self.page.evaluate("traffic.release()")

    def settle(self):
        self.page.wait_for_function("() => traffic.unanswered === 0")

    def sent(self, route):
        sent = self.page.evaluate("traffic.sent")
        return [json.loads(body) for path, body in sent if path == route]


class QuietFiles(SimpleHTTPRequestHandler):
    """A file host that knows only the usual types."""

    def guess_type(self, path):
        known = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
        known |= {".svg": "image/svg+xml"}
        return known.get(Path(path).suffix, "application/octet-stream")

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def publish(tmp_path_factory):
    """Exports a site under a sub-path of a file host. Returns its address and its folder."""
    root = tmp_path_factory.mktemp("host")

    def export(name, *arguments):
        folder = root / "a course" / name
        assert explore.main([*arguments, "--export", str(folder)]) == 0
        return f"http://127.0.0.1:{host.server_port}/a%20course/{name}/", folder

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietFiles, directory=root)) as host:
        Thread(target=host.serve_forever, daemon=True).start()
        yield export
        host.shutdown()


@pytest.fixture(scope="session")
def site(publish):
    return publish("explorer")


@pytest.fixture(params=["server", pytest.param("site", marks=pytest.mark.slow)])
def home(request):
    """The page's address."""
    fixture = request.getfixturevalue
    return fixture("address") if request.param == "server" else fixture("site")[0]


@pytest.fixture
def device():
    return "laptop"


@pytest.fixture
def visit(browser, device, patience):
    """Opens an address in a browser that has never seen it, and returns its user."""

    @contextmanager
    def watching(address):
        with browser.new_context(reduced_motion="reduce", **DEVICES[device]) as context:
            context.set_default_timeout(patience)
            context.add_init_script(path=Path(__file__).with_name("traffic.js"))
            page, errors, urls = context.new_page(), [], []
            page.on("console", lambda entry: entry.type == "error" and errors.append(entry.text))
            page.on("pageerror", lambda error: errors.append(error))
            context.on("request", lambda sent: urls.append(sent.url.removeprefix("blob:")))
            page.goto(address)
            yield User(page)
        assert errors == []
        assert [url for url in urls if not url.startswith(urljoin(address, "."))] == []

    with ExitStack() as visits:
        yield lambda address: visits.enter_context(watching(address))


@pytest.fixture
def user(visit, home):
    user = visit(home)
    expect(user.page.locator("#points-shares")).to_have_text("PC1 99.49%PC2 0.51%")
    assert user.page.evaluate("window.Plotly") is None
    return user


@pytest.fixture
def page(user):
    return user.page
