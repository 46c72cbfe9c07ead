"""A file's top-level statements, and which of them a function needs in order to run."""

import ast
import dis
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from types import CodeType

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)


@dataclass(frozen=True, eq=False)
class Statement:
    place: int
    node: ast.stmt

    @property
    def line(self) -> int:
        decorators = getattr(self.node, "decorator_list", ())
        return min(each.lineno for each in (self.node, *decorators))

    @cached_property
    def imports(self) -> bool:
        return any(isinstance(node, _IMPORTS) for node in self._nodes)

    @property
    def is_declaration(self) -> bool:
        return isinstance(self.node, (*_DEFINITIONS, *_IMPORTS))

    @property
    def only_defines(self) -> bool:
        """Whether it gives a name a value, and calls nothing that could run for ever."""
        calls = any(isinstance(node, ast.Call) for node in self._nodes)
        return self.is_declaration or (isinstance(self.node, ast.Assign) and not calls)

    @property
    def is_empty(self) -> bool:
        """Whether it is a function with nothing in it but a docstring, `pass` or `...`."""
        return isinstance(self.node, ast.FunctionDef) and all(
            isinstance(each, ast.Pass)
            or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
            for each in self.node.body
        )

    @cached_property
    def affects_all(self) -> bool:
        """`from ... import *` may bind any name, and `__future__` changes how code is read."""
        imports = [node for node in self._nodes if isinstance(node, ast.ImportFrom)]
        return any(each.module == "__future__" or each.names[0].name == "*" for each in imports)

    @cached_property
    def binds(self) -> set[str]:
        if isinstance(self.node, _DEFINITIONS):
            return {self.node.name}
        return _names(self._codes[:1], "STORE_NAME")

    @cached_property
    def uses(self) -> set[str]:
        return _names(self._codes, "LOAD_NAME", "LOAD_GLOBAL")

    @cached_property
    def alters(self) -> set[str]:
        """The global names that it sets from inside a function, or whose parts it sets."""
        wholes = set()
        for node in self._nodes:
            if isinstance(getattr(node, "ctx", None), ast.Store) and not isinstance(node, ast.Name):
                while isinstance(node, ast.Attribute | ast.Subscript):
                    node = node.value
                wholes.add(getattr(node, "id", ""))
        return (wholes & self.uses) | _names(self._codes, "STORE_GLOBAL")

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.node))

    @cached_property
    def _codes(self) -> list[CodeType]:
        """The compiler knows which names are global. The statement's own code comes first."""
        try:
            with warnings.catch_warnings(action="ignore"):
                code = compile(ast.Module([self.node], []), "", "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError):
            return []
        return list(_nested(code))


def statements_of(code: str) -> list[Statement]:
    with warnings.catch_warnings(action="ignore"):
        return [Statement(place, node) for place, node in enumerate(ast.parse(code).body)]


def needed_for(names: Iterable[str], statements: list[Statement]) -> list[Statement]:
    """Whatever defines these names, what that uses in turn, and whatever may change any of it."""
    needed, kept = set(names), set[Statement]()
    changeable = set[str]()  # a mention of one of these, such as `steps.append(1)`, may matter
    while more := [
        each
        for each in statements
        if each not in kept
        and (
            each.affects_all
            or needed & (each.binds | each.alters)
            or (not each.is_declaration and changeable & each.uses)
        )
    ]:
        kept.update(more)
        for each in more:
            needed |= each.uses
        for each in kept:
            if each.is_declaration:
                changeable |= each.binds if each.alters & needed else set()
            elif not each.imports:
                changeable |= each.binds & needed
    return [each for each in statements if each in kept]


def as_typed(code: str, statements: Iterable[Statement]) -> list[str]:
    """The lines of each statement, with their comments."""
    lines = code.split("\n")
    spans = dict.fromkeys((each.line - 1, each.node.end_lineno) for each in statements)
    return ["\n".join(lines[first:last]) for first, last in spans]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _names(codes: list[CodeType], *operations: str) -> set[str]:
    return {
        instruction.argval
        for code in codes
        for instruction in dis.get_instructions(code)
        if instruction.opname in operations
    }
