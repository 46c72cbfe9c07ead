import numpy as np
import pytest
from sklearn import datasets

import lab
from lab.data.sets import load_data_set


@pytest.mark.parametrize("name", ["iris", "wine", "digits"])
def test_bundled_tables_equal_their_source_and_credit_it(name):
    table = load_data_set(name)
    np.testing.assert_array_equal(table.values, getattr(datasets, f"load_{name}")().data)
    assert "scikit-learn" in table.credit


def test_pearsons_slope():
    (x, y), *_ = lab.solve(load_data_set("pearson_1901").values).components
    assert y / x == pytest.approx(-0.545561, abs=1e-6)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"ratio": 0.9}, [1, 0.9]),
        ({"d": 4, "ratio": 0.6}, [1, 0.6, 0.4, 0.2]),
        ({"d": 5, "n": 3, "ratio": 0.5}, [1, 0.5, 0, 0, 0]),
        ({"eigenvalues": [2, 7, 0]}, [7, 2, 0]),
    ],
)
def test_a_spectrum_is_exact_in_the_sample(options, expected):
    S = np.cov(load_data_set("spectrum", **options).values.T)
    np.testing.assert_allclose(np.linalg.eigvalsh(S)[::-1], expected, atol=1e-13)


def test_an_inexact_spectrum_is_the_populations():
    table = load_data_set("spectrum", n=50_000, ratio=0.3, exact=False)
    assert 1e-4 < np.abs(np.cov(table.values.T) - table.population).max() < 0.03


def test_the_noisy_line_without_noise():
    x, y = load_data_set("noisy_line", noise=0).values.T
    np.testing.assert_allclose([x, y], [np.arange(-9, 10, 2) * 2 / 9, 2 * x + 2])
