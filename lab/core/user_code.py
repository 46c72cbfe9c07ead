"""A user's function, named as `mine.py:f`."""

import ast
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from lab.core.errors import InputError, unknown

_neighbours: set[str] = set()  # the modules that were imported from beside a user's file


def names_a_file(name: Any) -> bool:
    return isinstance(name, str) and ".py" in name


@dataclass(frozen=True)
class UserCode:
    """Enough to load the function in another process, or on a machine without the file."""

    name: str
    path: Path
    code: bytes

    @classmethod
    def read(cls, reference: str, folder: Path) -> "UserCode":
        file, _, name = reference.rpartition(":")
        if not file.endswith(".py"):
            raise InputError(f"Name the function too, as in {reference}:my_solver.")
        path = (folder / file).resolve()
        if not path.is_file():
            raise InputError(f"There is no file {path}.")
        return cls(name.strip(), path, path.read_bytes())

    def members(self) -> dict[str, Any]:
        """All that the file defines."""
        return vars(_run_file(self.path, self.code))

    def load(self) -> Any:
        members = self.members()
        if self.name not in members:
            functions = [name for name, member in members.items() if callable(member)]
            raise unknown(f"function in {self.path.name}:", self.name, functions)
        return members[self.name]


def parse_eagerly(code: str | bytes, filename: str = "<unknown>") -> ast.Module:
    """With each `lazy import` made a plain one, so that its time and its error stay on its line."""
    tree = ast.parse(code, filename)
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.is_lazy = False
    return tree


@lru_cache(maxsize=32)
def _run_file(path: Path, code: bytes) -> ModuleType:
    name = f"lab_user_{path.stem}"
    module = module_from_spec(ModuleSpec(name, SourceFileLoader(name, str(path))))
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look their module up by name
    try:
        tree = parse_eagerly(code, str(path))
        with _importing_from(path.parent):
            exec(compile(tree, str(path), "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise InputError(
            f"{path.name} cannot be loaded. Its line {line} gives {type(error).__name__}: {cause}"
        ) from None
    return module


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """A file may import its neighbours, and gets its own helpers.py and not an earlier file's."""
    for name in _neighbours:
        if (folder / f"{name}.py").is_file():
            sys.modules.pop(name, None)
    earlier = set(sys.modules)
    sys.path.append(str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        for name in sys.modules.keys() - earlier:
            if getattr(sys.modules[name], "__file__", None) == str(folder / f"{name}.py"):
                _neighbours.add(name)
