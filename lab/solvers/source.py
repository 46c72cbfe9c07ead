"""Where a solver comes from: the registry, a function, or a user's file as `mine.py:f`."""

import sys
import traceback
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from lab.core.errors import InputError, unknown
from lab.solvers.registry import Solver, find_solver


@dataclass(frozen=True)
class SolverSource:
    """Enough to load a solver in another process, or on a machine without the user's file."""

    name: Any  # a registered name, a function, or a function's name in `code`
    path: Path | None = None
    code: bytes = b""

    @classmethod
    def of(cls, name: Any, folder: Path) -> "SolverSource":
        if not isinstance(name, str) or ".py" not in name:
            return cls(name)
        file, _, function = name.rpartition(":")
        if not file.endswith(".py"):
            raise InputError(f"Name the function too, as in {name}:my_solver.")
        path = (folder / file).resolve()
        if not path.is_file():
            raise InputError(f"There is no file {path}. Paths start from the experiment's folder.")
        return cls(function.strip(), path, path.read_bytes())

    def load(self) -> Solver:
        if self.path is None:
            return find_solver(self.name)
        members = vars(_run_file(self.path, self.code))
        found = {n: m for n, m in members.items() if callable(m) or isinstance(m, Solver)}
        if self.name not in found:
            raise unknown(f"function in {self.path.name}:", self.name, found)
        return find_solver(found[self.name])


def entry_label(name: Any, label: Any) -> str:
    if label is not None:
        return str(label)
    return name if isinstance(name, str) else find_solver(name).name


@lru_cache(maxsize=32)
def _run_file(path: Path, code: bytes) -> ModuleType:
    module = ModuleType(f"lab_user_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look their module up by name
    sys.path.append(str(path.parent))  # as for a script, it may import its neighbours
    try:
        exec(compile(code, str(path), "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise InputError(
            f"{path.name} cannot be loaded. Its line {line} gives {type(error).__name__}: {cause}"
        ) from None
    finally:
        sys.path.remove(str(path.parent))
    return module
