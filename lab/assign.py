"""Turn an assignment and a roster into a handout for each student, and a key."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from lab.core.errors import listed
from lab.report.terminal import DONE, Parser, exit_status, progress_bar, say


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(prog="pca-lab assign", description=__doc__)
    add = parser.add_argument
    add("assignment", help="a YAML file, or a bundled one, such as write_a_solver")
    add("roster", help="a CSV file or workbook with an id column, or a list of ids")
    add("--out", type=Path, required=True, metavar="DIR", help="gets handouts/ and key/")
    add("--notebook", action="store_true", help="also write each handout as one notebook")
    add(
        "--lab-from",
        metavar="URL",
        help="where notebooks install the lab from, if not from themselves",
    )
    add("--gradescope", action="store_true", help="also write Gradescope's autograder.zip")
    add("--secret", type=Path, metavar="FILE", help="the course secret; made if it does not exist")
    add("--id-column", metavar="NAME", help="the roster's column of ids")
    add("--sheet", metavar="NAME", help="the roster's sheet, in a workbook")
    add("--encoding", metavar="NAME", help="the roster's encoding, if it is misread")
    arguments = parser.parse_args(argv)
    return exit_status(lambda: _assign(arguments))


def _assign(arguments: argparse.Namespace) -> int:
    from lab.classroom.assignment import load_assignment
    from lab.classroom.gradescope.archive import ARCHIVE
    from lab.classroom.setting.folders import Extras, set_assignment
    from lab.classroom.setting.key import HANDOUTS_FOLDER, KEY_FOLDER
    from lab.classroom.setting.notebook import NOTEBOOK
    from lab.classroom.setting.roster import read_roster

    assignment = load_assignment(arguments.assignment)
    students = read_roster(
        arguments.roster, arguments.id_column, sheet=arguments.sheet, encoding=arguments.encoding
    )
    out = arguments.out
    as_notebook = arguments.notebook or bool(arguments.lab_from)
    extras = Extras(as_notebook, arguments.gradescope, arguments.lab_from)
    with progress_bar("Setting") as progress:
        issued = set_assignment(assignment, students, out, arguments.secret, extras, progress)

    ids, kept = issued.ids, len(issued.kept)
    say(assignment.title)
    say(f"On the roster: {len(ids)} ({', '.join(ids[:4])}{', …' * (len(ids) > 4)})")
    say(f"New handouts: {len(ids) - kept}. Already there, and left as they are: {kept}.")
    if issued.unlisted:
        say(f"Not on this roster, but still in the key: {', '.join(issued.unlisted)}")
    for note in issued.notes:
        say(note)
    or_notebook = f", or only the {NOTEBOOK} in it" if issued.extras.notebook else ""
    say(f"Give each student their own folder from {out / HANDOUTS_FOLDER}{or_notebook}")
    say(f"Keep to yourself, and back up, {out / KEY_FOLDER}")
    if issued.extras.gradescope:
        say(f"Upload to Gradescope, as the autograder, {out / ARCHIVE}")
        if without := [
            each.id for each in students if "@" not in "".join((each.id, *each.aliases))
        ]:
            say(f"Gradescope needs email addresses. The roster has none for {listed(without)}.")
    return DONE


if __name__ == "__main__":
    raise SystemExit(main())
