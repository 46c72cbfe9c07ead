"""`pca-lab COMMAND`, which is also `python -m lab COMMAND`."""

import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from lab.core.version import VERSION
from lab.report import terminal

COMMANDS = {
    "run": "compare solvers, as an experiment file describes",
    "analyze": "the whole PCA of a CSV, TSV or xlsx table",
    "assign": "make each student a personal assignment, and the key",
    "check": "mark a submission or a class, and name the mistakes",
    "notebooks": "write the lessons, and a tour of the lab, as notebooks",
    "explore": "open the interactive explorer and serve the HTTP API",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if words and words[0] in COMMANDS:
        return int(import_module(f"lab.{words[0]}").main(words[1:]))

    parser = terminal.Parser(prog="pca-lab", description="PCA as an optimisation problem.")
    parser.add_argument("--version", action="version", version=f"pca-lab {VERSION}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    commands.add_parser("list", help="the solvers, objectives, data sets, views and lessons")
    starter = commands.add_parser("new", help="start an experiment and a solver of your own")
    starter.add_argument("name", metavar="NAME", help="writes NAME.yaml and NAME_solver.py")
    arguments = parser.parse_args(words)
    if arguments.command is None:
        parser.print_help()
        return terminal.DONE
    return terminal.exit_status(
        show_list if arguments.command == "list" else lambda: new(arguments.name)
    )


def show_list() -> int:
    from lab.experiment.catalogue import all_names

    for heading, entries in all_names().items():
        terminal.say(heading)
        width = max(map(len, entries), default=0)
        for name, summary in entries.items():
            terminal.say(f"  {name:{width}}  {summary}")
        terminal.say()
    return terminal.DONE


def new(name: str) -> int:
    from lab.experiment.bundled import write_starter

    experiment, solver = write_starter(Path(name))
    terminal.say(f"Wrote {experiment} and {solver}. Edit them, then: pca-lab run {experiment}")
    return terminal.DONE


if __name__ == "__main__":
    raise SystemExit(main())
