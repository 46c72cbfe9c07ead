"""The entries under `solvers`. Each is parsed once, into a contender."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lab.core.errors import InputError, inside
from lab.core.options import Options, validate
from lab.core.user_code import UserCode, names_a_file
from lab.engine.settings import Settings, configure, option_names
from lab.experiment.schema import Expectation, Lineup, SolverEntry
from lab.objectives.common.choice import ObjectiveChoice
from lab.solvers.registry import Solver
from lab.solvers.source import SolverSource

MAX_SOLVERS = 64
Axes = Mapping[str, Any]  # the values of each swept key


@dataclass(frozen=True)
class Contender:
    """A solver as an experiment enters it. It can be sent to a machine without the user's files."""

    label: str
    name: Any  # as it was given
    source: SolverSource
    options: Mapping[str, Any]
    expect: Expectation | None
    folder: Path
    swept: Mapping[str, str] = field(default_factory=dict)  # the option that each swept key sets
    objective_files: Mapping[str, UserCode] = field(default_factory=dict)
    of_some_objectives: frozenset[str] = frozenset()  # options that not all the swept ones have

    @classmethod
    def of(cls, entry: SolverEntry, folder: Path) -> "Contender":
        with inside("name"):
            source = SolverSource.of(entry.name, folder)
            solver = source.load()
        label = entry.label or (entry.name if isinstance(entry.name, str) else solver.name)
        return cls(label, entry.name, source, entry.options, entry.expect, folder)

    @property
    def solver(self) -> Solver:
        return self.source.load()

    @property
    def runs_users_code(self) -> bool:
        objective = self.options.get("objective")
        given = (self.source.given, "" if objective is None else objective)
        return bool(self.objective_files) or not all(isinstance(each, str) for each in given)

    def option_names(self, axes: Axes) -> list[str]:
        own = (name for options in self._objective_options(axes) for name in options.parameters)
        return list(dict.fromkeys([*option_names(self.solver), *own]))

    def whole_numbers(self, axes: Axes) -> set[str]:
        every = (self.solver.options, *self._objective_options(axes))
        return {"max_steps"}.union(*(options.whole_numbers for options in every))

    def swept_keys(self, axes: Axes) -> dict[str, str]:
        """The keys that apply to it, and the option that each sets."""
        names = self.option_names(axes)
        return {key: name for name in names for key in self._keys(name) if key in axes}

    def entered(self, axes: Axes, expect: Expectation) -> "Contender":
        """This contender in a sweep, held to the experiment's expectation if it has none."""
        with inside("objective"):
            references = filter(names_a_file, self._objectives(axes))
            files = {reference: UserCode.read(reference, self.folder) for reference in references}
        own = [set(options.parameters) for options in self._objective_options(axes)]
        of_some = frozenset(name for each in own for other in own for name in each - other)
        return replace(
            self,
            expect=self.expect or expect,
            swept=self.swept_keys(axes),
            objective_files=files,
            of_some_objectives=of_some,
        )

    def settings(self, swept: Mapping[str, Any]) -> Settings:
        """Its settings when the swept keys have these values."""
        given = {**self.options, **{name: swept[key] for key, name in self.swept.items()}}
        if names_a_file(given.get("objective")):
            given["objective"] = self.objective_files[given["objective"]]
        if self.of_some_objectives:
            own = ObjectiveChoice.of({"objective": given["objective"]}).formula.options.parameters
            for name in self.of_some_objectives - own.keys():
                given.pop(name, None)
        return configure(self.solver, given, self.expect.agree_within_rad if self.expect else None)

    def _keys(self, option: str) -> tuple[str, str]:
        return option, f"{self.label}.{option}"

    def _objectives(self, axes: Axes) -> list[Any]:
        """Every objective that it will minimise."""
        if "objective" not in option_names(self.solver):
            return []
        for key in reversed(self._keys("objective")):
            if isinstance(axes.get(key), list | tuple):
                return list(axes[key])
        return [self.options.get("objective")]

    def _objective_options(self, axes: Axes) -> list[Options]:
        options = []
        for objective in self._objectives(axes):
            try:
                choice = ObjectiveChoice.of({"objective": objective}, self.folder)
            except InputError:
                continue  # checking the settings reports it, with its line
            options.append(choice.formula.options)
        return options


def read_solvers(content: dict[str, Any], folder: Path) -> list[Contender]:
    """The content's solvers. They are left in it as contenders, so that none is parsed again."""
    given = content.get("solvers", ["svd"])
    if isinstance(given, list) and given and all(isinstance(each, Contender) for each in given):
        return list(given)
    entries = validate(Lineup, {"solvers": given}).solvers
    if len(entries) > MAX_SOLVERS:
        raise InputError(f"The limit is {MAX_SOLVERS} solvers. Use a sweep.", ("solvers",))
    contenders: list[Contender] = []
    for place, entry in enumerate(entries):
        with inside("solvers", place):
            contender = Contender.of(entry, folder)
            if contender.label in [each.label for each in contenders]:
                twice = f"Two solvers are labelled {contender.label!r}."
                raise InputError(f"{twice} Give each its own label.")
        contenders.append(contender)
    content["solvers"] = contenders
    return list(contenders)
