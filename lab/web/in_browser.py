"""What the exported site's worker calls, in place of the server's routes."""

import sys
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl

from pydantic_core import from_json

from lab.core.errors import InputError
from lab.core.user_code import UserCode
from lab.web import jobs
from lab.web.bodies import encode
from lab.web.entrants import describe_entrants, written_solvers

# The solvers that were given to the export, as a list of [function, file name, code].
BUILT_IN = Path(__file__).with_name("built_in.json")


def respond(path: str, body: bytes, code: str) -> str:
    """The server's answer to this request. The solvers in `code`, if there is any, join in."""
    route, _, query = path.partition("?")
    try:
        written = written_solvers(code) if code else []
        if route == "solvers":
            solvers = [solver for solver in describe_entrants(written) if solver["own"]]
            return encode({"solvers": solvers}).decode()
        return jobs.answer(route, body, dict(parse_qsl(query)), built_in() + written).decode()
    except InputError as error:
        return encode(jobs.refusal(error)).decode()
    finally:
        sys.stdout.flush()  # the page shows what was printed, even without a newline


@cache
def built_in() -> list[UserCode]:
    entries = from_json(BUILT_IN.read_bytes()) if BUILT_IN.exists() else []
    return [UserCode(name, Path(file), code.encode()) for name, file, code in entries]
