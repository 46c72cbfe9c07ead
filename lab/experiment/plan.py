"""Stage 2, plan: each case is checked from end to end, and can then spell out any of its runs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError, inside, unknown
from lab.core.options import validate
from lab.core.problem import Problem
from lab.data.table import Table
from lab.engine.run import Run
from lab.engine.settings import Settings, check_fits, check_k
from lab.engine.starts import check_start
from lab.experiment.contenders import Contender, read_solvers
from lab.experiment.limits import Size, check_job
from lab.experiment.problems import Problems
from lab.experiment.reading import Case, with_part
from lab.experiment.schema import Conditions, Experiment
from lab.experiment.source import whole_number_keys
from lab.experiment.sweep import Places, Sweep, blaming_sweep
from lab.views.registry import find_view

START_KEYS = ("start", "start.angle_deg", "start.component", "start.off_rad")


def make_plans(cases: Sequence[tuple[Case, dict[str, Any]]]) -> list["Plan"]:
    plans: list[Plan] = []
    files: dict[str, Table] = {}  # so that a file is read once, however many cases name it
    for case, content in cases:
        with case.blamed():
            plans.append(Plan(case, content, files))
        multiplies_runs = filter(content.get, ("cases", "sweep", "repeats", "k", "solvers"))
        check_job([plan.size for plan in plans], next(multiplies_runs))
    return plans


class Plan:
    def __init__(self, case: Case, content: dict[str, Any], files: dict[str, Table]) -> None:
        """Checks everything that can be checked without running, cheapest first."""
        self.case = case
        self.experiment = experiment = validate(Experiment, content)
        entries = read_solvers(content, case.folder)
        whole_numbers = _whole_number_keys(experiment, entries)
        self.sweep = Sweep.of(experiment.sweep, experiment.repeats.count, whole_numbers)
        self.contenders = [self._enter(place, entry) for place, entry in enumerate(entries)]
        self._own_keys = self._check_own_keys()
        self._start_keys = [key for key in self._own_keys if key in START_KEYS]
        for place, entry in enumerate(experiment.show or []):
            with inside("show", place):
                find_view(entry.name).options.resolve(entry.options, f"{entry.name} option")
        self.problems = Problems(experiment, self.sweep, self._own_keys, case.folder, files)
        self.size = self._check_extremes()

    def runs(self, solver: int, trials: Sequence[int]) -> list[Run]:
        """The runs of the solver at this place under `solvers`."""
        sweep, contender, numbers = self.sweep, self.contenders[solver], np.asarray(trials)
        with self.case.blamed():
            problems = self.problems.of(numbers, room=self.size.problems_at_once)
            with _blaming_options(solver, contender.swept):
                settings = _once_each(
                    lambda places: contender.settings(sweep.values(contender.swept, places)),
                    sweep.places(numbers, contender.swept),
                )
            with blaming_sweep(self._start_keys):
                keys = list(zip(sweep.places(numbers, self._start_keys), problems, strict=True))
                starts = _once_each(lambda key: self._start(*key), keys)
        ks, seeds = self._of_each(numbers, "k"), self._of_each(numbers, "seed")
        draws = sweep.locate(numbers)[1] * self.experiment.repeats.varies("start")
        return list(map(Run, settings, problems, ks, starts, seeds, draws.tolist()))

    def first_settings(self, contender: Contender, **changes: Any) -> Settings:
        first = {key: self.sweep.axes[key][0] for key in contender.swept}
        return contender.settings(first | changes)

    def values(self, key: str) -> list[Any]:
        """The values that one of the experiment's own keys takes: one, unless it is swept."""
        return self.sweep.axes[key] if key in self._own_keys else [getattr(self.experiment, key)]

    @property
    def is_timed(self) -> bool:
        """Whether a figure needs each run's own seconds."""
        return any(each.options.get("measure") == "seconds" for each in self.experiment.show or [])

    @property
    def notes(self) -> list[str]:
        notes = [*self.case.notes, *self.problems.table.notes, *self.problems.first.notes]
        is_given = self.experiment.start is not None or self._start_keys
        if is_given and self.experiment.repeats.vary == "start":
            notes.append("start is given, so the search for PC1 begins there in every repeat.")
        return notes

    def _enter(self, place: int, entry: Contender) -> Contender:
        """The contender, with its options checked at every value that the sweep gives them."""
        keys = entry.swept_keys(self.sweep.axes)
        with _blaming_options(place, keys):
            contender = entry.entered(self.sweep.axes, self.experiment.expect)
            for places in self.sweep.each_value(keys):
                contender.settings(self.sweep.values(keys, places))
        return contender

    def _check_own_keys(self) -> list[str]:
        """The swept keys that are the experiment's own, and not options of a solver."""
        axes = self.sweep.axes
        own = [key for key in axes if not any(key in each.swept for each in self.contenders)]
        for key in own:
            if key in Conditions.model_fields:
                with inside("sweep"):
                    checked = (validate(Conditions, {key: value}) for value in axes[key])
                    axes[key] = [getattr(conditions, key) for conditions in checked]
            elif key not in START_KEYS and not key.startswith("data."):
                for contender in self.contenders:
                    if advice := contender.why_it_lacks(key, axes[key][0]):
                        raise InputError(advice, ("sweep", key))
                options = [name for each in self.contenders for name in each.option_names(axes)]
                valid = dict.fromkeys([*options, *Conditions.model_fields, *START_KEYS])
                scope = "A sweep takes solvers' options, data.KEY, start.KEY, k, scale and seed."
                raise InputError(f"{unknown('sweep key', key, valid)} {scope}", ("sweep", key))
        return own

    def _check_extremes(self) -> Size:
        """Try the largest and the smallest data of the sweep, so that no refusal comes late."""
        k, n, d = max(self.values("k")), 0, 0
        variants = [self._variants(contender) for contender in self.contenders]
        for problem in self.problems.extremes():
            n, d = max(n, problem.n), max(d, problem.d)
            with blaming_sweep(self._own_keys):
                check_k(k, problem.d)
                for places in self.sweep.each_value(self._start_keys):
                    self._start(places, problem)
            for place, contender in enumerate(self.contenders):
                with _blaming_options(place, contender.swept):
                    for settings in variants[place]:
                        check_fits(settings, problem)
        steps = max(settings.max_steps for each in variants for settings in each)
        return Size(self.sweep.trials, len(self.contenders), k, n, d, steps)

    def _variants(self, contender: Contender) -> list[Settings]:
        """Its first settings, and those with each swept objective and limit on the steps."""
        keys = [key for key, name in contender.swept.items() if name in ("objective", "max_steps")]
        changes = (self.sweep.values(keys, places) for places in self.sweep.each_value(keys))
        return [self.first_settings(contender, **change) for change in changes]

    def _of_each(self, trials: Array, key: str) -> list[Any]:
        values = self.values(key)
        if len(values) == 1:
            return values * len(trials)
        return [values[place] for (place,) in self.sweep.places(trials, [key])]

    def _start(self, places: Places, problem: Problem) -> Array | None:
        swept = self.sweep.values(self._start_keys, places)
        start = swept.pop("start", self.experiment.start)
        for key, value in swept.items():
            start = with_part(start, key.removeprefix("start."), value)
        return None if start is None else check_start(start, problem)


def _whole_number_keys(experiment: Experiment, contenders: Sequence[Contender]) -> set[str]:
    keys = {"k", "seed", "ddof", "start.component"}
    keys |= {f"data.{name}" for name in whole_number_keys(experiment.data)}
    for contender in contenders:
        whole = contender.whole_numbers(experiment.sweep)
        swept = contender.swept_keys(experiment.sweep)
        keys = (keys - swept.keys()) | {key for key, name in swept.items() if name in whole}
    return keys


@contextmanager
def _blaming_options(place: int, swept: Mapping[str, str]) -> Iterator[None]:
    """Point an error in a solver's option at its entry, or at the sweep if that set it."""
    try:
        yield
    except InputError as error:
        keys = [key for key, name in swept.items() if error.at[:1] == (name,)]
        error.at = ("sweep", keys[0]) if keys else ("solvers", place, *error.at)
        raise


def _once_each(make: Callable[[Any], Any], keys: Sequence[Any]) -> list[Any]:
    """`make(key)` for each key. Equal keys share one result, which saves the engine work too."""
    made = {key: make(key) for key in dict.fromkeys(keys)}
    return [made[key] for key in keys]
