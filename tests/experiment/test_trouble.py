"""Solvers that hang or kill their worker, and jobs that would not fit in memory."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lab
from lab.experiment import limits, running

MANY_SOLVERS = [{"name": "svd", "label": number} for number in range(64)]
DEADLY = """
import os
def f(S, w, *, shift: float = 0.0):
    if shift > 0.9:
        {}
    while True:
        w = S @ w + shift * w
        yield (w := w / (w @ w) ** 0.5)
"""
SWEEP = """
data: six_points
solvers: ["mine.py:f"]
sweep: {shift: {from: 0, to: 0.91, count: 48}}
"""


def assert_partial(ran, cause):
    assert (ran.status, "Traceback" in ran.err) == (130, False)
    assert "Partial results" in ran.out
    assert cause in ran.out
    summary = pd.read_csv("results/e/summary.csv")
    assert 8 <= len(summary) < 48
    assert set(summary.verdict) == {"agrees"}


def test_a_killed_worker_keeps_the_finished_runs(run_file):
    Path("mine.py").write_text(DEADLY.format("os._exit(9)"))
    assert_partial(run_file(SWEEP, "--jobs=2"), "A worker process was killed")


@pytest.mark.slow
def test_a_lost_dask_task_keeps_the_finished_runs(run_file):
    import dask
    from distributed import LocalCluster

    Path("mine.py").write_text(DEADLY.format("__import__('time').sleep(3); os._exit(9)"))
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
    ):
        ran = run_file(SWEEP, "--scheduler", cluster.scheduler_address)
    assert_partial(ran, "The cluster lost")


def test_ctrl_c_names_the_solver_that_was_running(run_file):
    Path("mine.py").write_text(DEADLY.format("raise KeyboardInterrupt"))
    assert_partial(run_file(SWEEP), "while mine.py:f was running")
    alone = run_file("data: iris\nsolvers: [svd, {name: 'mine.py:f', shift: 1}]")
    assert alone.status == 130
    assert "while mine.py:f was running" in alone.err


def test_a_users_solver_is_announced_before_it_runs(six_points):
    said = []

    def mine(S, w):
        assert said[-1] == "mine"
        yield np.linalg.eigh(S)[1][:, -1]

    content = {"data": {"points": six_points}, "solvers": ["svd", mine]}
    assert "All 2" in lab.run_experiment(content, announce=said.append).verdict
    assert said == ["", "mine", ""]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("data: {name: spectrum, n: 3, d: 20000}\nrepeats: 13000", "of 20,000 variables"),
        ("data: {name: spectrum, n: 3}\nsweep: {data.d: [2, 20000]}\nrepeats: 9000", "of 20,000"),
        ("data: spectrum\nsweep: {data.d: [2, 20000]}", "100,000,000 cells"),
        (f"data: iris\nrepeats: 5000\nsolvers: {MANY_SOLVERS}", "each pair of 64 solvers"),
    ],
)
def test_a_job_that_would_not_fit_is_refused_before_any_work(run_file, monkeypatch, text, cause):
    monkeypatch.setattr(running, "perform", None)
    ran = run_file(text)
    assert ran.status == 2
    assert cause in ran.err


def test_the_advised_number_of_runs_is_accepted():
    def check(runs):
        limits.check_job([limits.Size(runs, 1, 1, n=3, d=20_000, max_steps=1)], "repeats")

    with pytest.raises(lab.InputError) as refusal:
        check(13_000)
    check(int(str(refusal.value).split()[-3].replace(",", "")))


def test_the_runs_of_all_cases_count_towards_how_much_is_recorded():
    def steps(cases):
        solver = {"name": "power", "tol": 0, "max_steps": 40}
        content = {"data": {"name": "spectrum", "ratio": 0.99}, "solvers": [solver], "repeats": 32}
        outcome = lab.run_experiment(content | {"cases": dict.fromkeys(cases)})
        return list(outcome.trajectories.query("run == 1").step)

    assert steps("ab") == list(range(41))
    assert steps("abc") == [*range(17), 18, 20, 23, 25, 29, 32, 36, 40]


@pytest.mark.parametrize("runs", [1, 64, 1000, 20_000, 200_000])
@pytest.mark.parametrize("d", [2, 16])
def test_the_longest_trajectories_fit_their_share_of_memory(runs, d):
    size = limits.Size(runs, 1, 1, n=10, d=d, max_steps=10_000_000)
    steps = limits.recorded_steps([size], log_only=False)
    assert steps[0] == 0
    assert len(steps) * runs * size.step_bytes <= limits.TRAJECTORY_BYTES
