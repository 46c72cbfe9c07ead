"""Finds the solvers, views and data sets that a package's files declare."""

import pkgutil
from importlib import import_module


def declared_in[Kind](package: str, kind: type[Kind]) -> dict[str, Kind]:
    """Every object of this kind in the package's modules, by name: a new file is enough."""
    found: dict[str, Kind] = {}
    for entry in pkgutil.iter_modules(import_module(package).__path__, prefix=f"{package}."):
        members = {} if entry.ispkg else vars(import_module(entry.name))
        found |= {name: member for name, member in members.items() if isinstance(member, kind)}
    return dict(sorted(found.items()))
