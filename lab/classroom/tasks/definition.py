"""A task as its file defines it: the worked function, its inputs and its wrong versions."""

import ast
import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lab.classroom.child.values import Other, pack, unpack
from lab.classroom.marking.isolation import Probe
from lab.classroom.marking.statements import (
    Statement,
    as_typed,
    defining,
    needed_for,
    statements_of,
)
from lab.classroom.tasks.inputs import MISLEADING, clouds, matrices, rotation, with_spectrum
from lab.classroom.tasks.task import Mistake
from lab.core.directions import unit
from lab.core.errors import InputError, listed, unknown
from lab.core.mistakes import WrongVersion
from lab.core.signatures import signature_of

LAB_INPUTS = ("S", "w", "X")


@dataclass(frozen=True)
class Definition:
    name: str
    members: Mapping[str, Any]  # of the file, once it has run
    code: str
    ddof: int

    @property
    def worked(self) -> Callable[..., Any]:
        worked: Callable[..., Any] = self.members[self.name]
        return worked

    @property
    def wrong_versions(self) -> list[WrongVersion]:
        return list(getattr(self.worked, "mistakes", ()))

    @property
    def mistakes(self) -> list[Mistake]:
        return [
            Mistake(each.tag, each.feedback, each.share, each.any_size)
            for each in self.wrong_versions
        ]

    @property
    def signature(self) -> str:
        """With no annotations, and each default's value: the starter lacks the file's names."""
        signature = signature_of(self.worked)
        bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
        text = f"{self.name}{signature.replace(parameters=bare, return_annotation=signature.empty)}"
        for each in bare:
            if each.default is not each.empty and not _is_literal(each.default):
                raise InputError(
                    f"The default of `{each.name}` in {self.name} cannot be written in a starter. "
                    "Make it a number, a text or None."
                )
        return text

    def solution(self) -> list[str]:
        """The worked function, with whatever of its file it needs."""
        return as_typed(self.code, needed_for([self.name], self._statements()))

    def given(self, names: Collection[str], tasks: Collection[str]) -> list[str]:
        """Only what defines these names: whatever else mentions them may be part of an answer."""
        harmless = [
            each for each in self._statements() if not (each.binds | each.uses) & set(tasks)
        ]
        defined = {name for each in harmless for name in each.binds}
        for name in names:
            if name not in defined:
                raise unknown("name to give to students", name, sorted(defined), ("given",))
        return as_typed(self.code, defining(names, harmless)) if names else []

    def probes(self, seed: int, steps: int = 0) -> list[Probe]:
        """The lab's inputs for S, w and X, and those of `NAME_inputs` for the other parameters."""
        rng = np.random.default_rng(seed)
        if own_probes := self.members.get(f"{self.name}_probes"):
            return list(own_probes(rng))
        parameters = signature_of(self.worked).parameters
        probes = []
        for label, offered in _lab_inputs(rng, "X" in parameters, self.ddof):
            own = self._own_inputs(rng, offered)
            if own.keys() & set(LAB_INPUTS) or not parameters.keys() & {"S", "X"}:
                label, offered = "this input", _to_fit(own, offered, rng, self.ddof)
            inputs = self._arguments(offered | own, own)
            by_name = _keywords(parameters, inputs)
            probes.append(Probe(label, inputs, steps=steps, by_name=by_name))
        return probes

    def _statements(self) -> list[Statement]:
        return [each for each in statements_of(self.code) if "__name__" not in each.uses]

    def _own_inputs(self, rng: np.random.Generator, offered: Mapping[str, Any]) -> dict[str, Any]:
        name = f"{self.name}_inputs"
        if name not in self.members:
            return {}
        try:
            wanted = list(signature_of(self.members[name]).parameters)[1:]
            copies = {each: offered[each].copy() for each in wanted if each in offered}
            own = self.members[name](rng, **copies)
        except Exception as error:
            raise InputError(f"{name}(rng) raised {type(error).__name__}: {error}") from None
        if not isinstance(own, Mapping):
            raise InputError(f"{name}(rng) must return a dict, with a value for each parameter.")
        return dict(own)

    def _arguments(self, values: Mapping[str, Any], own: Collection[str]) -> dict[str, Any]:
        parameters = signature_of(self.worked).parameters
        for name in own:
            if name not in parameters:
                raise unknown(f"parameter in {self.name}_inputs:", name, parameters)
        variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
        needed = [
            n for n, p in parameters.items() if p.default is p.empty and p.kind not in variadic
        ]
        if lacking := [name for name in needed if name not in values]:
            raise InputError(
                f"{self.name} has no input for {listed(lacking)}. Write {self.name}_inputs(rng), "
                f"which returns a dict such as {{{lacking[0]!r}: rng.uniform(1, 2)}}."
            )
        arguments = {name: unpack(pack(values[name])) for name in parameters if name in values}
        for name, value in arguments.items():
            if not is_plain(value):
                raise InputError(
                    f"The input `{name}` of {self.name} cannot be stored in a handout. An input is "
                    "made of numbers, arrays and text. To hand students a function, list it under "
                    "`given`, and call it by name."
                )
        return arguments


def is_plain(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return all(map(is_plain, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, Other)


def _is_literal(value: Any) -> bool:
    try:
        ast.literal_eval(repr(value))
    except (ValueError, SyntaxError):
        return False
    return True


def _lab_inputs(
    rng: np.random.Generator, from_data: bool, ddof: int
) -> Iterator[tuple[str, dict[str, Any]]]:
    """S is the covariance of X wherever a task takes both."""
    if from_data:
        pairs = [(label, np.cov(X.T, ddof=ddof), X) for label, X in clouds(rng).items()]
    else:
        close = with_spectrum(rotation(rng, 4), [4, 3.8, 2, 0.5])
        special = {"this matrix with zeros": MISLEADING, "this matrix with λ₂/λ₁ = 0.95": close}
        pairs = [(label, S, np.empty(0)) for label, S in (matrices(rng) | special).items()]
    # A second start on each, since a branch such as a line search's may show on only some.
    for label, S, X in pairs * 2:
        yield label, {"S": S, "X": X, "w": unit(rng.standard_normal(len(S)))}


def _to_fit(
    own: Mapping[str, Any], offered: dict[str, Any], rng: np.random.Generator, ddof: int
) -> dict[str, Any]:
    """The lab's inputs, with as many variables as the lecturer's own S, w or X has."""
    shapes = [np.shape(own[name]) for name in LAB_INPUTS if np.ndim(own.get(name, 0))]
    if not shapes or (shapes[0][-1] == len(offered["S"]) and own.keys().isdisjoint({"S", "X"})):
        return offered
    d = shapes[0][-1]
    X = np.asarray(own.get("X", rng.standard_normal((3 * d, d)) @ rng.standard_normal((d, d)) + 5))
    return {"S": np.cov(X.T, ddof=ddof), "X": X, "w": unit(rng.standard_normal(d))}


def _keywords(parameters: Mapping[str, inspect.Parameter], inputs: Collection[str]) -> list[str]:
    """Those that follow a parameter left at its default, or that are only taken by name."""
    keywords, in_order = [], True
    for name, parameter in parameters.items():
        in_order = in_order and name in inputs and parameter.kind != parameter.KEYWORD_ONLY
        if name in inputs and not in_order:
            keywords.append(name)
    return keywords
