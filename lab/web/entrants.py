"""Who may enter a race: the lab's solvers that follow one vector, and the user's own."""

import ast
from collections.abc import Sequence
from pathlib import Path

from lab.core.errors import InputError
from lab.core.user_code import UserCode
from lab.solvers.registry import Solver, find_solver, list_solvers
from lab.web.geometry import Answer

EDITOR_FILE = Path("yours.py")  # what messages and downloads call the code in the page
NEEDS_SCIPY = ("scipy",)  # which the exported site does not have

type Own = Sequence[UserCode]


def reference(code: UserCode) -> str:
    """How an experiment file beside it names this function."""
    return f"{code.path.name}:{code.name}"


def read_solvers(references: Sequence[str]) -> list[UserCode]:
    """The functions that `--solver` names. The page knows a file by its name alone."""
    own = [UserCode.read(each, Path()) for each in dict.fromkeys(references)]
    paths: dict[str, Path] = {}
    for code in own:
        if code.path.name == EDITOR_FILE.name:
            raise InputError(f"The page's editor has the name {EDITOR_FILE}. Rename {code.path}.")
        if (other := paths.setdefault(code.path.name, code.path)) != code.path:
            raise InputError(f"{other} and {code.path} have the same name. Rename one of them.")
    return own


def entrants(own: Own = ()) -> dict[str, Solver]:
    solvers = {name: find_solver(name) for name in list_solvers() if name not in NEEDS_SCIPY}
    with_a_path = {name: solver for name, solver in solvers.items() if solver.kind == "iterative"}
    return with_a_path | {reference(code): _own_solver(code) for code in own}


def _own_solver(code: UserCode) -> Solver:
    solver = find_solver(code.load())
    if solver.kind != "iterative":
        raise InputError(
            f"{reference(code)} has no path to draw. To race, a solver yields one vector after "
            "each step, as in: def my_solver(S, w): ... yield w"
        )
    return solver


def is_optimiser(solver: Solver) -> bool:
    return solver.form.first == "objective"


def describe_entrants(own: Own = ()) -> list[Answer]:
    references = [reference(code) for code in own]
    return [
        {
            "name": name,
            "summary": solver.summary,
            "optimiser": is_optimiser(solver),
            "own": name in references,
        }
        for name, solver in entrants(own).items()
    ]


def written_solvers(text: str) -> list[UserCode]:
    """Each generator function in the editor, except helpers whose name begins with `_`."""
    try:
        module = ast.parse(text)
    except SyntaxError as error:
        place = f"{EDITOR_FILE}, line {error.lineno or 1}"
        raise InputError(f"{place}: {type(error).__name__}: {error.msg}.") from None
    names = [
        function.name
        for function in module.body
        if isinstance(function, ast.FunctionDef)
        and not function.name.startswith("_")
        and any(isinstance(part, ast.Yield | ast.YieldFrom) for part in ast.walk(function))
    ]
    if not names:
        raise InputError(
            "The code has no solver. A solver is a function such as my_solver(S, w) that yields "
            "w after each step."
        )
    return [UserCode(name, EDITOR_FILE, text.encode()) for name in dict.fromkeys(names)]
