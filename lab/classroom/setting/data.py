"""The `data` of an assignment: where each student's rows come from."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, ConfigDict, Discriminator, Field, Tag

from lab.core.errors import InputError, unknown
from lab.core.inputs import variable_names
from lab.core.options import Count, Positive, Strict, validate
from lab.data.sets import find_data_set, load_data_set
from lab.data.table import ReadingOptions, Table

MAX_ROWS, MAX_VARIABLES = 100_000, 100
SHARE_OF_ROWS = 0.8  # of a fixed table, so that no two students have the same answers

Moderate = Annotated[Positive, Field(ge=1e-9, le=1e9)]
Rows = Annotated[Count, Field(le=MAX_ROWS)]
type Dealer = Callable[[np.random.Generator], Table]  # from a student's generator to their rows


class Spectrum(Strict):
    """Each student's cloud has this spectrum, times the square of a scale of their own."""

    n: Rows = 60
    eigenvalues: Annotated[list[Moderate], Field(min_length=2, max_length=MAX_VARIABLES)] = Field(
        default=[1, 0.8]
    )
    scale: tuple[Moderate, Moderate] = (0.5, 20)

    def check(self) -> None:
        d = len(self.eigenvalues)
        require_clear_first(self.eigenvalues, "eigenvalues")
        if self.n <= d:
            raise InputError(f"{d} variables need more than {d} rows. Raise n.", ("n",))
        if self.scale[0] > self.scale[1]:
            raise InputError("scale is [lowest, highest]. Swap the two.", ("scale",))

    def dealer(self, folder: Path) -> Dealer:
        return self._cloud

    def _cloud(self, rng: np.random.Generator) -> Table:
        """The spectrum sets the difficulty, so it is shared. Rotation, scale and centre are not."""
        d = len(self.eigenvalues)
        X = load_data_set("spectrum", rng, n=self.n, eigenvalues=self.eigenvalues).values
        X = X * np.exp(rng.uniform(*np.log(self.scale)))
        X = X + rng.uniform(1, 5, d) * rng.choice([-1, 1], d) * X.std()
        thinnest = X.std(axis=0).max() * np.sqrt(min(self.eigenvalues) / max(self.eigenvalues))
        return Table(np.round(X, 7 - int(np.log10(thinnest))), variable_names(None, d))


class Sample(Strict):
    """Rows of a data set or of a file. Its other keys are the options of that source."""

    model_config = ConfigDict(extra="allow")

    name: str | None = None
    file: str | None = None
    n: Rows | None = None
    columns: list[str] | None = None
    standardise: bool = False

    @property
    def options(self) -> dict[str, Any]:
        return self.model_extra or {}

    def check(self) -> None:
        """Opens no file: marking needs only the key, wherever the data has gone since."""
        if self.name and self.file:
            raise InputError("data takes a name or a file, and not both.")
        if self.name:
            find_data_set(self.name).options.resolve(self.options, f"{self.name} option")
        else:
            validate(ReadingOptions, self.options)

    def dealer(self, folder: Path) -> Dealer:
        if self.name and find_data_set(self.name).options.takes_rng:
            return self._generated
        table = self._prepared(self._whole_table(folder))
        total, d = table.values.shape
        n = self.n or min(max(math.ceil(SHARE_OF_ROWS * total), d + 1), total, MAX_ROWS)
        if n > total:
            raise InputError(f"n is {n}, but the data has only {total} rows. Lower n.")
        return partial(_some_rows, table, n)

    def _whole_table(self, folder: Path) -> Table:
        from lab.data.reader import read_table

        if self.name:
            return load_data_set(self.name, **self.options)
        return read_table(
            folder / str(self.file), spelling="yaml", columns=self.columns, **self.options
        )

    def _generated(self, rng: np.random.Generator) -> Table:
        size = {"n": self.n} if self.n else {}
        return self._prepared(load_data_set(str(self.name), rng, **self.options, **size))

    def _prepared(self, table: Table) -> Table:
        names = table.names if self.file else self.columns or table.names
        if strange := [name for name in names if name not in table.names]:
            raise unknown("column", strange[0], table.names)
        if not 2 <= len(names) <= MAX_VARIABLES:
            raise InputError(
                f"An assignment takes 2 to {MAX_VARIABLES} variables, and this data has "
                f"{len(names):,}. Choose some with `columns`."
            )
        X = table.values[:, [table.names.index(name) for name in names]]
        if self.standardise:
            spread = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0, ddof=1), 1)
            X = np.round((X - X.mean(axis=0)) / spread, 7)
        return replace(table, values=X, names=list(names))


def _some_rows(table: Table, n: int, rng: np.random.Generator) -> Table:
    rows = np.sort(rng.choice(len(table.values), n, replace=False))
    return Table(table.values[rows], table.names, notes=table.notes, credit=table.credit)


def require_clear_first(eigenvalues: list[float], *at: str) -> None:
    second, first = sorted(eigenvalues)[-2:]
    if second >= 0.999 * first:
        message = "The two largest eigenvalues must differ by 0.1%, or PC1 has no clear direction."
        raise InputError(message, at)


def _spelt_out(given: Any) -> Any:
    """`wine` is short for `{name: wine}`, and `mine.csv` for `{file: mine.csv}`."""
    if isinstance(given, str):
        return {"file" if PurePath(given).suffix else "name": given}
    return given


def _kind(given: Any) -> str:
    names_a_source = isinstance(given, dict) and (given.get("name") or given.get("file"))
    return "sample" if names_a_source or isinstance(given, Sample) else "spectrum"


Data = Annotated[
    Annotated[Spectrum, Tag("spectrum")] | Annotated[Sample, Tag("sample")],
    Discriminator(_kind),
    BeforeValidator(_spelt_out),
]
