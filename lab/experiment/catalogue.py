"""Everything that an experiment can name, each with a line about it."""

import inspect
import re

from lab.data.sets import all_data_sets
from lab.experiment.bundled import bundled_experiments
from lab.experiment.document import parse_value
from lab.objectives.registry import formulas
from lab.solvers.registry import find_solver, list_solvers
from lab.views.registry import all_views


def all_names() -> dict[str, dict[str, str]]:
    lessons = {}
    for name, path in bundled_experiments().items():
        # Parsing every lesson whole would take longer than the rest of the list.
        titles = re.findall(r"^title:(.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
        lessons[name] = str(parse_value(titles[0], str(path))) if titles else ""
    return {
        "Solvers": {name: find_solver(name).summary for name in list_solvers()},
        "Objectives": {name: _first_line(each.function) for name, each in formulas().items()},
        "Data sets": {name: data.summary for name, data in all_data_sets().items()},
        "Views": {name: view.title for name, view in all_views().items()},
        "Lessons": lessons,
    }


def _first_line(function: object) -> str:
    return (inspect.getdoc(function) or "").partition("\n")[0]
