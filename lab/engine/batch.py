"""Many runs of one solver, carried out together and judged."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lab.core.arrays import Array, Columns, concatenate
from lab.engine.driver import takes_batches
from lab.engine.judge import run_and_judge
from lab.engine.run import Run
from lab.engine.solution import Batch


@dataclass(frozen=True)
class Results:
    """In both tables, `run` is the run's place in the list that was given. Rows are in order."""

    summary: Columns
    trajectories: Columns
    components: list[Array]  # for each row of the summary, its unit vector
    seconds: float


def run_all(
    runs: Sequence[Run], steps: Array | None = None, tick: Callable[[int], None] | None = None
) -> Results:
    """Trajectories hold these steps and the last, or every step. `tick(n)` hears of n more done."""
    groups = defaultdict(list)
    for place, run in enumerate(runs):
        own = run.settings
        fixed = {
            n: v for n, v in own.options.items() if not (own.solver.batched and type(v) is float)
        }
        alone = None if takes_batches(own.solver, run.problem.d) else place
        start = None if run.start is None else tuple(run.start)
        key = (
            run.problem.X.shape,
            run.k,
            run.seed,
            start,
            own.tol,
            own.max_steps,
            repr(fixed),
            alone,
        )
        groups[key].append(place)
    summaries, histories, components, seconds = [], [], [], 0.0
    for places in groups.values():
        members, numbers = [runs[place] for place in places], np.array(places)
        first, options = members[0], dict(members[0].settings.options)
        if first.settings.solver.batched and takes_batches(first.settings.solver, first.problem.d):
            for name in [name for name, value in options.items() if type(value) is float]:
                options[name] = np.array([run.settings.options[name] for run in members])
        problems, repeats = [run.problem for run in members], [run.repeat for run in members]
        details = first.k, first.start, first.seed, steps is None
        judged = run_and_judge(
            Batch(replace(first.settings, options=options), problems, repeats, *details)
        )
        history = judged.history(steps)
        summaries.append(judged.summary | {"run": numbers[judged.summary["run"]]})
        histories.append(history | {"run": numbers[history["run"]]})
        components += list(judged.solution.components.reshape(-1, first.problem.d))
        seconds += judged.seconds
        if tick:
            tick(len(places))
    summary, history = concatenate(summaries), concatenate(histories)
    order, later = (np.argsort(table["run"], kind="stable") for table in (summary, history))
    return Results(
        {name: values[order] for name, values in summary.items()},
        {name: values[later] for name, values in history.items()},
        [components[row] for row in order],
        seconds,
    )
