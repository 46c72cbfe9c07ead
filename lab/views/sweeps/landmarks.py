"""The places along a swept key that theory singles out. Tables are one solver's, in key order."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array

if TYPE_CHECKING:
    import pandas as pd


def is_step_size(key: str) -> bool:
    return key.rpartition(".")[2] == "step_size"


def boundaries(table: pd.DataFrame, key: str) -> Array:
    """Where the method turns from stable to unstable, between two of the swept values."""
    x, rate, limit = table[[key, "predicted_rate", "stability_boundary"]].to_numpy(float).T
    # The limit also covers the length of w, which can blow up while the angle would converge.
    has_limit = is_step_size(key) & np.isfinite(limit)
    is_stable = np.where(has_limit, x < limit, rate < 1)
    is_unstable = np.where(has_limit, x >= limit, rate > 1 + 1e-9)
    places = np.flatnonzero(is_stable | is_unstable)
    found = []
    for before, after in pairwise(places):
        if is_stable[before] and is_unstable[after]:
            if has_limit[before]:
                estimate = limit[before]
            elif is_step_size(key):  # past its boundary, plain descent's rate is 2x/boundary − 1
                estimate = 2 * x[after] / (1 + rate[after])
            else:
                estimate = np.interp(1, rate[[before, after]], x[[before, after]])
            found.append(np.clip(estimate, x[before], x[after]))
    return np.array(found)


def best_steps(table: pd.DataFrame, key: str) -> Array:
    """Theory's best step, if the sweep spans it and it is the same for every stable run."""
    best = table["best_step"][table["predicted_rate"] < 1].dropna()
    if not is_step_size(key) or best.empty or best.max() > 1.05 * best.min():
        return np.zeros(0)
    is_spanned = table[key].min() <= best.median() <= table[key].max()
    return np.array([best.median()] if is_spanned else [])
