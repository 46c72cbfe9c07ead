"""The keys of an experiment file."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from lab.core.options import Count, NonNegative, Number, Positive, Strict, Whole

SOURCES = ("name", "file", "points")


def as_entry(value: Any) -> Any:
    """`svd` is short for `{name: svd}`."""
    if isinstance(value, dict) and "name" not in value:
        raise ValueError(
            "'name' is missing. Write {name: NAME, OPTION: VALUE}, or mine.py:f with no space"
        )
    return value if isinstance(value, dict) else {"name": value}


def as_data(value: Any) -> Any:
    if isinstance(value, str):
        return {"file" if PurePath(value).suffix else "name": value}
    return value


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _as_text(value: Any) -> Any:
    # A date or a `true` in a title was meant as text.
    return value if isinstance(value, list | dict) else str("" if value is None else value)


Listed = BeforeValidator(_as_list)
Text = Annotated[str, BeforeValidator(_as_text)]
Names = Annotated[list[Text], Listed]


class WithOptions(Strict):
    """Its other keys are the options of what it names, and are checked against that."""

    model_config = ConfigDict(extra="allow")

    @property
    def options(self) -> dict[str, Any]:
        return self.model_extra or {}


class Data(WithOptions):
    name: str | None = None
    file: str | None = None
    points: Any = None
    names: Names | None = None
    columns: Names | None = None
    exclude: Names | None = None
    multiply: Annotated[list[Number], Listed] = [1]
    offset: Annotated[list[Number], Listed] = [0]


class Check(Strict):
    table: str
    where: dict[str, Any] = {}
    column: str
    near: Number | None = None
    within: NonNegative | None = None
    below: Number | None = None
    above: Number | None = None
    equals: Any = None

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if (self.near is None) != (self.within is None):
            raise ValueError("near and within go together")
        if all(test is None for test in (self.near, self.below, self.above, self.equals)):
            raise ValueError("a check needs near and within, below, above or equals")
        return self


class Expectation(Strict):
    agree_within_rad: Positive | None = None
    status: Literal["converged", "stalled", "diverged", "max_steps", "error", "skipped"] | None = (
        None
    )
    verdict: Literal["agrees", "inaccurate", "wrong_component"] | None = None


class OverallExpectation(Expectation):
    checks: list[Check] = []


class SolverEntry(WithOptions):
    name: Any
    label: Annotated[Text, Field(min_length=1)] | None = None
    expect: Expectation | None = None


class ShowEntry(WithOptions):
    name: str
    title: Text | None = None
    cases: Annotated[Names, Field(min_length=1)] | None = None  # left out: every case


class Question(Strict):
    text: Text
    answer: Text = ""  # a model answer, which the report hides until it is asked for


def _as_question(value: Any) -> Any:
    return value if isinstance(value, dict | Question) else {"text": value}


class Range(Strict):
    first: Number = Field(alias="from")
    to: Number
    count: Count
    log: bool = False


def as_repeats(value: Any) -> Any:
    """`20` is short for `{count: 20}`."""
    return value if isinstance(value, Mapping) else {"count": value}


class Repeats(Strict):
    count: Count
    vary: Literal["start", "data", "both"] = "both"

    def varies(self, what: Literal["start", "data"]) -> bool:
        return self.count > 1 and self.vary in (what, "both")


class Lineup(Strict):
    solvers: Annotated[
        list[Annotated[SolverEntry, BeforeValidator(as_entry)]], Field(min_length=1), Listed
    ]


class Conditions(Strict):
    """The keys of an experiment that a sweep may vary, beside `start` and those of `data`."""

    seed: Whole = 0
    scale: bool = False
    ddof: Whole = 1
    k: Count = 1


class Experiment(Conditions):
    title: Text = ""
    about: Text = ""
    questions: Annotated[list[Annotated[Question, BeforeValidator(_as_question)]], Listed] = []
    data: Annotated[Data, BeforeValidator(as_data)]
    start: Any = None  # checked by the engine, as for `solve`
    solvers: Any = None  # checked as a `Lineup`, once for all the cases
    sweep: dict[str, Any] = {}
    repeats: Annotated[Repeats, BeforeValidator(as_repeats)] = Field(
        default=1, validate_default=True
    )
    record: Literal["auto", "log"] = "auto"
    cases: dict[Text, dict[str, Any] | None] = {}
    show: Annotated[list[Annotated[ShowEntry, BeforeValidator(as_entry)]], Listed] | None = None
    expect: OverallExpectation = Field(default={}, validate_default=True)
