"""A sweep of 64 gaps × 64 steps in optax, compiled with `jit` and `vmap`, in float64.

python benchmarks/optax_sweep.py adam|heavy_ball FILE
"""

import sys

import jax
import jax.numpy as jnp
import numpy as np
import optax

jax.config.update("jax_enable_x64", True)

RATIOS = np.linspace(0.5, 0.9, 64)
STEPS = {"adam": np.geomspace(0.01, 0.1, 64), "heavy_ball": np.geomspace(0.03, 1, 64)}
OPTIMISERS = {"adam": optax.adam, "heavy_ball": lambda step: optax.sgd(step, momentum=0.9)}
TOL, MAX_STEPS = 1e-9, 2000


def negative_variance(w, S):
    return -(w @ S @ w) / (w @ w)


def compiled_sweep(name):
    """Each run stops as the lab's does: at a residual of 1e-9, or when its steps run out."""

    def one_run(S, step_size, start):
        optimiser = OPTIMISERS[name](step_size)

        def is_unfinished(carried):
            w, _, steps = carried
            unit = w / jnp.linalg.norm(w)
            variance = unit @ S @ unit
            residual = jnp.linalg.norm(S @ unit - variance * unit) / variance
            return (residual > TOL) & (steps < MAX_STEPS)

        def take_step(carried):
            w, state, steps = carried
            updates, state = optimiser.update(jax.grad(negative_variance)(w, S), state)
            return optax.apply_updates(w, updates), state, steps + 1

        w, _, steps = jax.lax.while_loop(
            is_unfinished, take_step, (start, optimiser.init(start), 0)
        )
        return w / jnp.linalg.norm(w), steps

    return jax.jit(jax.vmap(one_run))


def inputs(name):
    """The matrices, steps and starts of all the runs, and the PC1 that they share."""
    rng = np.random.default_rng(0)
    axes = np.linalg.qr(rng.standard_normal((2, 2))).Q
    matrices = np.array([(axes * [1, ratio]) @ axes.T for ratio in RATIOS])
    start = rng.standard_normal(2)
    runs = len(RATIOS) * len(STEPS[name])
    starts = np.tile(start / np.linalg.norm(start), (runs, 1))
    steps = np.tile(STEPS[name], len(RATIOS))
    return (np.repeat(matrices, len(STEPS[name]), axis=0), steps, starts), axes[:, 0]


if __name__ == "__main__":
    name, file = sys.argv[1:]
    arguments, true = inputs(name)
    found, steps = map(np.asarray, compiled_sweep(name)(*arguments))
    errors = np.abs(found @ [true[1], -true[0]])
    np.savetxt(file, np.column_stack([steps, errors]), delimiter=",")
    assert np.median(errors) <= 1e-8
