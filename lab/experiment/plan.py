"""An experiment, checked from end to end and ready to run: one plan for each case."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lab.core.errors import InputError, Location, inside, unknown
from lab.core.options import validate
from lab.core.problem import Problem
from lab.data.table import Table
from lab.engine.settings import (
    Limits,
    Settings,
    check_fits,
    check_k,
    check_start,
    configure,
    option_names,
)
from lab.experiment.overrides import override
from lab.experiment.schema import Data, Expectation, Experiment
from lab.experiment.source import DataSource
from lab.experiment.sweep import Sweep, check_size
from lab.solvers.source import SolverSource, entry_label
from lab.views.registry import find_view

MAX_CASES, MAX_SOLVERS = 36, 64
SHARED_KEYS = ("title", "about", "questions", "show", "cases")


@dataclass(frozen=True)
class Contender:
    """One entry under `solvers`."""

    label: str
    source: SolverSource
    options: Mapping[str, Any]
    swept: dict[str, str]  # the sweep's keys that apply to it, and the option that each sets
    expect: Expectation

    def settings(self, changes: Mapping[str, Any]) -> Settings:
        given = {**self.options, **changes}
        return configure(self.source.load(), given, self.expect.agree_within_rad)


@dataclass(eq=False)
class Plan:
    experiment: Experiment
    folder: Path
    case: str = ""
    changed: dict[Location, Location] = field(default_factory=dict)  # key → the case's line for it

    def prepare(self) -> None:
        """Check everything that can be checked without running, cheapest first."""
        experiment = self.experiment
        self.sweep = Sweep.of(experiment.sweep, experiment.repeats, self.runs_per_trial)
        self.data_keys = [key for key in self.sweep.axes if key.startswith("data.")]
        self.contenders = list(self._contenders())
        self._check_swept_options()
        for place, entry in enumerate(experiment.show or []):
            with inside("show", place):
                find_view(entry.name).options.resolve(entry.options, f"{entry.name} option")

        self._sources: dict[tuple[int, ...], DataSource] = {}
        origin = (0,) * len(self.data_keys)
        for axis, key in enumerate(self.data_keys):
            for place in range(len(self.sweep.axes[key])):
                self.source((*origin[:axis], place, *origin[axis + 1 :]))
        self.table, self.problem = self.load(origin, 0)
        for place, contender in enumerate(self.contenders):
            with inside("solvers", place):
                check_fits(contender.settings({}), self.problem)

    @property
    def runs_per_trial(self) -> int:
        return len(self.experiment.solvers) * self.experiment.k

    @property
    def has_one_data_set(self) -> bool:
        redrawn = self.sweep.repeats > 1 and next(iter(self._sources.values())).is_random
        return len(self._sources) == 1 and not redrawn

    def source(self, places: tuple[int, ...]) -> DataSource:
        """The data at these places along the swept data keys."""
        if places not in self._sources:
            data = self.experiment.data
            changes = {
                key.removeprefix("data."): self.sweep.axes[key][place]
                for key, place in zip(self.data_keys, places, strict=True)
            }
            with self._blaming_data():
                data = validate(Data, dict(data) | changes) if changes else data
                self._sources[places] = DataSource(data, self.folder)
        return self._sources[places]

    def load(self, places: tuple[int, ...], repeat: int) -> tuple[Table, Problem]:
        experiment, source = self.experiment, self.source(places)
        with self._blaming_data():
            table = source.table(experiment.seed, repeat)
            scale, ddof = experiment.scale, experiment.ddof
            problem = Problem(table.values, scale=scale, ddof=ddof, names=table.names)
        check_k(experiment.k, problem.d)
        check_start(experiment.start, problem.d)
        return table, problem

    @contextmanager
    def blaming_case(self) -> Iterator[None]:
        """Point an error at this case's own line, if the case set the value at fault."""
        try:
            yield
        except InputError as error:
            for path, origin in self.changed.items():
                if error.at[: len(path)] == path:
                    error.at = (*origin, *error.at[1:])
                    break
            raise

    @contextmanager
    def _blaming_data(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            swept = error.at and f"data.{error.at[0]}" in self.data_keys
            error.at = ("sweep", f"data.{error.at[0]}") if swept else ("data", *error.at)
            raise

    def _contenders(self) -> Iterator[Contender]:
        entries = self.experiment.solvers
        if len(entries) > MAX_SOLVERS:
            raise InputError(f"The limit is {MAX_SOLVERS} solvers. Use a sweep.", ("solvers",))
        labels: set[str] = set()
        for place, entry in enumerate(entries):
            with inside("solvers", place):
                with inside("name"):
                    source = SolverSource.of(entry.name, self.folder)
                    solver = source.load()
                label = entry_label(entry.name, entry.label)
                if label in labels:
                    raise InputError(
                        f"Two solvers are labelled {label!r}. Give each its own label."
                    )
                labels.add(label)
                keys = {p + name: name for name in option_names(solver) for p in ("", f"{label}.")}
                swept = {key: keys[key] for key in self.sweep.axes if key in keys}
                options = entry.options | {n: self.sweep.axes[key][0] for key, n in swept.items()}
                contender = Contender(
                    label, source, options, swept, entry.expect or self.experiment.expect
                )
            try:
                contender.settings({})
            except InputError as error:
                from_sweep = [
                    ("sweep", key) for key, name in swept.items() if error.at[:1] == (name,)
                ]
                error.at = from_sweep[0] if from_sweep else ("solvers", place, *error.at)
                raise
            yield contender

    def _check_swept_options(self) -> None:
        for key, values in self.sweep.axes.items():
            takers = [contender for contender in self.contenders if key in contender.swept]
            if not takers and key not in self.data_keys:
                solvers = [each.source.load() for each in self.contenders]
                error = unknown(
                    "sweep key", key, {n: 0 for each in solvers for n in option_names(each)}
                )
                scope = "A sweep takes solver options and data.KEY; vary other keys with cases."
                raise InputError(f"{error} {scope}", ("sweep", key))
            with inside("sweep", key):
                for contender in takers:
                    for value in values:
                        contender.settings({contender.swept[key]: value})


def make_plans(content: Mapping[str, Any], folder: Path) -> list[Plan]:
    for key in [*Limits.model_fields, "step_size"]:
        if key in content:
            message = f"{key} belongs in a solver's entry: {{name: gradient_ascent, {key}: …}}."
            raise InputError(message, (key,))
    cases = content.get("cases")
    if not cases or not isinstance(cases, Mapping):
        plans = [Plan(validate(Experiment, content), folder)]
    elif len(cases) > MAX_CASES:
        raise InputError(f"The limit is {MAX_CASES} cases. Use a sweep.", ("cases",))
    else:
        plans = [_plan_case(content, label, changes, folder) for label, changes in cases.items()]
    for plan in plans:
        with plan.blaming_case():
            plan.prepare()
    check_size(sum(plan.sweep.trials * plan.runs_per_trial for plan in plans), ("cases",))
    return plans


def _plan_case(content: Mapping[str, Any], label: Any, changes: Any, folder: Path) -> Plan:
    varied = dict(content)
    changed: dict[Location, Location] = {}
    if not isinstance(changes, Mapping | None) or label == "":
        raise InputError(
            "A case is a label and the keys it changes, as in big: {k: 2}.", ("cases", label)
        )
    for key, value in (changes or {}).items():
        with inside("cases", label, key):
            if key in SHARED_KEYS:
                raise InputError(f"{key} is shared by all the cases. Move it to the top level.")
            for path in override(varied, str(key), value, folder):
                changed[path] = ("cases", label, key)
    plan = Plan(Experiment.model_construct(), folder, str(label), changed)
    with plan.blaming_case():
        plan.experiment = validate(Experiment, varied)
    return plan
