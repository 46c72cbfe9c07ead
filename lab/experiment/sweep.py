"""Expands `sweep` and `repeats` into numbered trials."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lab.core.arrays import Array, Columns
from lab.core.errors import InputError, inside
from lab.core.options import validate
from lab.experiment.limits import check_runs
from lab.experiment.schema import Range

type Places = tuple[int, ...]  # a place along each of some axes


@dataclass(frozen=True)
class Sweep:
    """Every combination of the axes' values, the last varying fastest, and repeats within that."""

    axes: dict[str, list[Any]]
    repeats: int

    @classmethod
    def of(cls, given: Mapping[str, Any], repeats: int, whole_numbers: Collection[str]) -> "Sweep":
        """A range is rounded if its key is among `whole_numbers`."""
        axes = {key: _read_axis(key, values) for key, values in given.items()}
        sizes = [axis.count if isinstance(axis, Range) else len(axis) for axis in axes.values()]
        check_runs(math.prod(sizes) * repeats, "sweep" if given else "repeats")
        spelt_out = {
            key: _spaced(key, axis, key in whole_numbers) if isinstance(axis, Range) else axis
            for key, axis in axes.items()
        }
        return cls(spelt_out, repeats)

    @cached_property
    def trials(self) -> int:
        return math.prod(map(len, self.axes.values())) * self.repeats

    def locate(self, trials: Array) -> tuple[dict[str, Array], Array]:
        """Each trial's place along each axis, and its repeat."""
        *places, repeats = np.unravel_index(trials, (*map(len, self.axes.values()), self.repeats))
        return dict(zip(self.axes, places, strict=True)), repeats

    def places(self, trials: Array, keys: Collection[str]) -> list[Places]:
        """Each trial's places along these axes only."""
        places, _ = self.locate(trials)
        columns = [places[key].tolist() for key in keys]
        return list(zip(*columns, strict=True)) if keys else [()] * len(trials)

    def values(self, keys: Collection[str], places: Sequence[int]) -> dict[str, Any]:
        return {key: self.axes[key][place] for key, place in zip(keys, places, strict=True)}

    def each_value(self, keys: Collection[str]) -> list[Places]:
        """Places that take every value of these axes, each beside the first of the others."""
        origin = (0,) * len(keys)
        others = [
            (*origin[:axis], place, *origin[axis + 1 :])
            for axis, key in enumerate(keys)
            for place in range(1, len(self.axes[key]))
        ]
        return [origin, *others]

    def columns(self, trials: Array) -> Columns:
        places, repeats = self.locate(trials)
        table = {key: _as_column(self.axes[key])[place] for key, place in places.items()}
        return table | {"repeat": repeats + 1}


@contextmanager
def blaming_sweep(keys: Collection[str]) -> Iterator[None]:
    """Point an error at the sweep, if the value at fault came from one of these keys."""
    try:
        yield
    except InputError as error:
        at = ".".join(map(str, error.at[:2]))
        at_fault = [key for key in keys if at == key or at.startswith(f"{key}.")]
        if at == "start":  # its parts do not go together
            at_fault = [key for key in keys if key.startswith("start")]
        if at_fault:
            error.at = ("sweep", at_fault[0])
        raise


def _read_axis(key: str, values: Any) -> Range | list[Any]:
    with inside("sweep", key):
        if isinstance(values, Mapping):
            return validate(Range, values)
        if isinstance(values, list | tuple | range | np.ndarray) and len(values):
            return values.tolist() if isinstance(values, np.ndarray) else list(values)
        raise InputError(f"{key} needs a list of values, or {{from, to, count}}.")


def _spaced(key: str, axis: Range, is_whole: bool) -> list[Any]:
    if axis.log and min(axis.first, axis.to) <= 0:
        raise InputError("With log: true, from and to must be above 0.", ("sweep", key))
    span = axis.first, axis.to, axis.count
    values = np.geomspace(*span) if axis.log else np.linspace(*span)
    if is_whole:
        return list(dict.fromkeys(round(value) for value in values))
    # 0.7 rather than 0.7000000000000001, so that a table's rows can be found by value.
    tidy = [float(f"{value:.15g}") for value in values]
    # As if the list had been typed, so that 1, 2, 3 suit an option that has no annotation.
    all_whole = all(value.is_integer() and abs(value) < 2**31 for value in tidy)
    return [int(value) for value in tidy] if all_whole else tidy


def _as_column(values: list[Any]) -> Array:
    if all(isinstance(value, int | float | np.number) for value in values):
        return np.array(values)
    return np.array([as_text(value) for value in values], dtype=object)


def as_text(value: Any) -> str:
    """A function goes by its name, since its address differs from one run to the next."""
    return "default" if value is None else getattr(value, "__name__", None) or str(value)
