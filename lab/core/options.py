"""Validation, for files and for function signatures alike: keyword parameters are options."""

import inspect
import reprlib
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Annotated, Any, TypeAliasType, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, create_model

from lab.core.errors import InputError, Location, unknown
from lab.core.signatures import annotated_type, signature_of


def _not_a_switch(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


Number = Annotated[float, BeforeValidator(_not_a_switch)]
Positive = Annotated[Number, Field(gt=0)]
NonNegative = Annotated[Number, Field(ge=0)]
BelowOne = Annotated[NonNegative, Field(lt=1)]
Whole = Annotated[int, BeforeValidator(_not_a_switch), Field(ge=0)]
Count = Annotated[Whole, Field(ge=1)]


class InDataUnits:
    """Marks an option whose right value changes with the data's units."""


StepSize = Annotated[Positive, InDataUnits]
Weight = Annotated[Positive, InDataUnits]  # of a term that is added to a variance


class Strict(BaseModel):
    """A model that refuses unknown keys, NaN and infinity."""

    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        arbitrary_types_allowed=True,
        defer_build=True,
    )


def validate[Model: BaseModel](model: type[Model], given: Any, kind: str = "key") -> Model:
    """Check `given` against the model, and turn the first mistake into an `InputError`."""
    try:
        return model.model_validate(given)
    except ValidationError as failure:
        # A misspelt key also leaves the right one missing; the misspelling is the cause.
        mistake = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
    at = _path_within(given, mistake["loc"])
    if mistake["type"] == "extra_forbidden":
        raise unknown(kind, at[-1], _keys_beside(model, at), at)
    if mistake["type"] == "missing":
        raise InputError(f"The {kind} {mistake['loc'][-1]!r} is missing. Add it.", at)
    message = mistake["msg"].removeprefix("Value error, ").replace("Input should", "should")
    if mistake["type"] in ("model_type", "dict_type"):
        message = "should hold keys and values, as in {key: value}"
    if mistake["type"] == "too_short":
        message = f"should have a length of at least {mistake['ctx']['min_length']}"
    subject = next((key for key in reversed(at) if isinstance(key, str)), "The input")
    joint = " " if message.startswith("should") else ": "
    raise InputError(f"{subject}{joint}{message}, but it is {reprlib.repr(mistake['input'])}.", at)


def _path_within(given: Any, location: Location) -> Location:
    """Pydantic's location without the names of union members, which are not keys."""
    path: list[str | int] = []
    for key in location:
        in_list = isinstance(given, list | tuple) and isinstance(key, int) and key < len(given)
        if in_list or (isinstance(given, Mapping) and key in given):
            path.append(key)
            given = given[key]
    return tuple(path)


def _keys_beside(model: type[BaseModel], at: Location) -> list[str]:
    for key in at[:-1]:
        if key in model.model_fields:
            model = next(_models_in(model.model_fields[str(key)].annotation), model)
    return [field.alias or name for name, field in model.model_fields.items()]


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for part in get_args(annotation):
        yield from _models_in(part)


class Options:
    """The options of a function: its parameters after the first `skip`, but `rng` and `without`."""

    def __init__(self, function: Callable[..., Any], skip: int, without: str | None = None) -> None:
        self._function = function
        parameters = list(signature_of(function).parameters.values())[skip:]
        self.takes_rng = any(parameter.name == "rng" for parameter in parameters)
        self.parameters = {
            parameter.name: parameter
            for parameter in parameters
            if parameter.name not in ("rng", without)
            and parameter.kind in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD)
        }

    def resolve(self, given: Mapping[str, Any], kind: str = "option") -> dict[str, Any]:
        """Every option, with the given values checked and the defaults filled in."""
        defaults = {name: parameter.default for name, parameter in self.parameters.items()}
        if not given and all(value is not inspect.Parameter.empty for value in defaults.values()):
            return defaults
        checked = validate(self._model, dict(given), kind)
        return {name: getattr(checked, f"option_{name}") for name in defaults}

    @cached_property
    def whole_numbers(self) -> set[str]:
        """The options that are annotated as integers, and not as floats too."""
        return self._annotated_with(int) - self._annotated_with(float)

    @cached_property
    def in_data_units(self) -> set[str]:
        return self._annotated_with(InDataUnits)

    def _annotated_with(self, part: type) -> set[str]:
        return {name for name, annotation in self._annotations.items() if _holds(annotation, part)}

    @cached_property
    def _annotations(self) -> dict[str, Any]:
        return {
            name: annotated_type(parameter, self._function)
            for name, parameter in self.parameters.items()
        }

    @cached_property
    def _model(self) -> type[BaseModel]:
        fields: dict[str, Any] = {}
        for name, parameter in self.parameters.items():
            default = ... if parameter.default is parameter.empty else parameter.default
            # The prefix lets an option share its name with an attribute of pydantic's models.
            fields[f"option_{name}"] = (self._annotations[name], Field(default, alias=name))
        return create_model("Options", __base__=Strict, **fields)


def _holds(annotation: Any, part: type) -> bool:
    if isinstance(annotation, TypeAliasType):
        return _holds(annotation.__value__, part)
    return annotation is part or any(_holds(inner, part) for inner in get_args(annotation))
