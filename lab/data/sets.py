"""Data sets by name: generators and bundled tables. A set's keyword parameters are its options."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from lab.core.discovery import declared_in
from lab.core.errors import unknown
from lab.core.options import Count, Options
from lab.data.table import Table

MAX_GENERATED_CELLS = 100_000_000
Rows = Annotated[Count, Field(ge=2, le=10_000_000)]


@dataclass(frozen=True)
class DataSet:
    make: Callable[..., Table]  # a random one takes `rng`

    @cached_property
    def options(self) -> Options:
        return Options(self.make, skip=0)

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.make) or "").partition("\n")[0]


def data_set(make: Callable[..., Table]) -> DataSet:
    return DataSet(make)


@cache
def all_data_sets() -> dict[str, DataSet]:
    return declared_in("lab.data", DataSet)


def find_data_set(name: str) -> DataSet:
    if name not in all_data_sets():
        raise unknown("data set", name, all_data_sets())
    return all_data_sets()[name]


def load_data_set(name: str, rng: np.random.Generator | None = None, **options: Any) -> Table:
    chosen = find_data_set(name)
    checked = chosen.options.resolve(options, f"{name} option")
    if chosen.options.takes_rng:
        checked["rng"] = np.random.default_rng(0) if rng is None else rng
    return chosen.make(**checked)
