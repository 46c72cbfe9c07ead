"""What a sweep can be judged by, and where each measure stands in the sweep's table."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from lab.core.arrays import Array

if TYPE_CHECKING:
    import pandas as pd

MeasureName = Literal[
    "steps",
    "products",
    "evaluations",
    "steps_to_agree",
    "seconds",
    "angle_error_rad",
    "length",
    "measured_rate",
]


@dataclass(frozen=True)
class Measure:
    name: MeasureName
    label: str
    prediction: str | None = None  # the column that holds theory's value
    floor: float | None = 1  # where a log scale draws zero; None if the scale is always linear
    needs_arrival: bool = True  # a run that failed has none
    of_direct_solvers: bool = False

    def read(self, table: pd.DataFrame, part: str = "median") -> Array:
        return np.asarray(table[f"{self.name}_{part}"], dtype=float)

    def predicted(self, table: pd.DataFrame) -> Array:
        if self.prediction is None:
            return np.full(len(table), np.nan)
        return np.asarray(table[self.prediction], dtype=float)

    def on_log_scale(self, values: Array) -> Array:
        return values if self.floor is None else np.where(values <= 0, self.floor, values)


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("steps", "steps to converge", "predicted_steps"),
        Measure("products", "products with S to converge"),
        Measure("evaluations", "evaluations of f and ∇f to converge"),
        Measure("steps_to_agree", "steps until the answer agrees", "predicted_steps_to_agree"),
        Measure("seconds", "seconds for one run", floor=1e-7, of_direct_solvers=True),
        Measure(
            "angle_error_rad",
            "final angle error (rad)",
            floor=1e-16,
            needs_arrival=False,
            of_direct_solvers=True,
        ),
        Measure("length", "length of the last iterate", floor=1e-16, needs_arrival=False),
        Measure("measured_rate", "rate", "predicted_rate", floor=None),
    )
}
