"""Expands `sweep` and `repeats` into numbered trials."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lab.core.arrays import Array, Columns
from lab.core.errors import InputError, inside
from lab.core.options import validate
from lab.experiment.schema import Range

MAX_RUNS = 500_000  # a run of k components counts k times
WHOLE_NUMBERS = ("n", "d", "max_steps", "batches", "basis_size", "oversampling")


@dataclass(frozen=True)
class Sweep:
    """Every combination of the axes' values, the last varying fastest, and repeats within that."""

    axes: dict[str, list[Any]]
    repeats: int

    @classmethod
    def of(cls, given: Mapping[str, Any], repeats: int, runs_per_trial: int) -> "Sweep":
        axes: dict[str, Range | list[Any]] = {}
        for key, values in given.items():
            with inside("sweep", key):
                if isinstance(values, Mapping):
                    axes[key] = validate(Range, values)
                elif isinstance(values, list | tuple | range | np.ndarray) and len(values):
                    axes[key] = values.tolist() if isinstance(values, np.ndarray) else list(values)
                else:
                    raise InputError(f"{key} needs a list of values, or {{from, to, count}}.")
        sizes = [axis.count if isinstance(axis, Range) else len(axis) for axis in axes.values()]
        check_size(math.prod(sizes) * repeats * runs_per_trial, ("sweep" if given else "repeats",))
        spelt_out = {
            key: _spaced(key, axis) if isinstance(axis, Range) else axis
            for key, axis in axes.items()
        }
        return cls(spelt_out, repeats)

    @property
    def trials(self) -> int:
        return math.prod(map(len, self.axes.values())) * self.repeats

    def locate(self, trials: Array) -> tuple[dict[str, Array], Array]:
        """Each trial's place along each axis, and its repeat."""
        *places, repeats = np.unravel_index(trials, (*map(len, self.axes.values()), self.repeats))
        return dict(zip(self.axes, places, strict=True)), repeats

    def columns(self, trials: Array) -> Columns:
        places, repeats = self.locate(trials)
        table = {key: _as_column(self.axes[key])[place] for key, place in places.items()}
        return table | {"repeat": repeats + 1}


def check_size(runs: int, at: tuple[str]) -> None:
    if runs > MAX_RUNS:
        raise InputError(
            f"That makes {runs:,} runs (settings × repeats × solvers × k), and the limit is "
            f"{MAX_RUNS:,}. Use fewer values or repeats.",
            at,
        )


def _spaced(key: str, axis: Range) -> list[Any]:
    if axis.log and min(axis.first, axis.to) <= 0:
        raise InputError("With log: true, from and to must be above 0.", ("sweep", key))
    values = (np.geomspace if axis.log else np.linspace)(axis.first, axis.to, axis.count)
    if key.rpartition(".")[2] in WHOLE_NUMBERS:
        return list(dict.fromkeys(round(value) for value in values))
    # 0.7 rather than 0.7000000000000001, so that a table's rows can be found by value.
    return [float(f"{value:.15g}") for value in values]


def _as_column(values: list[Any]) -> Array:
    if all(isinstance(value, int | float) for value in values):
        return np.array(values)
    return np.array(["default" if value is None else str(value) for value in values], dtype=object)
