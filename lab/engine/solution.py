"""What goes into the driver, and what comes out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from lab.core.arrays import Array
from lab.core.directions import SIGN_TIE, fix_signs, unit
from lab.core.problem import Problem
from lab.engine.settings import Settings
from lab.engine.trace import ERROR, Trace


@dataclass(frozen=True)
class Batch:
    """Runs of one solver on problems of one shape."""

    settings: Settings
    problems: Sequence[Problem]
    repeats: Sequence[int]  # with the seed, these pick each run's random numbers
    k: int = 1
    start: Array | None = None
    seed: int = 0
    every_step: bool = True


@dataclass(frozen=True)
class Solution:
    components: Array  # (runs, k, d): unit rows, signed by the rule; NaN after an error
    variances: Array  # (runs, k), in the data's units
    status: Array  # (runs, k)
    steps: Array  # (runs, k)
    batch: Batch
    _make_traces: Callable[[], list[Trace]]

    @cached_property
    def traces(self) -> list[Trace]:
        """One for each component."""
        return self._make_traces()

    @classmethod
    def of_direct(
        cls, batch: Batch, rows: Array, variances: Array, status: Array, message: Array
    ) -> "Solution":
        traces = partial(_traces_at_once, rows, variances, status, message)
        steps = np.zeros(variances.shape, dtype=int)
        in_units = _in_data_units(variances, batch)
        return cls(fix_signs(rows), in_units, steps + status[:, np.newaxis], steps, batch, traces)

    @classmethod
    def of_traces(cls, batch: Batch, traces: list[Trace]) -> "Solution":
        status = np.column_stack([trace.status for trace in traces])
        steps, variances, residual = (
            np.column_stack([getattr(trace, name)[-1] for trace in traces])
            for name in ("step", "variance", "residual")
        )
        rows = unit(np.stack([trace.iterate[:, -1].T for trace in traces], axis=1).copy())
        rows[status == ERROR] = variances[status == ERROR] = np.nan
        # A rougher answer needs a wider tie, or its error would choose the sign.
        roughness = np.fmax.accumulate(np.nan_to_num(residual), axis=1)  # errors are inherited
        tie = np.maximum(20 * np.minimum(roughness, 2e-3), SIGN_TIE)
        signed = fix_signs(rows, tie[..., np.newaxis])
        return cls(signed, _in_data_units(variances, batch), status, steps, batch, traces.copy)


def _traces_at_once(rows: Array, variances: Array, status: Array, message: Array) -> list[Trace]:
    pairs = zip(rows.transpose(1, 2, 0), variances.T, strict=True)
    return [Trace.at_once(vectors, variance, status, message) for vectors, variance in pairs]


def _in_data_units(variances: Array, batch: Batch) -> Array:
    units = np.array([[problem.unit] for problem in batch.problems])
    return np.asarray(np.maximum(variances, 0) * units * units)
