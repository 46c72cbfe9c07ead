"""Run an experiment: compare solvers, and write tables, figures and a report."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from lab.core.errors import InputError
from lab.report import terminal


def main(argv: Sequence[str] | None = None) -> int:
    parser = terminal.Parser(prog="pca-lab run", description=__doc__)
    add = parser.add_argument
    add("experiment", metavar="EXPERIMENT", help="a YAML file, or a name from `pca-lab list`")
    add("--out", metavar="DIR", type=Path, help="where to write (default: results/NAME)")
    add(
        "--set",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="change one key, such as k=2, data.multiply=10, step_size=0.5 or textbook.h=1e-3",
    )
    add("--no-plots", action="store_true", help="write the tables and the report only")
    add("--format", choices=("png", "svg", "pdf"), default="png", help="of the figures")
    add("--jobs", metavar="N", type=int, default=1, help="processes to use; -1 for every core")
    add("--scheduler", metavar="ADDRESS", help="send the work to this Dask scheduler")
    arguments = parser.parse_args(argv)
    return terminal.exit_status(lambda: _run(arguments))


def _run(arguments: argparse.Namespace) -> int:
    from lab.experiment.api import run_experiment
    from lab.experiment.bundled import job_source
    from lab.experiment.document import parse_value
    from lab.report.folder import Destination

    changes = {}
    for change in arguments.set:
        key, equals, value = change.partition("=")
        if not equals:
            raise InputError(f"--set {change}: Write it as KEY=VALUE, such as data.multiply=10.")
        changes[key.strip()] = parse_value(value, f"--set {key}")
    default = Path("results", Path(arguments.experiment).stem)
    source = job_source(arguments.experiment)
    out = arguments.out or Destination(default, "run", source=source, is_default=True)
    with terminal.progress_bar("Runs") as progress:
        outcome = run_experiment(
            arguments.experiment,
            out,
            changes=changes,
            figures=None if arguments.no_plots else arguments.format,
            jobs=arguments.jobs,
            scheduler=arguments.scheduler,
            progress=progress,
            announce=progress.announce,
        )

    terminal.say(f"{outcome.experiment.title}\n{outcome.basis}\n".lstrip())
    terminal.print_table(outcome.overview)
    terminal.say()
    for line in [*outcome.notes, *outcome.troubles]:
        terminal.say(f"- {line}")
    for finding in outcome.findings:
        if not finding.holds:
            terminal.say(f"FAILED: {finding.claim}. Seen: {finding.seen}")
    if changes and not outcome.ok:
        terminal.say("The expectations were written for the file as it is, before --set.")
    terminal.say(outcome.verdict)
    terminal.say(f"The files are in {outcome.folder}. Open report.html there.")
    if outcome.partial:
        return terminal.INTERRUPTED
    return terminal.DONE if outcome.ok else terminal.NOT_AS_EXPECTED


if __name__ == "__main__":
    raise SystemExit(main())
