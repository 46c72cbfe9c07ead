"""Whether a user's objective is to blame, because it is not least at the component."""

import numpy as np

from lab.core.arrays import Array
from lab.engine.rates.bowls import Landscape
from lab.engine.run import Run


@np.errstate(all="ignore")
def flaw_in_objective(run: Run, component: int, last_iterate: Array) -> str:
    """Why the component is not this run's minimum. Empty if it is, as far as can be told."""
    choice = run.settings.objective
    if choice is None or choice.is_built_in:
        return ""
    landscape = Landscape.of(run, component)
    if landscape.flaw:
        return landscape.flaw
    if landscape.flaw is None or component > 0:
        return ""
    # A dip at PC1 need not be the deepest one.
    objective = landscape.objective
    there, here = objective(landscape.point), objective(landscape.space.restrict(last_iterate))
    is_lower = here < there - 1e-9 * abs(there)
    return f"it is {there:.6g} there, but {here:.6g} where the run ended" if is_lower else ""
