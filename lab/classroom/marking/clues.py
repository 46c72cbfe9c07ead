"""Slips that show in a function's text. They cost nothing, and only help to explain a wrong result.

Each rule yields a line and a sentence that is true of that line, whether or not it is the cause.
"""

import ast
from collections.abc import Iterable, Iterator
from itertools import pairwise

from lab.classroom.marking.source import Source
from lab.classroom.marking.statements import needed_for

type Clue = tuple[int, str]
type Loop = ast.For | ast.While
MOST_CLUES = 3
_ONLY_THE_SHAPE = ("len", "shape", "size", "ndim", "zeros_like", "ones_like", "empty_like")


def clues(name: str, source: Source) -> list[str]:
    """For this function and the others that it calls."""
    nodes = [statement.node for statement in needed_for([name], source.statements)]
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    found = [clue for function in functions for rule in _RULES for clue in rule(function)]
    return [f"{sentence}\n{source.quote(line)}" for line, sentence in found[:MOST_CLUES]]


def _unused(function: ast.FunctionDef) -> Iterator[Clue]:
    updated = [node.target for node in _nodes(function, ast.AugAssign)]
    used = _names([function], ast.Load) | _names(updated, ast.Store)
    for parameter in function.args.args:
        if parameter.arg not in used:
            yield function.lineno, f"You never use the argument `{parameter.arg}`."
    for node in _nodes(function, ast.Assign):
        if (name := _target(node)) and name not in used and not name.startswith("_"):
            yield node.lineno, f"You work out `{name}`, and never use it."
    for line in _nodes(function, ast.Expr):
        if isinstance(line.value, ast.BinOp | ast.Compare):
            yield line.lineno, "The result of this line is not kept."


def _single_pass(function: ast.FunctionDef) -> Iterator[Clue]:
    for loop in _loops(function):
        if not _nodes(loop, ast.Continue):
            for node in loop.body:
                if isinstance(node, ast.Return | ast.Break):
                    yield node.lineno, "This line is inside a loop, and ends it on its first pass."


def _shared_rows(function: ast.FunctionDef) -> Iterator[Clue]:
    for node in _nodes(function, ast.BinOp):
        match node:
            case ast.BinOp(ast.List([ast.List() | ast.BinOp(ast.List())]), ast.Mult()):
                yield node.lineno, "`*` repeats one list, so a change to one row changes them all."


def _no_copy(function: ast.FunctionDef) -> Iterator[Clue]:
    cells = [node for node in _nodes(function, ast.Subscript) if isinstance(node.ctx, ast.Store)]
    updated = [node.target for node in _nodes(function, ast.AugAssign)]
    written_into = {_root(target) for target in (*cells, *updated)}
    for node in _nodes(function, ast.Assign):
        if isinstance(node.value, ast.Name) and _target(node):
            for name in sorted(written_into & {_target(node), node.value.id})[:1]:
                what = f"`=` copies no array, so writing into `{name}` changes both names."
                yield node.lineno, what


def _never_reset(function: ast.FunctionDef) -> Iterator[Clue]:
    """A sum or a nudge that each pass of a loop uses, and leaves for the next pass to add to."""
    for loop in _loops(function):
        set_afresh = {_target(node) for node in _nodes(loop, ast.Assign)}
        updates = _nodes(loop, ast.AugAssign)
        changed = [_root(node.target) for node in updates]
        for node, name in zip(updates, changed, strict=True):
            is_inner_sum = isinstance(node.target, ast.Name) and node not in loop.body
            is_nudge = isinstance(node.target, ast.Subscript) and node in loop.body
            is_kept = name not in set_afresh and changed.count(name) == 1
            others = [each for each in loop.body if node not in ast.walk(each)]
            if (is_inner_sum or is_nudge) and is_kept and name in _names(others, ast.Load):
                yield node.lineno, f"`{name}` is not reset, so it keeps what earlier passes added."


def _out_of_date(function: ast.FunctionDef) -> Iterator[Clue]:
    for loop in _loops(function):
        changing, read = _names([loop], ast.Store), _names([loop], ast.Load)
        for node in function.body:
            if isinstance(node, ast.Assign) and node.lineno < loop.lineno:
                name, sources = _target(node), _values_read(node.value) & changing
                if name in read - changing and sources and loop in function.body:
                    moving = f"`{min(sources)}`, which the loop then changes"
                    yield node.lineno, f"`{name}` is worked out only once, from {moving}."


def _changed_between(function: ast.FunctionDef) -> Iterator[Clue]:
    """As in `a = a / hypot(a, b)` and then `b = b / hypot(a, b)`."""
    for block in (function, *_loops(function)):
        for first, second in pairwise(block.body):
            name, other = _target(first), _target(second)
            earlier = {ast.unparse(call) for call in _nodes(first, ast.Call)}
            for call in _nodes(second, ast.Call) if name and other and name != other else ():
                if ast.unparse(call) in earlier and name in _names([call], ast.Load):
                    yield second.lineno, f"This line gets the new `{name}`, from the line above."
                    break


_RULES = (
    _single_pass,
    _shared_rows,
    _no_copy,
    _never_reset,
    _changed_between,
    _unused,
    _out_of_date,
)


def _nodes[Node: ast.AST](within: ast.AST, kind: type[Node]) -> list[Node]:
    return [node for node in ast.walk(within) if isinstance(node, kind)]


def _loops(function: ast.FunctionDef) -> list[Loop]:
    return [*_nodes(function, ast.For), *_nodes(function, ast.While)]


def _names(parts: Iterable[ast.AST], use: type[ast.expr_context]) -> set[str]:
    names = (node for part in parts for node in _nodes(part, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, use)}


def _target(statement: ast.stmt) -> str:
    """The one plain name that a statement sets, if it does."""
    match statement:
        case ast.Assign([ast.Name(name)]) | ast.AugAssign(ast.Name(name)):
            return name
    return ""


def _root(target: ast.expr) -> str:
    return _root(target.value) if isinstance(target, ast.Subscript) else ast.unparse(target)


def _values_read(node: ast.AST) -> set[str]:
    """The names whose numbers an expression depends on, and not just their shape."""
    asked_for = node.func if isinstance(node, ast.Call) else node
    if isinstance(node, ast.Name):
        return {node.id}
    if getattr(asked_for, "attr", getattr(asked_for, "id", "")) in _ONLY_THE_SHAPE:
        return set()
    return set[str]().union(*map(_values_read, ast.iter_child_nodes(node)))
