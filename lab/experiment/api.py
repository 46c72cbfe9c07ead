"""`lab.run_experiment`, which calls the four stages in turn, `lab.compare` and `lab.load`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lab.core.errors import unknown
from lab.core.options import validate
from lab.core.second_core import meanwhile
from lab.experiment.bundled import find_experiment, job_source
from lab.experiment.document import Document, read_document
from lab.experiment.plan import Plan, make_plans
from lab.experiment.reading import change, in_order, read_cases
from lab.experiment.schema import Conditions, Data
from lab.experiment.source import DataSource
from lab.report.folder import Destination
from lab.report.terminal import Progress
from lab.solvers.registry import list_solvers

if TYPE_CHECKING:
    import pandas as pd

    from lab.experiment.outcome import Outcome

FORMATS = ("png", "svg", "pdf")


def run_experiment(
    experiment: str | Path | Mapping[str, Any],
    out: str | Path | Destination | None = None,
    *,
    changes: Mapping[str, Any] | None = None,
    figures: str | None = "png",
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
    announce: Callable[[str], None] | None = None,
) -> "Outcome":
    """Run an experiment file, a bundled experiment, or a mapping with the same keys.

    Nothing is written unless `out` names a folder. `changes` does what `--set` does, `figures` is
    a file format or None for tables alone, and `progress(done, total)` is told of finished runs.
    `announce(label)` is told whenever a solver of the user's own is about to run.
    """
    if figures is not None and figures not in FORMATS:
        raise unknown("figure format", figures, FORMATS)
    if isinstance(experiment, Mapping):
        document = Document(dict(experiment))
    else:
        document = read_document(find_experiment(experiment))
    with document.locating():
        plans = make_plans(read_cases(document, changes or {}))
    if out is not None:
        if not isinstance(out, Destination):
            out = Destination(Path(out), "run", source=job_source(experiment))
        out.check()

    from lab.experiment.running import run_plans

    with document.locating(everything=False):
        if out is not None and figures and jobs == 1 and not scheduler and _are_light(plans):
            finished, interruption = _while_loading_what_draws(partial(run_plans, plans))
            if progress:
                progress(len(finished), len(finished))
        else:
            finished, interruption = run_plans(plans, jobs, scheduler, progress, announce)

        # Loaded only now, so that a mistake in the file is reported without waiting for pandas.
        from lab.experiment.gathering import gather
        from lab.experiment.outcome import Outcome
        from lab.experiment.saving import save

        outcome = Outcome(plans, gather(plans, finished), interruption)
        del finished  # saving needs the memory
        outcome.changes = dict(changes or {})
        if document.path:
            outcome.name = document.path.stem
        outcome.findings  # noqa: B018 (a check on a missing column is reported with its line)
        if out is not None:
            save(outcome, out, figures)
    return outcome


def _are_light(plans: Sequence[Plan]) -> bool:
    """No progress to show, little to send back, and no user's code that might want a debugger."""
    return all(
        plan.size.trials == 1
        and plan.size.n * plan.size.d <= 200_000
        and not any(contender.runs_users_code for contender in plan.contenders)
        for plan in plans
    )


def _while_loading_what_draws[Result](work: Callable[[], Result]) -> Result:
    """A small job's solvers take about as long as importing pandas and matplotlib does."""
    with meanwhile(work) as wait:
        for module in ("lab.experiment.saving", "lab.report.canvas"):
            import_module(module)
        return wait()


def compare(X: Any, solvers: Sequence[Any] | None = None, k: int = 1, **keys: Any) -> "Outcome":
    """Run several solvers on X, by default all of them, and judge each against the SVD.

    A solver is given as in an experiment file, or as your own function or estimator. Other keys
    of an experiment, such as `scale` and `seed`, may follow, and so may options such as `tol`.
    """
    chosen = list_solvers() if solvers is None else solvers
    content = {
        "data": {"points": X},
        "solvers": list(chosen) if isinstance(chosen, tuple) else chosen,
        "k": k,
    }
    for key, value in in_order(keys):
        change(content, key, value, Path())
    return run_experiment(content)


def load(name: str, *, seed: int = 0, **options: Any) -> "pd.DataFrame":
    """A data set from `pca-lab list` as a DataFrame, with the rows that an experiment would get.

    The options are those that `data` takes in an experiment. The columns are the variables, and
    labels such as iris's species are in the index.
    """
    import pandas as pd

    seed = validate(Conditions, {"seed": seed}).seed
    source = DataSource(validate(Data, {"name": name, **options}), Path(), files={})
    table = source.table(seed, repeat=0)
    frame = pd.DataFrame(table.values, columns=table.names, copy=True)
    if table.labels:
        frame.index = pd.DataFrame(table.labels).set_index(list(table.labels)).index
    return frame
