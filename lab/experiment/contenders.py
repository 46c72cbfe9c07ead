"""The entries under `solvers`, checked together with the sweep's options for them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lab.core.errors import InputError, inside, unknown
from lab.engine.settings import Settings, configure, option_names
from lab.experiment.schema import Expectation, Experiment, SolverEntry
from lab.solvers.source import SolverSource, entry_label

MAX_SOLVERS = 64
Axes = Mapping[str, list[Any]]


@dataclass(frozen=True)
class Contender:
    label: str
    source: SolverSource
    options: Mapping[str, Any]  # a swept option holds its first value
    swept: dict[str, str]  # the sweep's keys that apply to it, and the option that each sets
    expect: Expectation

    def settings(self, changes: Mapping[str, Any]) -> Settings:
        given = {**self.options, **changes}
        return configure(self.source.load(), given, self.expect.agree_within_rad)


def line_up(experiment: Experiment, axes: Axes, folder: Path) -> list[Contender]:
    if len(experiment.solvers) > MAX_SOLVERS:
        raise InputError(f"The limit is {MAX_SOLVERS} solvers. Use a sweep.", ("solvers",))
    contenders: list[Contender] = []
    for place, entry in enumerate(experiment.solvers):
        with inside("solvers", place):
            contender = _contender(entry, experiment.expect, axes, folder)
            if contender.label in [each.label for each in contenders]:
                twice = f"Two solvers are labelled {contender.label!r}."
                raise InputError(f"{twice} Give each its own label.")
        _check_options(contender, place, axes)
        contenders.append(contender)

    for key in axes:
        if not key.startswith("data.") and not any(key in each.swept for each in contenders):
            names = [name for each in contenders for name in option_names(each.source.load())]
            scope = "A sweep takes solver options and data.KEY; vary other keys with cases."
            error = unknown("sweep key", key, dict.fromkeys(names))
            raise InputError(f"{error} {scope}", ("sweep", key))
    return contenders


def _contender(entry: SolverEntry, expect: Expectation, axes: Axes, folder: Path) -> Contender:
    with inside("name"):
        source = SolverSource.of(entry.name, folder)
        names = option_names(source.load())
    label = entry_label(entry.name, entry.label)
    swept = {key: name for name in names for key in (name, f"{label}.{name}") if key in axes}
    options = entry.options | {name: axes[key][0] for key, name in swept.items()}
    return Contender(label, source, options, swept, entry.expect or expect)


def _check_options(contender: Contender, place: int, axes: Axes) -> None:
    try:
        contender.settings({})
        for key, name in contender.swept.items():
            for value in axes[key][1:]:
                contender.settings({name: value})
    except InputError as error:
        keys = [key for key, name in contender.swept.items() if error.at[:1] == (name,)]
        error.at = ("sweep", keys[0]) if keys else ("solvers", place, *error.at)
        raise
