import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
BROWSER_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    # WebGL in software, for a machine with no graphics card.
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
]


@pytest.fixture(scope="session")
def explorer():
    """Runs the command as a user would, and yields the process and the address it printed."""

    @contextmanager
    def running(*arguments):
        command = [sys.executable, "-m", "lab.explore", "--no-browser", "--port", "0", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(command, **pipes) as process:
            try:
                line = process.stdout.readline()
                assert "http://" in line, line + process.stdout.read()
                yield process, re.search(r"http://\S+", line).group()
            finally:
                process.terminate()

    return running


@pytest.fixture(scope="session")
def address(explorer):
    with explorer() as (_, address):
        yield address


@pytest.fixture(scope="session")
def client(address):
    with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture(scope="module")
def playwright():
    """For one module only, since it holds this thread's event loop."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def find_browser():
    def find(*names):
        path = next(filter(None, map(shutil.which, names)), None)
        if path is None:
            required = os.environ.get("PCA_LAB_REQUIRE_BROWSER") == "1"
            (pytest.fail if required else pytest.skip)(f"{names[0]} is not on PATH.")
        return path

    return find


@pytest.fixture(scope="module")
def browser(request, find_browser):
    path = find_browser(*BROWSERS)  # without one, Playwright need not start
    chromium = request.getfixturevalue("playwright").chromium
    return chromium.launch(executable_path=path, args=BROWSER_FLAGS)
