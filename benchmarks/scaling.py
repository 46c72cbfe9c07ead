"""Time and peak memory of each interface, on a small input, a large one and ten times that.

Then the largest experiments that the limits allow, under a cap on memory: each must finish or be
refused at once. Run with `python -m benchmarks.scaling [JOB...]`, where the job `capped` is that
second table. Each measurement has a process of its own.
"""

import io
import json
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, redirect_stdout
from pathlib import Path

import numpy as np

import lab
from benchmarks.harness import duration, seconds
from lab.__main__ import main as pca_lab

JOBS = {}


def job(what, small, large):
    """Registers a function that prepares an input of some size, and returns the work to time."""

    def register(prepare):
        JOBS[prepare.__name__] = (what, (small, large, 10 * large), prepare)

    return register


def cloud(n, d, decay=0.5, dtype=float):
    X = np.random.default_rng(0).standard_normal((n, d), dtype=dtype)
    X /= np.arange(1, d + 1, dtype=dtype) ** decay
    X += 100
    return X


def csv_file(n, d, labels=3):
    import pandas as pd

    frame = pd.DataFrame(cloud(n, d).round(5), columns=[f"v{i}" for i in range(d)])
    frame.assign(group=[f"g{i % labels}" for i in range(n)]).to_csv("table.csv", index=False)
    return "table.csv"


def command(*words):
    def run():
        with redirect_stdout(io.StringIO()):
            assert pca_lab(list(words)) in (0, 1)

    return run


def experiment(**keys):
    Path("e.yaml").write_text(json.dumps(keys))
    return command("run", "e.yaml")


def posting(route, body):
    import anyio
    import httpx

    from lab.web.app import create_app

    transport, content = httpx.ASGITransport(create_app()), json.dumps(body)

    async def post():
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
            (await client.post(route, content=content)).raise_for_status()

    return lambda: anyio.run(post)


@job("`solve`, `auto`, k = 5: n × 50, float32", 200, 200_000)
def solve_float32(n):
    X = cloud(n, 50, dtype=np.float32)
    return lambda: lab.solve(X, "auto", k=5)


@job("`solve`, `auto`, k = 5: n × 500, flat spectrum, Fortran order", 600, 10_000)
def solve_flat(n):
    X = cloud(500, n, decay=0).T
    return lambda: lab.solve(X, "auto", k=5)


@job("`solve`, `power`, k = 3, with its verdict: 100 × n", 20, 10_000)
def solve_wide(n):
    X = cloud(100, n, decay=1)
    return lambda: lab.solve(X, "power", k=3).verdict


@job("`solve`, `lanczos`, with its verdict: 2,000 × 400, k = n", 2, 30)
def solve_many(k):
    X = cloud(2000, 400)
    return lambda: lab.solve(X, "lanczos", k=k).verdict


@job("`compare`, every solver: n × 10", 50, 30_000)
def compare(n):
    X = cloud(n, 10)
    return lambda: lab.compare(X).summary


@job("`pca` of a DataFrame, with scores and rules: n × 30", 150, 100_000)
def pca_frame(n):
    import pandas as pd

    frame = pd.DataFrame(cloud(n, 30)).add_prefix("v")
    return lambda: ((result := lab.pca(frame, k=5)).scores, result.parallel_analysis)


@job("`estimator.PCA(5).fit_transform`: n × 100", 150, 50_000)
def estimator(n):
    X, model = cloud(n, 100), lab.estimator.PCA(5)
    return lambda: model.fit_transform(X)


@job("`run`, three solvers on a CSV file: n × 10", 50, 100_000)
def run_csv(n):
    return experiment(data=csv_file(n, 10), solvers=["svd", "power", "lobpcg"], k=2)


