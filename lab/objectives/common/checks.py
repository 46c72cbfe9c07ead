"""One trial of a user's objective, so that a mistake gets one message before any run starts."""

import reprlib
import traceback
import warnings
from numbers import Number
from pathlib import Path

import numpy as np

from lab.core.errors import InputError
from lab.objectives.common.bound import Objective, generic_direction
from lab.objectives.registry import Formula

FOR_AUTOGRAD = (
    "Write it with `import autograd.numpy as np` and with @ for products, without float(), the "
    "math module or assignment into an array. Or else set gradient to central."
)


@np.errstate(all="ignore")
def check_objective(objective: Objective, formula: Formula, d: int, by_autograd: bool) -> None:
    w = generic_direction(d)
    try:
        value = objective.varying_part(w)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"The objective {formula.name} raised {_describe(error, formula)}. It gets a {d} × {d} "
            f"matrix S, which it may not change in place, and a vector w of {d} numbers."
        ) from None
    _check_number(value, formula)
    if not by_autograd:
        return
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "Output seems independent of input")
            objective.gradient(w)
    except Exception as error:
        raise InputError(
            f"Autograd cannot differentiate the objective {formula.name}: it raised "
            f"{_describe(error, formula)}. {FOR_AUTOGRAD}"
        ) from None


def _check_number(value: object, formula: Formula) -> None:
    subject = f"The objective {formula.name}{_place(formula)}"
    if isinstance(value, np.ndarray) and value.ndim:
        raise InputError(
            f"{subject} returned an array of shape {value.shape}, not one number. "
            "Use @ for products, or add the entries up with np.sum."
        )
    if not isinstance(value, Number | np.ndarray):
        raise InputError(
            f"{subject} returned {reprlib.repr(value)}, not one number. "
            "End it with `return` and the value to be minimised."
        )
    if np.asarray(value).dtype.kind not in "fiu" or not np.isfinite(np.asarray(value)):
        raise InputError(
            f"{subject} returned {value!s} for a unit vector, not a finite real number. "
            "Look for a logarithm or root of a negative number, or a division by zero."
        )


def _describe(error: BaseException, formula: Formula) -> str:
    cause = str(error).partition("\n")[0][:200].rstrip(". ")
    return f"{type(error).__name__}{_place(formula, error)}: {cause}"


def _place(formula: Formula, error: BaseException | None = None) -> str:
    """The line of the user's file that raised, or else the one where the function begins."""
    code = getattr(formula.function, "__code__", None)
    if code is None:
        return ""
    frames = traceback.extract_tb(error.__traceback__ if error else None)
    lines = [frame.lineno for frame in frames if frame.filename == code.co_filename]
    return f" ({Path(code.co_filename).name}, line {lines[-1] if lines else code.co_firstlineno})"
