"""Reads a YAML file, and remembers its lines so that a mistake can be pointed at."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from lab.core.errors import InputError, Location

MAX_BYTES = 1_000_000
MAX_VALUES = 500_000  # once aliases are expanded


@dataclass
class Document:
    content: dict[str, Any]
    path: Path | None = None
    tree: Node | None = None
    other_origins: dict[Location, str] = field(default_factory=dict)  # of values not in the file

    @contextmanager
    def locating(self, everything: bool = True) -> Iterator[None]:
        """Put the file and line before the message of any `InputError` raised in this block.

        With `everything` off, an error that points at no key is left as it is.
        """
        try:
            yield
        except InputError as error:
            place = self._place(error.at) if error.at or everything else ""
            raise InputError(f"{place}: {error}" if place else str(error)) from None

    def _place(self, at: Location) -> str:
        for path, origin in self.other_origins.items():
            if at[: len(path)] == path:
                return origin
        if self.tree is None:
            return ".".join(map(str, at))
        node, line = self.tree, self.tree.start_mark.line
        for key in at:
            if isinstance(node, SequenceNode) and isinstance(key, int) and key < len(node.value):
                node = node.value[key]
                line = node.start_mark.line
            elif isinstance(node, MappingNode):
                entries = {
                    str(name.value): (name.start_mark.line, part) for name, part in node.value
                }
                line, node = entries.get(str(key), (line, node))
        return f"{self.path}, line {line + 1}"


def read_document(path: Path) -> Document:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{path} is past the limit of {MAX_BYTES:,} bytes. Put large data in a CSV file."
        )
    content, tree = _parse(path.read_bytes(), str(path))
    if not isinstance(content, dict):
        found = "is empty" if content is None else "does not hold keys and values"
        raise InputError(f"{path}, line 1: The file {found}. It needs lines like `key: value`.")
    return Document(content, path, tree)


def parse_value(text: str, origin: str) -> Any:
    """One value, written as in a file."""
    return _parse(text, origin)[0]


def dump_yaml(content: Any) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style = None
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(content, text)
    return text.getvalue()


def _parse(source: bytes | str, origin: str) -> tuple[Any, Node | None]:
    yaml = YAML(typ="safe", pure=True)
    try:
        tree = yaml.compose(source)
        if tree is None:
            return None, None
        if _expanded_size(tree, {}) > MAX_VALUES:
            raise InputError(
                f"{origin}: Its aliases expand past the limit of {MAX_VALUES:,} values."
            )
        return yaml.constructor.construct_document(tree), tree
    except DuplicateKeyError as error:
        key = re.sub(r'found duplicate key (".*?") with.*', r"\1", str(error.problem), flags=re.S)
        line = error.problem_mark.line + 1
        raise InputError(
            f"{origin}, line {line}: The key {key} is given twice. Keep one."
        ) from None
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1
        if "\xa0" in (error.problem_mark.buffer or ""):
            raise InputError(
                f"{origin}, line {line}: The text has no-break spaces, as text copied from a web "
                "page does. Replace them with plain spaces."
            ) from None
        unclosed = error.context_mark and re.search("flow|quoted|simple key", error.context or "")
        line = (error.context_mark if unclosed else error.problem_mark).line + 1
        raise InputError(
            f"{origin}, line {line}: This is not valid YAML: {error.problem}. Indent with plain "
            "spaces, close every bracket, and put text that holds ': ' or a Windows path in "
            "single quotes."
        ) from None
    except YAMLError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{origin}: This is not UTF-8 text ({cause}). Save it as UTF-8.") from None
    except RecursionError:
        raise InputError(f"{origin}: It nests too deeply, or an alias holds itself.") from None
    except InputError:
        raise
    except (ValueError, TypeError) as error:  # such as the date 2027-13-01
        raise InputError(f"{origin}: A value cannot be read: {error}. Put it in quotes.") from None


def _expanded_size(node: Node, known: dict[int, int]) -> int:
    if isinstance(node, ScalarNode):
        return 1 + len(node.value) // 100
    if id(node) not in known:
        parts = node.value if isinstance(node, SequenceNode) else chain(*node.value)
        known[id(node)] = 1 + sum(_expanded_size(part, known) for part in parts)
    return known[id(node)]
