"""`pca-lab explore`: serve the interactive explorer and the HTTP API, or export the explorer."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from lab.core.errors import InputError
from lab.report.reading_flags import READING_OPTIONS, add_reading_options
from lab.report.terminal import DONE, Parser, exit_status, say

if TYPE_CHECKING:
    from lab.web.entrants import Own
    from lab.web.geometry import Answer

EXTRA = ("fastapi", "uvicorn", "plotly")


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(
        prog="pca-lab explore",
        description="Open the interactive explorer, and serve the HTTP API, on this computer only.",
    )
    parser.add_argument("table", nargs="?", metavar="TABLE", help="a CSV file or workbook to open")
    parser.add_argument(
        "--port", type=int, metavar="N", help="default: 8765, or a free port if that is taken"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument(
        "--solver",
        action="append",
        default=[],
        metavar="FILE.py:NAME",
        help="add a solver of your own to the race; may be repeated",
    )
    parser.add_argument(
        "--export",
        type=Path,
        metavar="DIR",
        help="serve nothing, and write the explorer as a static site for any file host",
    )
    add_reading_options(parser)
    arguments = parser.parse_args(argv)
    return exit_status(lambda: _explore(arguments))


def _explore(arguments: argparse.Namespace) -> int:
    port = arguments.port
    if port is not None and port not in range(65536):
        raise InputError(f"--port must be from 0 to 65535, not {port}.")
    if missing := [name for name in EXTRA if find_spec(name) is None]:
        raise InputError(
            f"The explorer needs the extra 'explore' ({', '.join(missing)} not found). "
            'In your copy of pca-lab, run: pip install ".[explore]"'
        )

    from lab.web.entrants import read_solvers

    table, own = _table(arguments), read_solvers(arguments.solver)
    if arguments.export is None:
        _serve(table, own, port, arguments.no_browser)
    else:
        _export(table, own, arguments.export)
    return DONE


def _table(arguments: argparse.Namespace) -> "Answer | None":
    from lab.data.reader import read_table
    from lab.web.tables import for_page

    if arguments.table is None:
        return None
    options = {name: getattr(arguments, name) for name in READING_OPTIONS}
    table = read_table(arguments.table, keep_gaps=True, spelling="flags", **options)
    if arguments.export and (arguments.columns or arguments.exclude):
        table = replace(table, labels={})  # whoever leaves columns out must not publish them
    return for_page(table, Path(arguments.table).name)


def _serve(table: "Answer | None", own: "Own", port: int | None, no_browser: bool) -> None:
    import webbrowser
    from threading import Thread

    from lab.web.app import create_app
    from lab.web.server import HOST, listen, serve

    app = create_app(table, own)
    with listen(port) as listener:
        address = f"http://{HOST}:{listener.getsockname()[1]}/"
        say(f"The explorer is at {address} (press Ctrl+C to stop it).")
        sys.stdout.flush()
        if not no_browser:
            # Some browsers do not return until they are closed.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        serve(app, listener)


def _export(table: "Answer | None", own: "Own", folder: Path) -> None:
    from lab.web.export.site import export_site

    export_site(folder, table, own, say)


if __name__ == "__main__":
    raise SystemExit(main())
