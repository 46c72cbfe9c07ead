"""Reads what a function returns: a vector or components, with or without their variances."""

import reprlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.directions import unit

type Answer = tuple[Array, Array | None]  # a component in each row, and the variances if given
ANSWERS = (
    "An answer is a vector, components as rows or columns, or a pair of those and the variances."
)


class Nonsense(Exception):
    """The solver gave something that is not a direction. The text follows "The solver"."""


def read_answer(returned: Any, d: int, times_S: Callable[[Array], Array]) -> Answer:
    """Where the shapes allow several readings, take the one that fits S best."""
    readings = [reading for reading in _readings(returned, d) if reading[0].size]
    if not readings:
        advice = "Use `return`, or `yield w` inside its loop." if returned is None else ANSWERS
        raise Nonsense(
            f"returned {brief(returned)}, where each component needs {d} real numbers. {advice}"
        )
    if len(readings) > 1:
        readings.sort(key=lambda reading: _misfit(reading, times_S))
    components, variances = readings[0]
    if not np.isfinite(components[0]).all():
        raise Nonsense("returned a component that holds NaN or infinity.")
    if not components[0].any():
        raise Nonsense("returned a vector of zeros, which has no direction.")
    return unit(components), variances


def _readings(returned: Any, d: int) -> Iterator[Answer]:
    whole = as_real(returned)
    is_pair = isinstance(returned, tuple | list) and len(returned) == 2
    if whole is not None and not (is_pair and _may_hold_variances(returned, whole)):
        yield from ((rows, None) for rows in _as_rows(whole, d))
    elif is_pair:
        first, second = map(as_real, returned)
        for vectors, values in ((first, second), (second, first)):
            if vectors is not None and values is not None and np.squeeze(values).ndim <= 1:
                fitting = (rows for rows in _as_rows(vectors, d) if len(rows) <= values.size)
                yield from ((rows, values.ravel()[: len(rows)]) for rows in fitting if values.size)


def _may_hold_variances(pair: Any, whole: Array) -> bool:
    """Two parts of one shape are a vector and its variances, unless they are two components."""
    if whole.ndim != 2:
        return whole.ndim > 2 or (whole.shape == (2,) and isinstance(pair[0], np.ndarray))
    are_orthonormal = np.allclose(whole @ whole.T, np.eye(2), atol=1e-3)
    return isinstance(pair, tuple) and not are_orthonormal


def _as_rows(vectors: Array, d: int) -> Iterator[Array]:
    vectors = np.atleast_2d(vectors)
    for rows in (vectors, vectors.T) if vectors.ndim == 2 else ():
        if rows.shape[1] == d and len(rows) <= d:
            yield rows


def _misfit(reading: Answer, times_S: Callable[[Array], Array]) -> float:
    """How far the rows are from being eigenvectors. It needs S, and not the right answer."""
    rows = unit(reading[0])
    images = times_S(rows)
    variances = np.sum(rows * images, axis=1, keepdims=True)
    size = np.nanmax(np.append(np.abs(images), 1e-300))
    across = np.linalg.norm((images - variances * rows) / size, axis=1)
    # In two variables, rows and columns can both be eigenvectors, in opposite orders.
    is_out_of_order = variances[0, 0] < variances[-1, 0]
    misfit = np.nanmean(np.append(across, 0)) + 1e-3 * is_out_of_order
    return float(misfit) if np.isfinite(rows[0]).all() else np.inf


def as_real(value: Any) -> Array | None:
    """A float64 copy, or None if these are not real numbers in rows of equal length."""
    try:
        array = np.array(value)
    except (ValueError, TypeError):
        return None
    if array.dtype.kind == "c" and not array.imag.any():  # as `np.linalg.eig` may return
        array = array.real
    return array.astype(np.float64, copy=False) if array.dtype.kind in "fiu" else None


def brief(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"a {value.dtype} array of shape {value.shape}"
    if isinstance(value, tuple) and any(isinstance(part, np.ndarray) for part in value):
        return f"{len(value)} things ({', '.join(map(brief, value[:4]))})"
    return reprlib.repr(value)
