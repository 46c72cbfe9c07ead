"""The optimisers: two sweeps against optax, and every optimiser on every objective.

`python -m benchmarks.optimisers` prints the time of each pair.
"""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import lab
from benchmarks.harness import Result, duration, process, side_by_side
from lab.core.problem import Problem
from lab.data.sets import load_data_set
from lab.objectives.registry import list_objectives

OPTIMISERS = (
    *("gradient_descent", "line_search", "heavy_ball", "nesterov", "adam"),
    *("conjugate_gradient", "bfgs", "newton", "scipy"),
)
SIZES = (2, 20, 500)


def measure() -> Iterator[Result]:
    for name in ("adam", "heavy_ball"):
        yield from against_optax(name)
    for d in SIZES:
        times = time_every_pair(d)
        (optimiser, objective), slowest = max(times.items(), key=lambda item: item[1])
        work = f"The slowest pair at d = {d}: `{optimiser}` on `{objective}`"
        yield Result(work, slowest, "one second", 1)


def against_optax(name: str) -> Iterator[Result]:
    from benchmarks import optax_sweep  # JAX is slow to load, and the table of pairs needs none

    experiment = {
        "data": "spectrum",
        "solvers": [
            {"name": name, "objective": "negative_variance", "max_steps": optax_sweep.MAX_STEPS}
        ],
        "sweep": {
            "data.ratio": optax_sweep.RATIOS.tolist(),
            "step_size": optax_sweep.STEPS[name].tolist(),
        },
    }
    assert lab.run_experiment(experiment).summary.angle_error_rad.median() <= 1e-8
    work = f"4,096 two-variable runs of `{name}`"
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "sweep.yaml")
        file.write_text(json.dumps(experiment), encoding="utf-8")
        ours, theirs = side_by_side(
            process("-m", "lab.run", file, "--no-plots", "--out", Path(scratch, "lab")),
            process(optax_sweep.__file__, name, Path(scratch, "optax.csv")),
            rounds=3,
        )
    yield Result(f"{work}, whole process", ours, "optax with `jit` and `vmap`", theirs, 1, 2)

    sweep, (arguments, _) = optax_sweep.compiled_sweep(name), optax_sweep.inputs(name)
    ours, theirs = side_by_side(
        lambda: lab.run_experiment(experiment).summary,
        lambda: sweep(*arguments)[0].block_until_ready(),
        rounds=3,
    )
    yield Result(f"{work}, once loaded", ours, "optax, compiled already", theirs)


def time_every_pair(d: int) -> dict[tuple[str, str], float]:
    """Seconds for `solve` with no options, at a gap of 10%."""
    problem = Problem(load_data_set("spectrum", d=d, ratio=0.9).values)

    def solve(optimiser: str, objective: str) -> None:
        fit = lab.solve(problem, optimiser, objective=objective)
        assert fit.verdict == "agrees", (optimiser, objective, fit.reason)

    pairs = [(optimiser, objective) for optimiser in OPTIMISERS for objective in list_objectives()]
    times = side_by_side(*(partial(solve, *pair) for pair in pairs), rounds=1)
    return dict(zip(pairs, times, strict=True))


def main() -> None:
    objectives = list_objectives()
    print("| d | Optimiser |", " | ".join(f"`{name}`" for name in objectives), "|")
    print("|--:|---|" + "--:|" * len(objectives))
    for d in SIZES:
        times = time_every_pair(d)
        for optimiser in OPTIMISERS:
            cells = (duration(times[optimiser, objective]) for objective in objectives)
            print(f"| {d} | `{optimiser}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
