"""Many runs at once, and one large run."""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from pymanopt import optimizers
from scipy.sparse.linalg import eigsh, lobpcg

import lab
from benchmarks.harness import Result, process, seconds, side_by_side
from benchmarks.pymanopt_sweep import RATIOS, REPEATS, STEPS, variance_problem
from lab.core.directions import angle_between
from lab.core.problem import Problem
from lab.data.sets import load_data_set

ANGLE = 1e-8


def measure() -> Iterator[Result]:
    yield many_runs(side=64, repeats=1)
    yield many_runs(side=16, repeats=16)
    yield small_sweep()
    yield from one_large_run()


def many_runs(side: int, repeats: int) -> Result:
    """Both sides stop at a residual of 1e-9, which is an angle of at most 1e-8."""
    ratios, steps = np.linspace(0.5, 0.9, side), np.geomspace(0.03, 1, side)
    experiment = {
        "data": "spectrum",
        "solvers": ["gradient_ascent"],
        "sweep": {"data.ratio": ratios, "step_size": steps},
        "repeats": repeats,
    }
    rng = np.random.default_rng(0)
    matrices = [np.cov(load_data_set("spectrum", rng, ratio=ratio).values.T) for ratio in ratios]
    runs = [
        (S, step, rng.standard_normal(2))
        for S in matrices
        for step in steps
        for _ in range(repeats)
    ]

    def bare_loop() -> None:
        for S, step, w in runs:
            w = w / np.linalg.norm(w)
            while True:
                Sw = S @ w
                variance = w @ Sw
                if np.linalg.norm(Sw - variance * w) <= 1e-9 * variance:
                    break
                w = w + 2 * step * Sw
                w = w / np.linalg.norm(w)

    assert lab.run_experiment(experiment).summary.angle_error_rad.max() <= ANGLE
    (ours,) = side_by_side(lambda: lab.run_experiment(experiment).summary)
    work = f"4,096 two-variable runs: {side} gaps × {side} steps × {repeats}"
    return Result(work, ours, "a bare NumPy loop", seconds(bare_loop), 25, 50)


def small_sweep() -> Result:
    experiment = {
        "data": "spectrum",
        "solvers": ["gradient_ascent", "tangent_ascent"],
        "sweep": {"data.ratio": RATIOS, "step_size": STEPS, "max_steps": [2000]},
        "repeats": REPEATS,
    }
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "sweep.yaml")
        file.write_text(json.dumps(experiment))
        (ours,) = side_by_side(process("-m", "lab.run", file, "--out", Path(scratch, "lab")))
        theirs = seconds(process(Path(__file__).with_name("pymanopt_sweep.py"), scratch))
    return Result("360-run sweep with figures, whole process", ours, "pymanopt", theirs, must=10)


def one_large_run() -> Iterator[Result]:
    """Every side gets S ready-made and the same start, and must end within 1e-8 rad."""
    problem = Problem(load_data_set("spectrum", d=1000, ratio=0.99).values)
    S, start = problem.covariance, np.random.default_rng(1).standard_normal(1000)
    start /= np.linalg.norm(start)
    true, tol = np.linalg.eigh(S).eigenvectors[:, -1], ANGLE * 0.01

    def on_sphere(kind, **options):
        optimizer = kind(min_gradient_norm=2 * tol, max_iterations=5000, verbosity=0, **options)
        return optimizer.run(variance_problem(S), initial_point=start).point

    def solved_by(name):
        return lab.solve(problem, name, start=start, tol=tol).components[0]

    ours = {name: partial(solved_by, name) for name in ("lanczos", "lobpcg", "momentum")}
    manifold = {
        f"pymanopt's {kind.__name__}": partial(on_sphere, kind, min_step_size=0)
        for kind in (optimizers.TrustRegions, optimizers.ConjugateGradient)
    }
    scipy = {
        "SciPy's eigsh": lambda: eigsh(S, 1, which="LA", v0=start, tol=tol)[1][:, 0],
        "SciPy's lobpcg": lambda: lobpcg(S, start[:, None].copy(), tol=tol, maxiter=999)[1][:, 0],
    }
    jobs = {
        name: job
        for name, job in (ours | manifold | scipy).items()
        if angle_between(job(), true) <= ANGLE
    }
    times = dict(zip(jobs, side_by_side(*jobs.values(), rounds=9), strict=True))
    best, rival = (min(side.keys() & times.keys(), key=times.get) for side in (ours, manifold))
    work = f"`{best}` to 1e-8 rad, d = 1,000, r = 0.99"
    yield Result(work, times[best], rival, times[rival], 2, 5)
    for name in filter(times.__contains__, scipy):
        target = (0.5, 1) if "eigsh" in name else ()
        yield Result(work, times[best], name, times[name], *target)
