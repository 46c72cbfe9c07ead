"""Each request's work, from bytes to bytes, so that a worker process can do all of it."""

from collections.abc import Callable
from typing import Any

from lab.core.options import Strict, validate
from lab.web.bodies import Cloud, Direction, PcaRequest, Race, Reading, Setup, encode, parse
from lab.web.document import describe_table
from lab.web.geometry import Answer, describe_direction, describe_points, describe_space
from lab.web.race import describe_race
from lab.web.tables import read_upload
from lab.web.take_home import write_experiment

VIEWS: dict[str, tuple[type[Strict], Callable[[Any], Answer]]] = {
    "points": (Cloud, describe_points),
    "direction": (Direction, describe_direction),
    "space": (Cloud, describe_space),
    "race": (Race, describe_race),
    "experiment": (Setup, write_experiment),
}
QUICK = ("points", "direction", "space")


def view(body: bytes, name: str) -> bytes:
    model, describe = VIEWS[name]
    return encode(describe(parse(model, body)))


def table(body: bytes, options: dict[str, str]) -> bytes:
    return encode(read_upload(body, validate(Reading, options, "option")))


def pca(body: bytes) -> bytes:
    return encode(describe_table(parse(PcaRequest, body)))
