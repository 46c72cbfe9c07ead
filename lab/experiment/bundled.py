"""The experiments that come with the lab, and the files that `pca-lab new` starts from."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lab.core.errors import InputError, unknown

TEMPLATES = Path(__file__).parent / "templates"


def bundled_folder() -> Path:
    """experiments/: inside the package when installed from a wheel, beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "experiments"
    return installed if installed.is_dir() else package.parent / "experiments"


def bundled_experiments() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled_folder().glob("*.yaml"))}


def find_experiment(given: str | Path) -> Path:
    """A file's path, with or without .yaml, or else a bundled experiment's name."""
    for path in (Path(given), Path(f"{given}.yaml")):
        if path.is_file():
            return path
    bundled = bundled_experiments()
    if str(given) in bundled:
        return bundled[str(given)]
    hint = unknown("experiment", Path(given).stem, bundled)
    raise InputError(f"There is no file {given}. {str(hint).partition('. ')[2]}")


def job_source(given: str | Path | Mapping[str, Any]) -> Path | str:
    """What tells this experiment's folder from another's. A bundled one goes by its name."""
    if isinstance(given, Mapping):
        return ""
    path = find_experiment(given).resolve()
    return path.stem if path.parent == bundled_folder().resolve() else path


def write_starter(path: Path) -> tuple[Path, Path]:
    name = path.name.removesuffix(".yaml")
    if not re.fullmatch(r"\w[\w-]*", name):
        raise InputError(f"{name!r} cannot name a file here. Use letters, digits, _ and -.")
    experiment, solver = path.with_name(f"{name}.yaml"), path.with_name(f"{name}_solver.py")
    files = {experiment: "experiment.yaml", solver: "solver.py.txt"}
    for target in files:
        if target.exists():
            raise InputError(f"{target} exists already. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    for target, template in files.items():
        text = (TEMPLATES / template).read_text(encoding="utf-8")
        target.write_text(text.replace("NAME", name), encoding="utf-8")
    return experiment, solver
