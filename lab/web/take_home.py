"""The set-up on the screen, as an experiment file."""

from typing import Any

from lab.core.errors import inside
from lab.engine.starts import check_start
from lab.experiment.document import dump_yaml
from lab.web.bodies import Setup
from lab.web.geometry import Answer
from lab.web.race import options_by_solver

# For the other views, the runner's own choice of figures is the right one.
FIGURES = {
    "points": ["cloud", "calculation"],
    "regression": ["regression_lines", "calculation"],
    "hand": ["directions", "cloud"],
}


def write_experiment(setup: Setup) -> Answer:
    cloud, rules = setup.cloud, setup.rules
    problem = cloud.problem(3 if setup.view == "space" else 2)
    data: dict[str, Any] = {"names": cloud.names, "points": cloud.points}
    if cloud.y_factor != 1:
        data = {"multiply": cloud.factors} | data

    experiment: dict[str, Any] = {"title": "From the explorer", "scale": cloud.scale}
    if rules and rules.solvers:
        with inside("rules"):
            check_start(rules.start, problem)
        entries = [{"name": name} | options for name, options in options_by_solver(rules).items()]
        experiment |= {"start": rules.start, "solvers": entries}
    else:
        experiment |= {"k": problem.d, "solvers": ["svd"]}
    if setup.view in FIGURES:
        experiment["show"] = FIGURES[setup.view]
    return {"yaml": dump_yaml(experiment | {"data": data})}
