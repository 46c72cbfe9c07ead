"""`pca-lab new`: an experiment and a solver file to edit."""

import re
from pathlib import Path

from lab.core.errors import InputError

TEMPLATES = Path(__file__).parent / "templates"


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
