"""Arguments and results as JSON, which is all that crosses the fence. Unpacking runs no code."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

MAX_NUMBERS = 200_000  # in one array
MAX_PARTS = 10_000  # in one list
MAX_DEPTH = 8
MAX_TEXT = 300


@dataclass(frozen=True)
class Other:
    """Stands for a value that is made of neither numbers nor text."""

    description: str


def as_numbers(value: Any) -> Any:
    """A new array of real numbers, or None if the value is anything else."""
    try:
        array = np.asarray(value)
        if array.size > MAX_NUMBERS or array.dtype.kind not in "bfiucO":
            return None
        if array.dtype.kind == "c":  # np.linalg.eig returns real numbers in a complex type
            finite = array[np.isfinite(array)]  # a division by zero spoils both parts
            is_real = np.abs(finite.imag).max(initial=0) <= 1e-8 * np.abs(finite).max(initial=0)
            return array.real.astype(float) if is_real else None
        if array.dtype.kind == "O" and any(part is None for part in array.flat):
            return None  # NumPy would make NaN of it
        return array.astype(float)
    except (ValueError, TypeError, OverflowError):
        return None


def describe(value: Any) -> str:
    if isinstance(value, Other):
        return value.description
    if value is None:
        return "None"
    if isinstance(value, int | float):
        return "a single number"
    if isinstance(shape := getattr(value, "shape", None), tuple):
        return f"an array of shape {shape}" if shape else "a single number"
    size = f" of {len(value)} items" if isinstance(value, tuple | list | dict) else ""
    return f"a {type(value).__name__}{size}"


def pack(value: Any, depth: int = 0) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | float):
        return value
    if isinstance(value, int) and abs(value) < 2**63:
        return value
    if isinstance(value, str):
        return value[:MAX_TEXT]
    if isinstance(value, tuple | list | Mapping) and len(value) <= MAX_PARTS and depth < MAX_DEPTH:
        if isinstance(value, Mapping):
            return {"dict": {str(key): pack(part, depth + 1) for key, part in value.items()}}
        parts = [pack(part, depth + 1) for part in value]
        return {"tuple": parts} if isinstance(value, tuple) else parts
    array = as_numbers(value)
    if array is None:
        is_complex = getattr(value, "dtype", None) == np.complex128
        return {"other": "complex numbers" if is_complex else describe(value)}
    is_whole = isinstance(value, np.ndarray) and value.dtype.kind in "biu"
    return {
        "numbers": base64.b64encode(array.astype("<f8").tobytes()).decode(),
        "shape": array.shape,
        "type": value.dtype.name if is_whole else "float64",
    }


def unpack(sent: Any) -> Any:
    if isinstance(sent, list):
        return [unpack(part) for part in sent]
    if isinstance(sent, str):
        return printable(sent)
    if not isinstance(sent, dict):
        return sent
    if "tuple" in sent:
        return tuple(unpack(part) for part in sent["tuple"])
    if "dict" in sent:
        return {printable(key): unpack(part) for key, part in dict(sent["dict"]).items()}
    if "other" in sent:
        return Other(printable(sent["other"]))
    kind = np.dtype(str(sent["type"]))
    if kind.kind not in "biuf":
        raise ValueError("only real numbers are sent")
    numbers = np.frombuffer(base64.b64decode(sent["numbers"]), "<f8")
    return numbers.reshape(sent["shape"]).astype(kind)


def printable(text: object) -> str:
    """A student's text, without the characters that would steer a terminal."""
    return "".join(each if each.isprintable() else " " for each in str(text)[:MAX_TEXT])
