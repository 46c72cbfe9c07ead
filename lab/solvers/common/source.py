"""Where a solver comes from: the registry, a function, or a user's file as `mine.py:f`."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lab.core.user_code import UserCode, names_a_file
from lab.solvers.registry import Solver, find_solver


@dataclass(frozen=True)
class SolverSource:
    """Enough to load a solver in another process."""

    given: Any  # a registered name, a function, an estimator or a user's file

    @classmethod
    def of(cls, name: Any, folder: Path) -> "SolverSource":
        return cls(UserCode.read(name, folder) if names_a_file(name) else name)

    def load(self) -> Solver:
        return self._solver

    @cached_property
    def _solver(self) -> Solver:
        return find_solver(self.given.load() if isinstance(self.given, UserCode) else self.given)

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the loaded solver, whose module the other process may not have."""
        return SolverSource, (self.given,)
