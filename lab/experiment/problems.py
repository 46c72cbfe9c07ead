"""The problems of a plan's trials. They are made when needed, and only a few are held at once."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from lab.core.arrays import Array
from lab.core.errors import inside
from lab.core.options import validate
from lab.core.problem import Problem
from lab.data.table import Table
from lab.experiment.schema import Data, Experiment
from lab.experiment.source import DataSource
from lab.experiment.sweep import Places, Sweep, blaming_sweep


class Problems:
    def __init__(
        self,
        experiment: Experiment,
        sweep: Sweep,
        keys: Sequence[str],
        folder: Path,
        files: dict[str, Table],
    ) -> None:
        """`keys` are the swept keys that are not options of a solver."""
        self._experiment, self._sweep = experiment, sweep
        self._folder, self._files = folder, files
        self._data_keys = [key for key in keys if key.startswith("data.")]
        self._sources: dict[Places, DataSource] = {}
        sources = [self._source(places) for places in sweep.each_value(self._data_keys)]

        is_random = any(source.is_random for source in sources)
        conditions = ("scale", "ddof", "seed") if is_random else ("scale", "ddof")
        self._keys = [*self._data_keys, *(key for key in keys if key in conditions)]
        self._redrawn = is_random and experiment.repeats.varies("data")
        self.is_one_data_set = len(sources) == 1 and not self._redrawn and "seed" not in self._keys
        self.is_one_problem = self.is_one_data_set and not self._keys

        self._origin = (0,) * len(self._keys)
        self.table, self.first = self._load(self._origin, 0)  # the first trial's
        self._held: dict[tuple[Places, int], Problem] = {}

    def of(self, trials: Array, room: int) -> list[Problem]:
        """Each trial's problem. Up to `room` are kept, to share S and the reference among runs."""
        draws = (self._sweep.locate(trials)[1] * self._redrawn).tolist()
        keys = list(zip(self._sweep.places(trials, self._keys), draws, strict=True))
        wanted = dict.fromkeys(keys)
        held = dict(self._held)
        if len(held.keys() | wanted) > room:
            held = {key: problem for key, problem in held.items() if key in wanted}
        self._held = held
        for key in wanted:
            if key not in held:
                held[key] = self.first if key == (self._origin, 0) else self._load(*key)[1]
        return [held[key] for key in keys]

    def forget(self) -> None:
        self._held = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_held": {}}  # a worker makes its own

    def extremes(self) -> Iterator[Problem]:
        """Problems that include the largest and the smallest of the sweep.

        Whole numbers, such as n and d, count at their two ends. Fractions change no shape.
        """
        axes = [self._sweep.axes[key] if key != "seed" else [0] for key in self._keys]
        highest, lowest = (
            tuple(axis.index(end(axis)) if _all_are(axis, int) else 0 for axis in axes)
            for end in (max, min)
        )
        others = [
            (*highest[:along], place, *highest[along + 1 :])
            for along, axis in enumerate(axes)
            if not _all_are(axis, int | float)
            for place in range(len(axis))
        ]
        for places in dict.fromkeys([highest, lowest, *others]):
            yield self.first if places == self._origin else self._load(places, 0)[1]

    def descriptions(self) -> list[str]:
        """Which matrix and divisor the solvers work on: several, if those are swept."""
        scales, ddofs = (
            self._sweep.axes[key] if key in self._keys else [getattr(self._experiment, key)]
            for key in ("scale", "ddof")
        )
        if len(scales) == len(ddofs) == 1:
            return [self.first.description]
        X = self.first.X
        return [Problem(X, scale=s, ddof=ddof).description for s, ddof in product(scales, ddofs)]

    def _source(self, places: Places) -> DataSource:
        """The data at these places along the swept data keys."""
        if places not in self._sources:
            data = self._experiment.data
            swept = self._sweep.values(self._data_keys, places)
            changes = {key.removeprefix("data."): value for key, value in swept.items()}
            with blaming_sweep(self._data_keys), inside("data"):
                data = validate(Data, dict(data) | changes) if changes else data
                self._sources[places] = DataSource(data, self._folder, self._files)
        return self._sources[places]

    def _load(self, places: Places, repeat: int) -> tuple[Table, Problem]:
        swept = self._sweep.values(self._keys, places)
        seed, scale, ddof = (
            swept.get(key, getattr(self._experiment, key)) for key in ("seed", "scale", "ddof")
        )
        source = self._source(places[: len(self._data_keys)])
        with blaming_sweep(self._data_keys), inside("data"):
            table = source.table(seed, repeat)
            return table, Problem(table.values, scale=scale, ddof=ddof, names=table.names)


def _all_are(values: list[Any], kind: Any) -> bool:
    return all(isinstance(value, kind) for value in values)
