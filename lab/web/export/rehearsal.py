"""Runs under Pyodide during an export, and does once what the page will do.

That shows whether the user's solvers load in a browser. It also shows which modules the page
imports, and those are stored compiled: compiling them would be most of a visitor's wait.
"""

import json
import py_compile
import sys
import tempfile
from importlib.util import cache_from_source
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from lab.core.errors import InputError
from lab.web.entrants import entrants
from lab.web.in_browser import built_in, respond

CLOUD = {"points": [[2, 1], [3, 2], [4, 2.2]], "names": ["x", "y"]}


def rehearse(packages: str, standard_library: str) -> str:
    """Adds the compiled modules to both archives. Returns what went wrong, if anything did."""
    if fault := try_the_requests():
        return fault
    _add_compiled(packages, zipped=False)
    _add_compiled(standard_library, zipped=True)
    return ""


def try_the_requests() -> str:
    try:
        entrants(built_in())
    except InputError as error:
        return (
            f"{error}\nOn the site, a solver is one file that imports only NumPy and autograd. "
            f"It runs on Python {sys.version_info.major}.{sys.version_info.minor}."
        )
    rules = {"solvers": list(entrants()), "start": [-1, 2], "max_steps": 20}
    race = {"cloud": CLOUD, "rules": rules}
    for path, body in [
        ("points", json.dumps(CLOUD)),
        ("race", json.dumps(race)),
        ("experiment", json.dumps(race | {"view": "race"})),
        ("table", "a,b\n1.5,2.5\n3.5,1.5\n2.5,4.5\n"),
    ]:
        if fault := json.loads(respond(path, body.encode(), "")).get("detail"):
            return str(fault)
    return ""


def _add_compiled(archive: str, *, zipped: bool) -> None:
    """Python looks for a compiled module beside its source in a zip, and else in __pycache__."""
    imported = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    home = Path(sys.modules["json"].__path__[0]).parent if zipped else Path.cwd()
    with ZipFile(archive) as old:
        files = {name: old.read(name) for name in old.namelist()}
    for name, source in list(files.items()):
        if name.endswith(".py") and str(home / name) in imported:
            files[f"{name}c" if zipped else cache_from_source(name)] = _compiled(
                source, home / name
            )
    with ZipFile(archive, "w", ZIP_DEFLATED) as new:
        for name, content in files.items():
            new.writestr(name, content)


def _compiled(source: bytes, path: Path) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        text, compiled = Path(scratch, "module.py"), Path(scratch, "module.pyc")
        text.write_bytes(source)
        mode = py_compile.PycInvalidationMode.UNCHECKED_HASH  # unpacking changes a file's time
        py_compile.compile(str(text), str(compiled), str(path), True, invalidation_mode=mode)
        return compiled.read_bytes()