@job("`run`, a sweep of n two-variable runs", 100, 10_000)
def run_sweep(n):
    steps = {"from": 0.03, "to": 1, "count": 10, "log": True}
    sweep = {"data.ratio": {"from": 0.5, "to": 0.9, "count": 10}, "step_size": steps}
    return experiment(data="spectrum", solvers=["gradient_ascent"], sweep=sweep, repeats=n // 100)


@job("`analyze`: n × 20, with n/10 different labels", 100, 50_000)
def analyze_labels(n):
    return command("analyze", csv_file(n, 20, labels=n // 10), "--color", "group")


@job("`analyze`: 200 × n", 30, 2000)
def analyze_wide(n):
    return command("analyze", csv_file(200, n))


@job("`assign`: n students", 3, 30)
def assign(n):
    Path("roster.csv").write_text("id\n" + "".join(f"s{i}\n" for i in range(n)))
    return command("assign", "write_a_solver", "roster.csv", "--out", "class")


@job("The HTTP API, first request: n × 20", 50, 5000)
def http_pca(n):
    return posting("/v1/multivariate/pca", {"X": cloud(n, 20).tolist()})


@job("The explorer's drag update: n points", 6, 1000)
def http_drag(n):
    return posting("/explorer/points", {"points": cloud(n, 2).tolist(), "names": ["x", "y"]})


def measure_one(name, size):
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        lab.solve(cloud(9, 2))  # the imports are not the job's
        taken = seconds(JOBS[name][2](size))
    return taken, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000  # Linux counts kB


CAP_BYTES = 10**9
ENDLESS = {"name": "tangent_ascent", "tol": 0, "step_size": 1e-7}  # it creeps, and never arrives
EXTREMES = {
    "13,000 repeats with 20,000 variables": {
        "data": {"name": "spectrum", "n": 3, "d": 20_000},
        "repeats": 13_000,
    },
    "1,400 repeats with 20,000 variables": {
        "data": {"name": "spectrum", "n": 3, "d": 20_000},
        "repeats": 1400,
    },
    "36 cases of 64 solvers, 200 steps each": {
        "data": "six_points",
        "solvers": [ENDLESS | {"label": f"s{n}", "max_steps": 200} for n in range(64)],
        "cases": {f"c{n}": {"seed": n} for n in range(36)},
    },
    "64 runs of 20,000 steps, 16 variables": {
        "data": {"name": "spectrum", "d": 16},
        "solvers": [ENDLESS],
        "repeats": 64,
    },
    "One run of 10 million steps": {
        "data": "six_points",
        "solvers": [ENDLESS | {"max_steps": 10_000_000}],
    },
    "500,000 runs": {
        "data": {"name": "spectrum", "ratio": 0.5},
        "solvers": ["gradient_ascent"],
        "sweep": {"step_size": {"from": 0.1, "to": 1, "count": 500}},
        "repeats": 1000,
    },
    "500,000 runs that fail, each with its reason": {
        "data": "spectrum",
        "solvers": [{"name": "gradient_ascent", "max_steps": 3}],
        "sweep": {"step_size": {"from": 0.01, "to": 1, "count": 500}},
        "repeats": 1000,
    },
    "64 solvers on 1,200 trials": {
        "data": "six_points",
        "solvers": [{"name": "power", "label": f"s{n}"} for n in range(64)],
        "repeats": 1200,
    },
}


def run_capped(keys):
    """How `run` ended, its seconds and its peak megabytes, with its heap held to the cap."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))

    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as errors:
        Path(scratch, "e.yaml").write_text(json.dumps(keys))
        words, began = [sys.executable, "-m", "lab.run", "e.yaml"], time.perf_counter()
        child = subprocess.Popen(
            words, cwd=scratch, stdout=subprocess.DEVNULL, stderr=errors, preexec_fn=cap
        )
        _, status, usage = os.wait4(child.pid, 0)
        errors.seek(0)
        message = errors.read()
    ending = "finished" if status == 0 else "refused" if "the limit is" in message else "FAILED"
    if ending == "FAILED":
        print(message, file=sys.stderr)
    return ending, time.perf_counter() - began, usage.ru_maxrss / 1000


def print_capped():
    print("\n| Experiment, with memory capped at 1 GB | Ending | Time | Peak |\n|---|---|---|---|")
    endings = []
    for what, keys in EXTREMES.items():
        ending, taken, megabytes = run_capped(keys)
        print(f"| {what} | {ending} | {duration(taken)} | {megabytes:,.0f} MB |", flush=True)
        endings.append(ending)
    return "FAILED" not in endings


def main():
    names = sys.argv[1:] or [*JOBS, "capped"]
    if scaled := [name for name in names if name != "capped"]:
        print_scaling(scaled)
    return int("capped" in names and not print_capped())


def print_scaling(names):
    print("| Job | Small | Large | Ten times larger |\n|---|---|---|---|")
    for name in names:
        what, sizes, _ = JOBS[name]
        cells = []
        for size in sizes:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                taken, megabytes = fresh.submit(measure_one, name, size).result()
            cells.append(f"{size:,}: {duration(taken)}, {megabytes:,.0f} MB")
        print(f"| {what} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    raise SystemExit(main())
