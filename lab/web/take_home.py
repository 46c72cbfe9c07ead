"""The set-up on the screen, as an experiment file."""

import io
from importlib.util import decode_source
from typing import Any

from ruamel.yaml import YAML

from lab.core.errors import inside
from lab.engine.starts import check_start
from lab.web.bodies import Setup
from lab.web.entrants import Own, reference
from lab.web.geometry import Answer
from lab.web.race import line_up

# For the other views, the runner's own choice of figures is the right one.
FIGURES = {
    "points": ["cloud", "calculation"],
    "regression": ["regression_lines", "calculation"],
    "hand": ["directions", "cloud"],
}


def write_experiment(setup: Setup, own: Own) -> Answer:
    """The experiment, and the files of the user's own solvers that it names."""
    cloud, rules = setup.cloud, setup.rules
    problem = cloud.problem(3 if setup.view == "space" else 2)
    data: dict[str, Any] = {"names": cloud.names, "points": cloud.points}
    if cloud.y_factor != 1:
        data = {"multiply": cloud.factors} | data

    experiment: dict[str, Any] = {"title": "From the explorer", "scale": cloud.scale}
    files = {}
    if rules and rules.solvers:
        with inside("rules"):
            check_start(rules.start, problem)
        entries = [{"name": name} | options for name, (_, options) in line_up(rules, own).items()]
        raced = [code for code in own if reference(code) in rules.solvers]
        files = {code.path.name: decode_source(code.code) for code in raced}
        experiment |= {"start": rules.start, "solvers": entries}
    else:
        experiment |= {"k": problem.d, "solvers": ["svd"]}
    if setup.view in FIGURES:
        experiment["show"] = FIGURES[setup.view]
    return {"yaml": _as_yaml(experiment | {"data": data}), "files": files}


def _as_yaml(experiment: dict[str, Any]) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.dump(experiment, text)
    return text.getvalue()
