"""What a request may hold, and its limits. None has a place for a path or for code."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    Json,
    PositiveInt,
    StrictBool,
    StrictInt,
    StrictStr,
)
from pydantic_core import from_json, to_json

from lab.core.errors import InputError, inside, listed
from lab.core.options import Strict, validate
from lab.core.problem import Problem
from lab.data.table import ReadingOptions
from lab.objectives.common.choice import DEFAULT_OBJECTIVE
from lab.objectives.registry import list_objectives
from lab.report.reading_flags import names

MAX_BODY_BYTES = 40_000_000
MAX_VARIABLES = 500
MAX_CELLS = 1_000_000
MAX_NUMBER = 1e300  # beyond this, a sum of the cells may overflow
MAX_POINTS = 10_000  # that the page draws
MAX_STEPS = 5_000

# Without fail_fast, a million bad cells would make a million messages.
Number = Annotated[float, Field(strict=True)]
Row = Annotated[list[Number], Field(fail_fast=True)]
RowWithGaps = Annotated[list[Number | None], Field(fail_fast=True)]
Names = Annotated[list[StrictStr], Field(fail_fast=True)]


class PcaRequest(Strict):
    """A table `X`, or a covariance or correlation matrix `cov` with its number of rows `n`."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"X": [[2, 1], [3, 2], [4, 2.2]], "names": ["x", "y"]}]}
    )

    X: Annotated[list[RowWithGaps], Field(fail_fast=True)] | None = Field(
        None, description="A row for each observation. A row with a null cell is left out."
    )
    cov: Annotated[list[RowWithGaps], Field(fail_fast=True)] | None = Field(
        None,
        description="A covariance or correlation matrix, in place of X. A triangle may be null.",
    )
    n: Annotated[StrictInt, Field(ge=2, lt=10**15)] | None = Field(
        None, description="The number of observations behind cov."
    )
    names: Names | None = Field(None, description="A name for each variable.")
    scale: StrictBool = Field(True, description="Standardise, so use the correlation matrix.")


class Cloud(Strict):
    """The points on the page."""

    points: Annotated[list[Row], Field(fail_fast=True)]
    names: Annotated[Names, Field(min_length=2, max_length=3)]
    scale: StrictBool = False
    y_factor: Annotated[Number, Field(ge=1e-6, le=1e6)] = 1

    @property
    def factors(self) -> list[float]:
        return [1, self.y_factor, 1][: len(self.names)]

    def problem(self, dimensions: int) -> Problem:
        if len(self.names) != dimensions:
            raise InputError(f"This view needs {dimensions} variables.", ("names",))
        with inside("points"):
            check_point_count(len(self.points))
            if len(self.points) < 2:
                raise InputError("PCA needs at least two points. Click in the 2D view to add some.")
            check_rows(self.points, dimensions)
            points = np.array(self.points)
            if np.abs(points).max() > 1e100:
                raise InputError("The explorer draws numbers up to 1e100. Change the units.")
            return Problem(points * self.factors, scale=self.scale, names=self.names)


class Direction(Strict):
    cloud: Cloud
    angle_deg: Annotated[Number, Field(ge=0, le=180)]


def _built_in(objective: str) -> str:
    """Any other name could be a file's, and no request may make the server run a file."""
    if objective not in list_objectives():
        raise ValueError(f"should be one of {listed(list_objectives())}")
    return objective


class Rules(Strict):
    """What every solver in a race is given."""

    solvers: Names
    objective: Annotated[StrictStr, AfterValidator(_built_in)] = DEFAULT_OBJECTIVE
    start: Annotated[Row, Field(min_length=2, max_length=2)]
    step_size: Annotated[Number, Field(gt=0)] | None = None
    max_steps: Annotated[StrictInt, Field(ge=1, le=MAX_STEPS)] = 200


class Race(Strict):
    cloud: Cloud
    rules: Rules


class Setup(Strict):
    """What is on the screen, to be taken home as an experiment."""

    cloud: Cloud
    view: Literal["points", "regression", "hand", "race", "space"]
    rules: Rules | None = None


Typed = Annotated[list[str], BeforeValidator(names)] | None
TypedRows = Annotated[list[PositiveInt], BeforeValidator(names)] | None


class Reading(ReadingOptions):
    """The table reader's options for an upload. The name is only a label: no file is opened."""

    name: str = "Pasted text"
    columns: Typed = None
    exclude: Typed = None
    include: Typed = None
    missing: Typed = None
    skip_rows: TypedRows = None
    keep_rows: TypedRows = None
    answers: Json[list[dict[str, Any]]] | None = None  # the options of each button pressed so far


def check_rows(rows: list[Any], width: int) -> None:
    for index, row in enumerate(rows):
        if len(row) != width:
            message = f"Row {index + 1} should have {width} cells, but it has {len(row)}."
            raise InputError(message, (index,))


def check_size(rows: int, variables: int) -> None:
    for count, limit, what in (
        (variables, MAX_VARIABLES, "variables"),
        (rows * variables, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"{count:,} {what} are past the server's limit of {limit:,}. "
                "Use pca-lab analyze, which takes larger tables."
            )


def check_point_count(count: int) -> None:
    if count > MAX_POINTS:
        raise InputError(
            f"{count:,} points are past the explorer's limit of {MAX_POINTS:,}. "
            "Use fewer rows, or pca-lab analyze."
        )


def parse[Model: Strict](model: type[Model], body: bytes) -> Model:
    try:
        content = from_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        raise InputError(f"The body is not JSON: {error}.") from None
    return validate(model, content, "field")


def encode(answer: object) -> bytes:
    """JSON, with arrays as lists. What is undefined, such as a vertical slope, becomes null."""
    return to_json(answer, inf_nan_mode="null", fallback=lambda array: array.tolist())
