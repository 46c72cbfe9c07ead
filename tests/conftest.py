import os
import sys

# Tests run side by side in processes; BLAS threads on top of that only fight for the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import matplotlib
import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("lab", derandomize=True, deadline=None, max_examples=20, database=None)
settings.load_profile("lab")
matplotlib.use("agg")  # on a desktop, pyplot would open a window for each figure


@pytest.fixture(autouse=True)
def _close_figures():
    """`plot` opens a pyplot figure, which would outlive its test."""
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture
def cloud_a():
    """Shares 0.8 and 0.2, with PC1 along (1, 1)."""
    return np.array([[2.0, 2], [-2, -2], [1, -1], [-1, 1]])


@pytest.fixture
def cloud_c():
    """Shares 0.8 and 0.2, with PC1 along (1, 0)."""
    return np.array([[2.0, 0], [-2, 0], [0, 1], [0, -1]])


@pytest.fixture
def six_points():
    return np.array([[2, 1], [3, 2], [4, 2.2], [5, 3.2], [6, 3.9], [7, 5]])
