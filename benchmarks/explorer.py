"""The explorer over loopback: the server's answer to a drag, and the exported site in Chromium."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import httpx
import numpy as np

from benchmarks import exported_site
from benchmarks.harness import Result, seconds, side_by_side

FRAME = 0.016
SERVER = [sys.executable, "-m", "lab.explore", "--no-browser", "--port", "0"]


def measure() -> Iterator[Result]:
    with subprocess.Popen(SERVER, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.findall(r"http://\S+", server.stdout.readline())[0]
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                yield from _drags(client)
        finally:
            server.terminate()
    yield from exported_site.measure()


def _drags(client: httpx.Client) -> Iterator[Result]:
    rng = np.random.default_rng(0)
    points = rng.normal(size=(200, 2)) @ [[2, 1], [0, 1]]
    table = json.dumps({"X": rng.normal(size=(2500, 200)).tolist()})

    def drag() -> None:
        points[0] += 0.01
        cloud = {"points": points.tolist(), "names": ["x", "y"]}
        client.post("explorer/points", json=cloud).raise_for_status()

    (idle,) = side_by_side(drag, rounds=200)
    yield Result(
        "Explorer's server: the answer to a drag, 200 points", idle, "a 16 ms frame", FRAME, must=1
    )

    with ThreadPoolExecutor() as pool:
        slow = pool.submit(client.post, "v1/multivariate/pca", content=table)
        times = [seconds(drag)]
        while not slow.done():
            times.append(seconds(drag))
        slow.result().raise_for_status()
    work = "Explorer's server: the same, during a PCA of 2,500 × 200"
    yield Result(work, median(times), "a 16 ms frame", FRAME, aim=1)
