"""Each request's work, from bytes to bytes, so that a process or a browser can do all of it."""

from collections.abc import Mapping

from lab.core.errors import InputError
from lab.core.options import validate
from lab.data.reader import Question
from lab.web.bodies import Cloud, Direction, Race, Reading, Setup, encode, parse
from lab.web.entrants import Own, describe_entrants
from lab.web.geometry import Answer, describe_direction, describe_points, describe_space
from lab.web.race import describe_race
from lab.web.surface import describe_objectives
from lab.web.tables import presets, read_upload
from lab.web.take_home import write_experiment

ROUTES = ("points", "direction", "space", "race", "experiment", "table")
QUICK = ("points", "direction", "space")


def opening(table: Answer | None, own: Own, *, exported: bool) -> bytes:
    """What the page offers. It needs this before it can draw anything."""
    return encode(
        {
            "presets": presets(),
            "table": table,
            "solvers": describe_entrants(own),
            "objectives": describe_objectives(),
            "exported": exported,
        }
    )


def answer(route: str, body: bytes, query: Mapping[str, str], own: Own) -> bytes:
    """The answer to one of the page's requests."""
    match route:
        case "points":
            return encode(describe_points(parse(Cloud, body)))
        case "direction":
            return encode(describe_direction(parse(Direction, body)))
        case "space":
            return encode(describe_space(parse(Cloud, body)))
        case "race":
            return encode(describe_race(parse(Race, body), own))
        case "experiment":
            return encode(write_experiment(parse(Setup, body), own))
        case "table":
            return encode(read_upload(body, validate(Reading, query, "option")))
    raise InputError(f"The explorer has no request {route!r}.")


def refusal(error: InputError) -> Answer:
    """The cause, and the part of the request at fault, such as X[2][0].

    The reader's question comes with its choices, which the page shows as buttons.
    """
    if isinstance(error, Question):
        return {"detail": error.text, "choices": [choice._asdict() for choice in error.choices]}
    path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in error.at)
    return {"detail": str(error), "field": path.removeprefix(".") or None}
