"""`pca-lab explore`: open the interactive explorer, and serve the HTTP API."""

import argparse
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from lab.core.errors import InputError
from lab.report.terminal import DONE, Parser, exit_status, say

EXTRA = ("fastapi", "uvicorn", "plotly")
READING = {
    "columns": "A,B",
    "exclude": "A,B",
    "sheet": "NAME",
    "encoding": "NAME",
    "decimal": "MARK",
}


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
    reading = parser.add_argument_group("reading TABLE", "These work as in pca-lab analyze.")
    for name, metavar in READING.items():
        reading.add_argument(f"--{name}", metavar=metavar)
    reading.add_argument("--header", action=argparse.BooleanOptionalAction)
    arguments = parser.parse_args(argv)
    return exit_status(lambda: _explore(arguments))


def _explore(arguments: argparse.Namespace) -> int:
    path, port = arguments.table, arguments.port
    if port is not None and port not in range(65536):
        raise InputError(f"--port must be from 0 to 65535, not {port}.")
    if missing := [name for name in EXTRA if find_spec(name) is None]:
        raise InputError(
            f"The explorer needs the extra 'explore' ({', '.join(missing)} not found). "
            'In your copy of pca-lab, run: pip install ".[explore]"'
        )

    import webbrowser
    from threading import Thread

    from lab.core.options import validate
    from lab.data.reader import read_table
    from lab.web.app import create_app
    from lab.web.bodies import Reading
    from lab.web.server import HOST, listen, serve
    from lab.web.tables import for_page

    table = None
    if path is not None:
        given = {name: getattr(arguments, name) for name in (*READING, "header")}
        options = validate(Reading, given, "option").model_dump(exclude={"name"})
        table = for_page(read_table(path, **options), Path(path).name)
    app = create_app(table)
    with listen(port) as listener:
        address = f"http://{HOST}:{listener.getsockname()[1]}/"
        say(f"The explorer is at {address} (press Ctrl+C to stop it).")
        sys.stdout.flush()
        if not arguments.no_browser:
            # Some browsers do not return until they are closed.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        serve(app, listener)
    return DONE


if __name__ == "__main__":
    raise SystemExit(main())
