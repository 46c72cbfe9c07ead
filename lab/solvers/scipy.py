from collections.abc import Callable, Generator
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.objectives.common.bound import Objective
from lab.solvers.common.callbacks import reported_by
from lab.solvers.common.hessians import across_only
from lab.solvers.common.scipy_methods import MANY, METHODS, Method
from lab.solvers.registry import iterative

PATIENCE = 30  # idle iterations for each variable


@iterative()
def scipy(
    objective: Objective, w: Array, *, method: Method = "L-BFGS-B"
) -> Generator[Array, None, str]:
    """Any method of `scipy.optimize.minimize`, one iterate at a time.

    SciPy's first steps and tolerances assume numbers near 1. So it works on x = w/‖w₀‖, with f
    divided by its natural size, and with tolerances far tighter than its defaults.
    """
    from scipy.optimize import minimize

    w = objective.rescaled(w)
    length = np.linalg.norm(w)
    size = length**2 / objective.natural_step(w)
    order, options = METHODS[method]
    ignores_length = objective.ignores_length(w)

    def f(x: Array) -> Any:
        return objective.varying_part(length * x) / size

    def gradient(x: Array) -> Any:
        return objective.gradient(length * x) * (length / size)

    def hessian(x: Array) -> Any:
        H = objective.hessian(length * x) * (length**2 / size)
        return across_only(H, x) if ignores_length else H

    def run(report: Callable[[Array], None]) -> Any:
        last, idle = w / length, 0

        def callback(x: Array, *_: object) -> None:
            nonlocal last, idle
            idle = idle + 1 if np.array_equal(x, last) else 0
            # A trial that was turned down is not a step, until it seems that all will be.
            if idle == 0 or idle > PATIENCE * len(x):
                last = x.copy()
                report(length * x)

        result = minimize(
            f,
            last,
            method=method,
            jac=gradient if order >= 1 else None,
            hess=hessian if order == 2 else None,
            tol=1e-12 if order == 0 else 1e-40,
            callback=callback,
            options=options if method == "TNC" else {"maxiter": MANY, **options},
        )
        callback(result.x)
        return result

    result = yield from reported_by(run)
    return f"SciPy's {method} stopped, and said: {str(result.message).strip('. ')}."
