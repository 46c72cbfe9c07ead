"""What the engine is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.problem import Problem
from lab.engine.deflation import Subspace
from lab.engine.settings import Settings
from lab.engine.starts import SOLVER_STREAM, random_stream


@dataclass(slots=True)
class Run:
    """One solver, with its settings, on one problem."""

    settings: Settings
    problem: Problem
    k: int = 1
    start: Array | None = None  # of the search for PC1; left out, it is drawn at random
    seed: int = 0
    repeat: int = 0  # with the seed, this picks the run's random numbers

    def new_rng(self) -> np.random.Generator:
        """The solver's random numbers, from their beginning."""
        return random_stream(self.seed, self.repeat, SOLVER_STREAM)


@dataclass(slots=True)
class Search:
    """A run's search for one component, or a block solver's for all of them."""

    run: Run
    space: Subspace
    start: Array  # in the subspace's coordinates

    @property
    def data(self) -> Array:
        """What the solver's first parameter asks for: the centred rows, or S."""
        return self.space.rows if self.run.settings.solver.form.first == "X" else self.space.matrix


def option_columns(runs: Sequence[Run]) -> dict[str, Array]:
    """Each option that differs within a batch, with its value in every run."""
    real = [name for name, value in runs[0].settings.options.items() if type(value) is float]
    columns: dict[str, Any] = {
        name: np.array([run.settings.options[name] for run in runs]) for name in real
    }
    return {name: values for name, values in columns.items() if (values != values[0]).any()}
