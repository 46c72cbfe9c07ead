import tracemalloc

import numpy as np
import pytest

import lab
from lab.core.directions import angle_between
from lab.core.problem import Problem
from lab.solvers.tuning.blocks import Blocks
from lab.solvers.tuning.eigenpairs import block_lanczos, leading_eigenpairs


def planted(n, d, eigenvalues, offset=0.0):
    """Data whose sample covariance has exactly these eigenvalues, and their vectors."""
    rng = np.random.default_rng(0)
    noise = rng.standard_normal((n, len(eigenvalues)))
    scores = np.linalg.qr(noise - noise.mean(axis=0))[0]
    axes = np.linalg.qr(rng.standard_normal((d, len(eigenvalues))))[0].T
    return scores * np.sqrt(np.multiply(eigenvalues, n - 1)) @ axes + offset, axes


@pytest.mark.parametrize("offset", [0, 3])
@pytest.mark.parametrize(
    ("n", "d", "eigenvalues", "k"),
    [
        (60_001, 5, [5, 4, 3, 2, 1], 5),
        (3_000, 100, 1 / np.arange(1, 101), 10),
        (900, 500, 1 / np.arange(1, 501), 3),
        (130, 3_000, 1 / np.arange(1, 130), 10),
        (130, 3_000, 1 / np.arange(1, 130), 129),
        (20_000, 13, 10.0 ** -np.arange(13), 13),
        (2_000, 40, np.geomspace(1, 1e-11, 40), 40),
        (20, 300, 10.0 ** -np.arange(13), 13),
        (500, 3, [1, 2.005e-6, 2e-6], 2),
    ],
)
def test_every_route_finds_the_planted_components(n, d, eigenvalues, k, offset):
    X, axes = planted(n, d, eigenvalues, offset)
    fit = lab.solve(X, "auto", k=k)
    assert angle_between(fit.components, axes[:k]).max() < 1e-8
    np.testing.assert_allclose(fit.variances, eigenvalues[:k], rtol=1e-8)


@pytest.mark.parametrize(("n", "d"), [(50, 6), (5, 40), (900, 500)])
def test_components_past_the_rank_are_orthonormal(n, d):
    fit = lab.solve(planted(n, d, [2, 1])[0], "auto", k=6)
    np.testing.assert_allclose(fit.components @ fit.components.T, np.eye(6), atol=1e-12)
    np.testing.assert_allclose(fit.variances, [2, 1, 0, 0, 0, 0], atol=1e-24, rtol=1e-12)


@pytest.mark.parametrize("unit", [1, 1e-50])
@pytest.mark.parametrize("repeats", [1, 3, 8])
def test_lanczos_does_not_miss_a_repeated_eigenvalue(repeats, unit):
    diagonal = np.array([*[1] * repeats, *0.99 ** np.arange(1, 12), *np.zeros(500)]) * unit
    values, _ = leading_eigenpairs(np.diag(diagonal), repeats + 1)
    np.testing.assert_allclose(values[: repeats + 1], diagonal[: repeats + 1], rtol=1e-12)


@pytest.mark.parametrize(
    "diagonal", [np.linspace(2, 1, 720), np.linspace(2, 1, 1200), np.ones(1200)]
)
def test_a_flat_spectrum_goes_to_a_direct_method(diagonal):
    values, vectors = leading_eigenpairs(np.diag(diagonal), 3)
    np.testing.assert_allclose(values[:3], diagonal[:3], rtol=1e-12)
    np.testing.assert_allclose(vectors * diagonal, values[:3, None] * vectors, atol=1e-12)


@pytest.mark.parametrize("offset", [0.1, 10])
def test_lanczos_can_do_without_the_matrix(offset):
    X, axes = planted(300, 500, 0.5 ** np.arange(60), offset)
    _, vectors = block_lanczos(Blocks(Problem(X)).times_covariance, 500, 2)
    assert angle_between(vectors, axes[:2]).max() < 1e-9


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_no_second_copy_of_a_tall_table(scale, dtype):
    X = planted(100_000, 20, np.geomspace(1, 1e-9, 20), offset=1)[0].astype(dtype)
    lab.solve(X[:30], "auto")
    tracemalloc.start()
    lab.solve(X, "auto", k=20, scale=scale)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.size * 8 / 4


def test_a_wide_tables_weak_components_are_perpendicular():
    X, _ = planted(30, 200, np.geomspace(1, 3e-6, 8))
    components = lab.solve(X, "auto", k=8).components
    np.testing.assert_allclose(components @ components.T, np.eye(8), atol=1e-14)
