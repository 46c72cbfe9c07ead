"""A user's own solvers and objectives pass through planning, workers and run.json."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

import lab

MINE = """
import autograd.numpy as np
from sklearn.decomposition import PCA

def on_the_matrix(S, w):
    while True:
        yield (w := S @ w / np.linalg.norm(S @ w))

def on_the_rows(X, w):
    while True:
        w = X.T @ (X @ w)
        yield (w := w / np.linalg.norm(w))

def on_an_objective(objective, w):
    while True:
        yield (w := w - objective.natural_step(w) * objective.gradient(w))

def at_once(X, k):
    return np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[2][:k]

model = PCA(svd_solver="full")

def my_loss(S, w):
    return -np.log(w @ S @ w / (w @ w))
"""
FORMS = ["on_the_matrix", "on_the_rows", "on_an_objective", "at_once", "model"]


@pytest.mark.slow
def test_every_form_in_a_file_gives_the_same_tables_on_workers(run_file):
    Path("mine.py").write_text(MINE)
    solvers = [f"mine.py:{name}" for name in FORMS]
    solvers.append({"name": "gradient_descent", "objective": "mine.py:my_loss"})
    experiment = json.dumps({"data": "noisy_line", "solvers": solvers, "repeats": 10})
    tables = []
    for jobs in (1, 2):
        assert "All 60 runs agree" in run_file(experiment, f"--jobs={jobs}").out
        tables.append(
            [Path(f"results/e/{n}.csv").read_bytes() for n in ("summary", "trajectories")]
        )
    assert tables[0] == tables[1]

    record = json.loads(Path("results/e/run.json").read_bytes())["experiment"]
    again = lab.run_experiment(record).summary
    np.testing.assert_allclose(again.variance, pd.read_csv("results/e/summary.csv").variance)
    assert again.objective.iloc[-1] == "my_loss"


def test_objects_from_python_reach_workers_and_are_named_in_the_record(tmp_path, six_points):
    def my_loss(S, w):
        return -(w @ S @ w) / (w @ w)

    def leading(S):
        return np.linalg.eigh(S)[1][:, -1]

    model = PCA(svd_solver="full")
    solvers = [model, leading, {"name": "gradient_descent", "objective": my_loss}]
    content = {"data": {"points": six_points}, "solvers": solvers}
    outcome = lab.run_experiment(content, tmp_path, figures=None, jobs=2)
    assert list(outcome.summary.solver) == ["PCA", "leading", "gradient_descent"]
    assert set(outcome.summary.verdict) == {"agrees"}
    first, second, third = json.loads((tmp_path / "run.json").read_bytes())["experiment"]["solvers"]
    assert (first["name"], second["name"]) == ("PCA(svd_solver='full')", "leading")
    assert third["objective"] == "my_loss"


def test_a_swept_objective_takes_only_its_own_options(tmp_path, monkeypatch):
    (tmp_path / "loss.py").write_text("def f(S, w):\n    return -(w @ S @ w) / (w @ w)\n")
    objectives = ["inverse_variance", "penalty", "loss.py:f"]
    sweep = {"objective": objectives, "mu": [10, 20]}
    content = {"data": "six_points", "solvers": ["svd", "gradient_descent"], "sweep": sweep}
    (tmp_path / "e.yaml").write_text(json.dumps(content))
    summary = lab.run_experiment(tmp_path / "e.yaml").summary.query("solver != 'svd'")
    assert set(summary.verdict) == {"agrees"}
    lengths = summary.groupby("objective").length.nunique()
    assert dict(lengths) == {"inverse_variance": 1, "penalty": 2, "loss.py:f": 1}


def test_an_option_goes_only_to_the_solvers_whose_objective_or_gradient_has_it(six_points):
    penalised = {"name": "gradient_descent", "label": "penalised", "objective": "penalty"}
    solvers = ["gradient_descent", penalised, "numerical_gd"]
    changed, plain = (
        lab.compare(six_points, solvers, max_steps=5, **options).summary
        for options in ({"mu": 50, "h": 0.1}, {})
    )
    assert list(changed.angle_error_rad == plain.angle_error_rad) == [True, False, False]
    assert "agrees" in lab.compare(six_points, ["bfgs"], mu=50, objective="penalty").verdict


@pytest.mark.parametrize(
    ("lines", "line", "advice"),
    [
        ("solvers:\n  - name: adam\n    objective: penalti", 4, "Did you mean 'penalty'"),
        ("solvers:\n  - name: adam\n    mu: 3", 4, "penalty"),
        ("solvers:\n  - name: adam\n    objective: absent.py:f", 4, "no file"),
        ("solvers: [adam]\nsweep:\n  objective: [penalty, 'loss.py:text']", 4, "number"),
        ("solvers: [adam]\nsweep:\n  objective: [penalty, penalti]", 4, "Did you mean"),
        ("solvers: [adam]\nsweep:\n  mu: [1, 2]", 4, "penalty"),
        ("solvers: [adam]\nsweep:\n  h: [1, 2]", 4, "forward or central"),
    ],
)
def test_a_mistake_in_an_objective_is_pointed_at(run_file, lines, line, advice):
    Path("loss.py").write_text("def text(S, w):\n    return 'low'\n")
    ran = run_file(f"data: six_points\n{lines}")
    assert ran.err.startswith(f"error: e.yaml, line {line}: ")
    assert advice in ran.err
