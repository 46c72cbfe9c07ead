"""Turns the `data` key into tables: one for each setting of the swept keys and each repeat."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lab.core.errors import InputError, inside, unknown
from lab.core.inputs import as_matrix, variable_names
from lab.core.options import validate
from lab.core.snapshot import Snapshot
from lab.data.sets import all_data_sets, find_data_set
from lab.data.table import ReadingOptions, Table
from lab.engine.starts import DATA_STREAM, random_stream
from lab.experiment.schema import SOURCES, Data


def whole_number_keys(data: Data) -> set[str]:
    known = data.name in all_data_sets()
    return find_data_set(str(data.name)).options.whole_numbers if known else set()


def check_data_keys(data: Data, keys: Iterable[str]) -> None:
    """Refuse a key that this source of data does not take."""
    allowed = [] if data.points is not None else list(ReadingOptions.model_fields)
    if data.name is not None:
        with inside("name"):
            allowed = list(find_data_set(data.name).options.parameters)
    known = dict.fromkeys([*Data.model_fields, *allowed])
    for key in keys:
        if key not in known:
            raise unknown("data key", key, known, (key,))


class DataSource:
    """A checked `data` key. A file is read once, into `files`, and workers need not see it."""

    def __init__(self, data: Data, folder: Path, files: dict[str, Table]) -> None:
        self._data = data
        given = [source for source in SOURCES if getattr(data, source) is not None]
        check_data_keys(data, data.options)
        if len(given) != 1:
            raise InputError("data needs exactly one of name, file and points.")

        self._fixed: Table | None = None
        self._points: Snapshot | None = None  # a sweep's problems may be made after the call
        self._options: dict[str, Any] = {}
        self.is_random = False
        if data.name is not None:
            options = find_data_set(data.name).options
            self._options, self.is_random = options.resolve(data.options), options.takes_rng
        else:
            with inside(given[0]):
                self._fixed = (
                    self._read(folder / data.file, files) if data.file else self._typed_points()
                )

    def table(self, seed: int, repeat: int) -> Table:
        data, table = self._data, self._fixed
        if table is not None and self._points is not None:
            table = replace(table, values=self._points.read())
        if table is None:
            rng = {"rng": random_stream(seed, repeat, DATA_STREAM)} if self.is_random else {}
            table = find_data_set(str(data.name)).make(**self._options, **rng)
        if data.names is not None:
            with inside("names"):
                if len(set(data.names)) < len(data.names):
                    raise InputError("Two variables have one name. Give each its own.")
                table = replace(table, names=variable_names(data.names, len(table.names)))
        if data.file is None and (data.columns or data.exclude):
            table = self._choose_columns(table)
        return table if (data.multiply, data.offset) == ([1], [0]) else self._change_units(table)

    def _read(self, path: Path, files: dict[str, Table]) -> Table:
        from lab.data.reader import read_table

        how = {"columns": self._data.columns, "exclude": self._data.exclude, **self._data.options}
        key = repr((path, how))
        if key not in files:
            files[key] = read_table(
                path, spelling="yaml", **validate(ReadingOptions, how).model_dump()
            )
        return files[key]

    def _typed_points(self) -> Table:
        values = as_matrix(self._data.points)
        self._points = Snapshot(values)
        names = getattr(self._data.points, "columns", None)  # a DataFrame's
        return Table(values, variable_names(names, values.shape[1]))

    def _choose_columns(self, table: Table) -> Table:
        for key in ("columns", "exclude"):
            for name in getattr(self._data, key) or []:
                if name not in table.names:
                    raise unknown("column", name, table.names, (key,))
        wanted = self._data.columns or table.names
        names = [name for name in wanted if name not in (self._data.exclude or [])]
        kept = [table.names.index(name) for name in names]
        population = None if table.population is None else table.population[np.ix_(kept, kept)]
        return replace(table, values=table.values[:, kept], names=names, population=population)

    def _change_units(self, table: Table) -> Table:
        d = len(table.names)
        for key in ("multiply", "offset"):
            if (count := len(getattr(self._data, key))) not in (1, d):
                message = (
                    f"{key} has {count} numbers. Give one, or one for each of the {d} columns."
                )
                raise InputError(message, (key,))
        factors, population = np.array(self._data.multiply, dtype=float), table.population
        with np.errstate(over="ignore", invalid="ignore"):  # the problem names an infinite cell
            if population is not None:
                population = population * np.outer(factors, factors)
            values = table.values * factors + self._data.offset
        return replace(table, values=values, population=population)
