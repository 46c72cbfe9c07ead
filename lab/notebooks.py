"""Write the lessons, and a tour of the lab, as notebooks for Jupyter or Colab."""

from collections.abc import Sequence
from pathlib import Path

from lab.report import terminal


def main(argv: Sequence[str] | None = None) -> int:
    parser = terminal.Parser(prog="pca-lab notebooks", description=__doc__)
    parser.add_argument("folder", metavar="DIR", type=Path, help="where to write them")
    parser.add_argument(
        "experiments",
        metavar="EXPERIMENT",
        nargs="*",
        help="write only these: lessons' names, or experiment files of your own",
    )
    arguments = parser.parse_args(argv)
    return terminal.exit_status(lambda: write(arguments.folder, arguments.experiments))


def write(folder: Path, experiments: Sequence[str]) -> int:
    from lab.experiment.notebook_files import TOUR, notebook_files
    from lab.report.folder import Destination, writing

    files = notebook_files(experiments)
    written, left = [], []
    with writing(Destination(folder, "notebooks"), adding=True) as draft:
        for name, content in files.items():
            existing = draft.folder / name
            if not existing.exists() or draft.is_untouched(name):
                (draft.path / name).write_bytes(content)
                written.append(name)
            elif not existing.is_file() or existing.read_bytes() != content:
                left.append(name)  # a student's work is in it, so it stays where they left it

    for note in draft.notes:
        terminal.say(note)
    if left:
        terminal.say(
            f"Left alone, as your own work: {', '.join(left)}. "
            "For a fresh copy, rename yours and run this again."
        )
    count = sum(name.endswith(".ipynb") for name in written)
    start = f" Begin with {TOUR}." if TOUR in files else ""
    terminal.say(f"Wrote {count} notebook{'s' * (count != 1)} to {draft.folder}.{start}")
    return terminal.DONE


if __name__ == "__main__":
    raise SystemExit(main())
