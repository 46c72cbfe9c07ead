"""The small sweep on pymanopt: 2 optimizers × 3 gaps × 3 steps × 20 repeats, with figures."""

import sys
from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pymanopt
from pymanopt.optimizers import ConjugateGradient, SteepestDescent

RATIOS, STEPS, REPEATS = [0.5, 0.8, 0.95], [0.03, 0.1, 0.3], 20


class FixedStep:
    """pymanopt has only line searches, and the sweep is over a fixed step."""

    def __init__(self, step_size):
        self.step_size = step_size

    def search(self, objective, manifold, x, d, f0, df0):
        return self.step_size * manifold.norm(x, d), manifold.retraction(x, self.step_size * d)


def variance_problem(S):
    sphere = pymanopt.manifolds.Sphere(len(S))
    numpy = pymanopt.function.numpy(sphere)
    return pymanopt.Problem(
        sphere,
        numpy(lambda w: -w @ (S @ w)),
        euclidean_gradient=numpy(lambda w: -2 * (S @ w)),
        euclidean_hessian=numpy(lambda w, v: -2 * (S @ v)),
    )


def main(out):
    rows, curves = [], {}
    optimizers = (SteepestDescent, ConjugateGradient)
    for kind, ratio, step, repeat in product(optimizers, RATIOS, STEPS, range(REPEATS)):
        rng = np.random.default_rng(repeat)
        axes = np.linalg.qr(rng.standard_normal((2, 2))).Q
        start = rng.standard_normal(2)
        optimizer = kind(
            line_searcher=FixedStep(step),
            max_iterations=2000,
            min_gradient_norm=2e-9,  # the gradient is twice the residual
            min_step_size=0,
            max_cost_evaluations=10**9,
            verbosity=0,
            log_verbosity=1,
        )
        problem = variance_problem(axes @ np.diag([1, ratio]) @ axes.T)
        result = optimizer.run(problem, initial_point=start / np.linalg.norm(start))
        errors = np.abs(np.array(result.log["iterations"]["point"]) @ axes[:, 1])
        rows.append((kind.__name__, ratio, step, repeat, result.iterations, errors[-1]))
        if (ratio, step, repeat) == (RATIOS[1], STEPS[1], 0):
            curves[kind.__name__] = errors

    table = pd.DataFrame(rows, columns=["solver", "ratio", "step", "repeat", "steps", "error"])
    table.to_csv(out / "summary.csv")
    figure, panels = plt.subplots(1, 2, figsize=(11, 4.8), layout="constrained")
    for panel, (name, runs) in zip(panels, table.groupby("solver"), strict=True):
        image = panel.imshow(runs.pivot_table("steps", "step", "ratio", aggfunc="median"))
        panel.set(title=name, xlabel="ratio", ylabel="step")
    figure.colorbar(image)
    figure.savefig(out / "sweep.png", dpi=150)
    figure, panel = plt.subplots(figsize=(9, 5), layout="constrained")
    for name, errors in curves.items():
        panel.semilogy(errors, label=name)
    panel.legend()
    figure.savefig(out / "convergence.png", dpi=150)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
