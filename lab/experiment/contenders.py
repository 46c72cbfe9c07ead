"""The entries under `solvers`. Each is parsed once, into a contender."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lab.core.errors import InputError, inside
from lab.core.options import validate
from lab.core.user_code import UserCode, names_a_file
from lab.engine.settings import Settings, configure, option_names
from lab.experiment.schema import Expectation, Lineup, SolverEntry
from lab.objectives.common.choice import ObjectiveChoice
from lab.solvers.common.source import SolverSource
from lab.solvers.registry import Solver

MAX_SOLVERS = 64
type Axes = Mapping[str, Any]  # the values of each swept key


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
    part_time: frozenset[str] = frozenset()  # options of some swept objectives or gradients only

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
        """Its options. `mu` and `h` count only if it meets an objective or gradient with them."""
        names = [name for name in option_names(self.solver) if self._always_has(name)]
        extra = (name for choice in self._choices(axes) for name in _extra_options(choice))
        return list(dict.fromkeys([*names, *extra]))

    def why_it_lacks(self, key: str, value: Any) -> str:
        """For an option that it would have with another objective or gradient, the advice."""
        name = key.removeprefix(f"{self.label}.")
        if name in option_names(self.solver):
            try:
                configure(self.solver, {**self.options, name: value}, folder=self.folder)
            except InputError as error:
                return str(error)
        return ""

    def whole_numbers(self, axes: Axes) -> set[str]:
        every = [self.solver.options, *(choice.formula.options for choice in self._choices(axes))]
        return {"max_steps"}.union(*(options.whole_numbers for options in every))

    def swept_keys(self, axes: Axes) -> dict[str, str]:
        """The keys that apply to it, and the option that each sets."""
        names = self.option_names(axes)
        return {key: name for name in names for key in self._keys(name) if key in axes}

    def entered(self, axes: Axes, expect: Expectation) -> "Contender":
        """This contender in a sweep, held to the experiment's expectation if it has none."""
        with inside("objective"):
            references = filter(names_a_file, self._values("objective", axes))
            files = {reference: UserCode.read(reference, self.folder) for reference in references}
        extras = [set(_extra_options(choice)) for choice in self._choices(axes)]
        return replace(
            self,
            expect=self.expect or expect,
            swept=self.swept_keys(axes),
            objective_files=files,
            part_time=frozenset(set().union(*(one - other for one in extras for other in extras))),
        )

    def settings(self, swept: Mapping[str, Any]) -> Settings:
        """Its settings when the swept keys have these values."""
        given = {**self.options, **{name: swept[key] for key, name in self.swept.items()}}
        if self.objective_files and names_a_file(given["objective"]):
            given["objective"] = self.objective_files[given["objective"]]
        if self.part_time:
            choice = ObjectiveChoice.of({key: given.get(key) for key in ("objective", "gradient")})
            for name in self.part_time.difference(_extra_options(choice)):
                given.pop(name, None)
        return configure(self.solver, given, self.expect.agree_within_rad if self.expect else None)

    def _keys(self, option: str) -> tuple[str, str]:
        return option, f"{self.label}.{option}"

    def _always_has(self, name: str) -> bool:
        general = ("objective", "gradient", "tol", "max_steps")
        return name in self.solver.options.parameters or name in general

    def _values(self, option: str, axes: Axes) -> list[Any]:
        """Every value that an optimiser's `objective` or `gradient` will take."""
        if self.solver.form.first != "objective":
            return []
        swept = [axes[key] for key in self._keys(option) if isinstance(axes.get(key), list | tuple)]
        return list(swept[-1]) if swept else [self.options.get(option)]

    def _choices(self, axes: Axes) -> list[ObjectiveChoice]:
        choices = []
        for objective in self._values("objective", axes):
            for gradient in self._values("gradient", axes):
                with suppress(InputError):  # checking the settings reports it, with its line
                    given = {"objective": objective, "gradient": gradient}
                    choices.append(ObjectiveChoice.of(given, self.folder))
        return choices


def _extra_options(choice: ObjectiveChoice) -> list[str]:
    return [*choice.formula.options.parameters, *(["h"] if choice.by_differences else [])]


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
