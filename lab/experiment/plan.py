"""An experiment, checked from end to end and ready to run: one plan for each case."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lab.core.errors import InputError, Location, inside
from lab.core.options import validate
from lab.core.problem import Problem
from lab.data.table import Table
from lab.engine.settings import check_fits, check_k
from lab.engine.starts import check_start
from lab.experiment.changes import Changes
from lab.experiment.contenders import line_up
from lab.experiment.overrides import override
from lab.experiment.schema import Data, Experiment
from lab.experiment.source import DataSource
from lab.experiment.sweep import Sweep, check_size
from lab.views.registry import find_view

MAX_CASES = 36
SHARED_KEYS = ("title", "about", "questions", "show", "cases")
Changed = Mapping[Location, Location]  # a key that a case sets → where the case sets it


class Plan:
    def __init__(self, content: Mapping[str, Any], folder: Path, case: str, changed: Changed):
        """Checks everything that can be checked without running, cheapest first."""
        self.folder, self.case, self.changed = folder, case, changed
        self.notes: list[str] = []
        self.experiment = experiment = validate(Experiment, content)
        self.runs_per_trial = len(experiment.solvers) * experiment.k
        self.sweep = Sweep.of(experiment.sweep, experiment.repeats, self.runs_per_trial)
        self.contenders = line_up(experiment, self.sweep.axes, folder)
        for place, entry in enumerate(experiment.show or []):
            with inside("show", place):
                find_view(entry.name).options.resolve(entry.options, f"{entry.name} option")

        self.data_keys = [key for key in self.sweep.axes if key.startswith("data.")]
        self._sources: dict[tuple[int, ...], DataSource] = {}
        self._files: dict[str, Table] = {}
        origin = (0,) * len(self.data_keys)
        for axis, key in enumerate(self.data_keys):
            for place in range(len(self.sweep.axes[key])):
                self.source((*origin[:axis], place, *origin[axis + 1 :]))
        self.table, self.problem = self.load(origin, 0)  # the first trial's
        redrawn = self.sweep.repeats > 1 and self.source(origin).is_random
        self.has_one_data_set = len(self._sources) == 1 and not redrawn
        for place, contender in enumerate(self.contenders):
            with inside("solvers", place):
                check_fits(contender.settings({}), self.problem)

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
                self._sources[places] = DataSource(data, self.folder, self._files)
        return self._sources[places]

    def load(self, places: tuple[int, ...], repeat: int) -> tuple[Table, Problem]:
        experiment, source = self.experiment, self.source(places)
        with self._blaming_data():
            table = source.table(experiment.seed, repeat)
            scale, ddof = experiment.scale, experiment.ddof
            problem = Problem(table.values, scale=scale, ddof=ddof, names=table.names)
        check_k(experiment.k, problem.d)
        check_start(experiment.start, problem)
        return table, problem

    @contextmanager
    def _blaming_data(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            swept = error.at and f"data.{error.at[0]}" in self.data_keys
            error.at = ("sweep", f"data.{error.at[0]}") if swept else ("data", *error.at)
            raise


@contextmanager
def blaming_case(changed: Changed) -> Iterator[None]:
    """Point an error at a case's own line, if the case set the value at fault."""
    try:
        yield
    except InputError as error:
        origins = [origin for path, origin in changed.items() if error.at[: len(path)] == path]
        if origins:
            error.at = (*origins[0], *error.at[1:])
        raise


def make_plans(content: dict[str, Any], folder: Path, asked: Changes) -> list[Plan]:
    asked.make(content)
    for key in ("tol", "max_steps", "step_size"):
        if key in content:
            message = f"{key} belongs in a solver's entry: {{name: gradient_ascent, {key}: …}}."
            raise InputError(message, (key,))
    cases = content.get("cases")
    if not cases or not isinstance(cases, Mapping):
        asked.check_all_made()
        return [Plan(content, folder, "", {})]
    if len(cases) > MAX_CASES:
        raise InputError(f"The limit is {MAX_CASES} cases. Use a sweep.", ("cases",))
    plans = [_plan_case(content, *case, folder, asked) for case in cases.items()]
    asked.check_all_made()
    check_size(sum(plan.sweep.trials * plan.runs_per_trial for plan in plans), ("cases",))
    return plans


def _plan_case(
    content: Mapping[str, Any], label: Any, changes: Any, folder: Path, asked: Changes
) -> Plan:
    if not isinstance(changes, Mapping | None) or label == "":
        message = "A case is a label and the keys it changes, as in big: {k: 2}."
        raise InputError(message, ("cases", label))
    varied = dict(content)
    changed: dict[Location, Location] = {}
    for key, value in (changes or {}).items():
        with inside("cases", label, key):
            if key in SHARED_KEYS:
                raise InputError(f"{key} is shared by all the cases. Move it to the top level.")
            changed |= dict.fromkeys(
                override(varied, str(key), value, folder), ("cases", label, key)
            )
    for place in asked.make(varied, changed):
        changed.pop(place, None)
    with blaming_case(changed):
        plan = Plan(varied, folder, str(label), changed)
    plan.notes += asked.notes(changed)
    return plan
