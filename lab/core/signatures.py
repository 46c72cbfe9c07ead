"""The parameters of a user's function, whose annotations may name things that do not exist."""

import inspect
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, get_type_hints


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """Python runs `def f(S: Matrix)` with no Matrix defined, so the lab must read it too."""
    if sys.version_info < (3, 14):  # on Colab, where that definition fails at once
        return inspect.signature(function)
    from annotationlib import Format

    return inspect.signature(function, annotation_format=Format.FORWARDREF)


def annotated_type(parameter: inspect.Parameter, function: Callable[..., Any]) -> Any:
    """What the annotation stands for. One that is absent or undefined allows any value."""
    if parameter.annotation is parameter.empty:
        return Any
    alone = SimpleNamespace(__annotations__={parameter.name: parameter.annotation})
    names = getattr(function, "__globals__", {})
    try:
        return get_type_hints(alone, names, include_extras=True)[parameter.name]
    except NameError:
        return Any
