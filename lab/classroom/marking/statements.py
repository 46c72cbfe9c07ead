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

    def sets_any(self, names: set[str]) -> bool:
        return self.affects_all or not names.isdisjoint(self.binds | self.alters)

    def ways_to_change(self, names: set[str]) -> set[str]:
        """Those of its own names through which other code could change one of these."""
        if self.is_declaration:
            return self.binds if self.alters & names else set()
        return set() if self.imports else self.binds & names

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


def defining(names: Iterable[str], statements: list[Statement]) -> list[Statement]:
    """Whatever sets these names or their parts, and what that uses in turn."""
    needed, kept = set(names), set[Statement]()
    while more := {each for each in statements if each.sets_any(needed)} - kept:
        kept |= more
        needed = needed.union(*(each.uses for each in more))
    return [each for each in statements if each in kept]


def needed_for(names: Iterable[str], statements: list[Statement]) -> list[Statement]:
    """Their definitions, and any mention that may change them, such as `steps.append(1)`."""
    needed, kept = set(names), set[Statement]()
    actions = [each for each in statements if not each.is_declaration]
    while True:
        changeable = {name for each in kept for name in each.ways_to_change(needed)}
        mentions = [each for each in actions if changeable & each.uses]
        more = {*defining(needed, statements), *mentions} - kept
        if not more:
            return [each for each in statements if each in kept]
        kept |= more
        needed = needed.union(*(each.uses for each in more))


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
