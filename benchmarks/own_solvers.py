"""A student's own solvers in a sweep, and the built-in ones that are hardest to batch."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import lab
from benchmarks.harness import Result, seconds, side_by_side

SIDE = 64
RATIOS, STEPS = np.linspace(0.5, 0.9, SIDE), np.geomspace(0.1, 2, SIDE)
TOL = 1e-9


def shifted_ascent(S, w, *, step_size=1.0):
    """Undecorated, and spelt as the textbook has it."""
    while True:
        gradient = 2 * S @ w - np.dot(w, np.dot(S, w)) * w
        w = w + step_size / 2 * gradient
        w = w / np.linalg.norm(w)
        yield w


def bold_driver(S, w, *, step_size=1.0):
    """It takes the better of two steps, so the runs branch differently."""
    while True:
        Sw = S @ w
        tangent = Sw - (w @ Sw) * w
        careful, bold = w + step_size / 2 * tangent, w + 3 * step_size * tangent
        careful, bold = careful / np.linalg.norm(careful), bold / np.linalg.norm(bold)
        w = bold if bold @ S @ bold > careful @ S @ careful else careful
        yield w


def measure() -> Iterator[Result]:
    yield against_a_loop("A user's undecorated solver", shifted_ascent, 2, SIDE, 25, 50)
    yield against_a_loop("The same", shifted_ascent, 10, SIDE, 10, 25)
    yield against_a_loop("A user's solver that branches", bold_driver, 2, SIDE // 2, 0.5, 1)
    yield against_jax()
    yield from (against_itself(name) for name in ("oja", "autoencoder"))


def sweep(solver, d: int, side: int) -> partial:
    axes = {"data.ratio": RATIOS[:: SIDE // side], "step_size": STEPS[:: SIDE // side]}
    experiment = {"data": {"name": "spectrum", "d": d}, "solvers": [solver], "sweep": axes}
    return partial(lab.run_experiment, experiment)


def problems(d: int, side: int) -> list[tuple[np.ndarray, float, np.ndarray]]:
    """Each run's S, step size and start."""
    start = np.random.default_rng([0, 0, 1]).standard_normal(d)
    clouds = [lab.load("spectrum", d=d, ratio=ratio) for ratio in RATIOS[:: SIDE // side]]
    matrices = [np.cov(cloud.to_numpy().T) for cloud in clouds]
    steps = STEPS[:: SIDE // side].tolist()
    return [(S, step, start / np.linalg.norm(start)) for S in matrices for step in steps]


def against_a_loop(work: str, solver, d: int, side: int, must: float, aim: float) -> Result:
    runs, ours = problems(d, side), sweep(solver, d, side)

    def bare_loop() -> None:
        for S, step, start in runs:
            for _, w in zip(range(20_000), solver(S, start, step_size=step), strict=False):
                Sw = S @ w
                variance = w @ Sw
                if np.linalg.norm(Sw - variance * w) <= TOL * variance:
                    break

    assert set(ours().summary.status) == {"converged"}
    (time,) = side_by_side(lambda: ours().summary, rounds=3, warm_up=False)
    work = f"{work}, {len(runs):,} runs at d = {d}"
    return Result(work, time, "a bare NumPy loop", seconds(bare_loop), must, aim)


def against_jax() -> Result:
    import jax

    jax.config.update("jax_enable_x64", True)
    norm = jax.numpy.linalg.norm

    def run(S, step_size, start):
        def goes_on(w):
            Sw = S @ w
            return norm(Sw - (w @ Sw) * w) > TOL * (w @ Sw)

        def step(w):
            w = w + 2 * step_size * (S @ w)
            return w / norm(w)

        return jax.lax.while_loop(goes_on, step, start)

    arrays = [jax.numpy.array(np.array(part)) for part in zip(*problems(2, SIDE), strict=True)]
    compiled, ours = jax.jit(jax.vmap(run)), sweep("gradient_ascent", 2, SIDE)
    times = side_by_side(lambda: ours().summary, lambda: compiled(*arrays).block_until_ready())
    peer = "JAX's jit(vmap(while_loop)), compiled already"
    return Result("`gradient_ascent`, 4,096 runs at d = 2", times[0], peer, times[1], 1.25, 2)


def against_itself(name: str) -> Result:
    data = {"name": "spectrum", "d": 5}
    together = partial(lab.run_experiment, {"data": data, "solvers": [name], "repeats": 100})
    clouds = [lab.load(seed=seed, **data) for seed in range(100)]

    def one_at_a_time() -> None:
        for seed, cloud in enumerate(clouds):
            assert lab.solve(cloud, name, seed=seed).verdict

    (ours,) = side_by_side(together, rounds=3, warm_up=False)
    work = f"`{name}`, 100 runs at d = 5"
    return Result(work, ours, "itself, one run at a time", seconds(one_at_a_time), 5, 20)
