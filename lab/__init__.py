"""A lab for teaching principal component analysis as an optimisation problem."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lab.core.errors import InputError
from lab.core.version import VERSION

if TYPE_CHECKING:
    from lab.analysis.api import pca
    from lab.classroom.marking.live import self_check
    from lab.core.mistakes import mistake
    from lab.engine.fit import solve
    from lab.experiment.api import compare, load, run_experiment
    from lab.solvers.registry import list_solvers

__version__ = VERSION
__all__ = [
    "InputError",
    "compare",
    "list_solvers",
    "load",
    "mistake",
    "pca",
    "run_experiment",
    "self_check",
    "solve",
]

# Loaded on first use, so that `--help` does not wait for NumPy.
_HOMES = {
    "compare": "lab.experiment.api",
    "list_solvers": "lab.solvers.registry",
    "load": "lab.experiment.api",
    "mistake": "lab.core.mistakes",
    "pca": "lab.analysis.api",
    "run_experiment": "lab.experiment.api",
    "self_check": "lab.classroom.marking.live",
    "solve": "lab.engine.fit",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        globals()[name] = getattr(import_module(_HOMES[name]), name)
        return globals()[name]
    if name in ("estimator", "testing"):
        return import_module(f"lab.{name}")
    raise AttributeError(f"module 'lab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "estimator", "testing"]
