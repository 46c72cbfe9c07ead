"""What the engine is asked to do."""

from dataclasses import dataclass

from lab.core.arrays import Array
from lab.core.problem import Problem
from lab.engine.settings import Settings


@dataclass(slots=True)
class Run:
    """One solver, with its settings, on one problem."""

    settings: Settings
    problem: Problem
    k: int = 1
    start: Array | None = None  # of the search for PC1; left out, it is drawn at random
    seed: int = 0
    repeat: int = 0  # with the seed, this picks the run's random numbers
