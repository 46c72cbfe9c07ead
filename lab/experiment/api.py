"""`lab.run_experiment` and `lab.compare`."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lab.core.errors import unknown
from lab.experiment.bundled import find_experiment, job_source
from lab.experiment.changes import Changes
from lab.experiment.document import Document, read_document
from lab.experiment.overrides import override
from lab.experiment.plan import make_plans
from lab.report.folder import Destination
from lab.solvers.registry import list_solvers

if TYPE_CHECKING:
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
    progress: Callable[[int, int], None] | None = None,
) -> "Outcome":
    """Run an experiment file, a bundled experiment, or a mapping with the same keys.

    Nothing is written unless `out` names a folder. `changes` does what `--set` does, `figures` is
    a file format or None for tables alone, and `progress(done, total)` is told of finished runs.
    """
    if figures is not None and figures not in FORMATS:
        raise unknown("figure format", figures, FORMATS)
    if isinstance(experiment, Mapping):
        document = Document(dict(experiment))
    else:
        document = read_document(find_experiment(experiment))
    folder = document.path.parent if document.path else Path()
    with document.locating():
        asked = Changes(changes or {}, folder, document.other_origins)
        plans = make_plans(document.content, folder, asked)
    if out is not None:
        if not isinstance(out, Destination):
            out = Destination(Path(out), "run", source=job_source(experiment))
        out.check()

    # Loaded only now, so that a mistake in the file is reported without the wait.
    from lab.experiment.outcome import Outcome
    from lab.experiment.runner import run_plans
    from lab.experiment.saving import save
    from lab.views.exhibit import load_matplotlib

    errand = load_matplotlib if out is not None and figures else None
    with document.locating(everything=False):
        outcome = Outcome(plans, *run_plans(plans, jobs, scheduler, progress, errand))
        outcome.changes = dict(changes or {})
        if document.path:
            outcome.name = document.path.stem
        outcome.findings  # noqa: B018 (a check on a missing column is reported with its line)
        if out is not None:
            outcome.folder = save(outcome, out, figures)
    return outcome


def compare(X: Any, solvers: Sequence[Any] | None = None, k: int = 1, **keys: Any) -> "Outcome":
    """Run several solvers on X, by default all of them, and judge each against the SVD.

    A solver is given as in an experiment file, or as a generator function. Other keys of an
    experiment, such as `scale` and `seed`, may follow, and so may options such as `tol`.
    """
    chosen = list_solvers() if solvers is None else solvers
    content = {
        "data": {"points": X},
        "solvers": list(chosen) if isinstance(chosen, tuple) else chosen,
        "k": k,
    }
    for key, value in keys.items():
        override(content, key, value, Path())
    return run_experiment(content)
