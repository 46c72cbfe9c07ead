import numpy as np
import pytest

import lab
from lab.analysis import parallel, retention
from lab.analysis.advice import recommend, rules


def test_thresholds_match_rs_simulation():
    # R 4.2.2, from 2,000 tables the size of Harman74.cor
    np.testing.assert_allclose(
        parallel.noise_thresholds(145, 24)[:5], [1.965, 1.785, 1.658, 1.559, 1.471], atol=0.015
    )


@pytest.mark.parametrize(("n", "d"), [(12, 5), (6, 30), (40, 300), (150, 110)])
def test_thresholds_match_simulated_tables(n, d):
    tables = np.random.default_rng(1).standard_normal((300, n, d))
    tables = (tables - tables.mean(axis=1, keepdims=True)) / tables.std(axis=1, keepdims=True)
    values = np.linalg.svd(tables, compute_uv=False)[:, : min(n - 1, d)] ** 2 / n
    expected = np.percentile(values, 95, axis=0)
    np.testing.assert_allclose(parallel.noise_thresholds(n, d), expected, atol=0.04 * expected[0])


def test_noise_is_kept_one_time_in_twenty():
    tables = np.random.default_rng(2).standard_normal((400, 50, 10))
    kept = [lab.pca(X).parallel_analysis["n_components"] > 0 for X in tables]
    assert 0.02 < np.mean(kept) < 0.09


def test_cross_validation_leaves_each_cell_out_of_its_own_prediction():
    rng = np.random.default_rng(3)
    rows, components = rng.standard_normal((7, 5)), np.linalg.qr(rng.standard_normal((5, 3)))[0].T
    expected = np.zeros(4)
    for k, cell in np.ndindex(4, 5):
        others = np.arange(5) != cell
        scores = rows[:, others] @ np.linalg.pinv(components[:k, others])
        expected[k] += ((scores @ components[:k, cell] - rows[:, cell]) ** 2).sum()
    np.testing.assert_allclose(retention._cell_errors(rows, components), expected, rtol=1e-10)


def test_every_rule_finds_three_strong_factors():
    rng = np.random.default_rng(4)
    X = np.repeat(rng.standard_normal((300, 3)), 5, axis=1) + 0.3 * rng.standard_normal((300, 15))
    assert rules(lab.pca(X, k=1))["keeps"].tolist() == [3] * 5
    assert recommend(lab.pca(X)).k == 3
    assert recommend(lab.pca(rng.standard_normal((300, 15)))).k == 0


def test_cautions_name_what_decides_pc1():
    X = np.random.default_rng(5).standard_normal((40, 3))
    assert lab.pca(X, scale=False).cautions == lab.pca(X * [1, 100, 1]).cautions == []
    (units,) = lab.pca(X * [1, 100, 1], scale=False).cautions
    assert "units of 'y'" in units
    X[6] = 30
    (row,) = lab.pca(X).cautions
    assert "One row decides PC1. The row number 7" in row
