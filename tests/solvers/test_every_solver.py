"""One suite for the whole registry: a new solver is tested by being registered."""

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lab
from lab.data.sets import load_data_set
from lab.solvers.registry import find_solver

# These promise their tolerance only where the gaps are at least 10% of the first eigenvalue.
NEED_WIDE_GAPS = {"autoencoder", "line_search", "oja", "scipy", "sgd", "vr_pca"}
SEEK_PC1 = [name for name in lab.list_solvers() if not find_solver(name).finds_any_eigenvector]


# sgd takes all of its 20,000 steps in nearly every test.
PARAMS = [pytest.param(name, marks=[pytest.mark.slow] * (name == "sgd")) for name in SEEK_PC1]


@pytest.fixture(params=PARAMS, scope="module")
def name(request):
    return request.param


def tolerance(name):
    declared = find_solver(name).agree_within_rad
    return declared if declared > 1e-5 else 1e-6


def variables_for(name, wanted):
    return 2 if name == "closed_form" else wanted


def cloud(eigenvalues, seed, n=40):
    """Data with exactly these eigenvalues, and its true components as rows."""
    rng = np.random.default_rng(seed)
    scores = rng.standard_normal((n, len(eigenvalues)))
    scores = np.linalg.qr(scores - scores.mean(axis=0)).Q * np.sqrt(n - 1)
    axes = np.linalg.qr(rng.standard_normal((len(eigenvalues),) * 2)).Q
    return (scores * np.sqrt(eigenvalues)) @ axes, axes


def distance(found, true):
    """For small angles between unit rows, this is the angle."""
    signs = np.sign(np.sum(found * true, axis=-1, keepdims=True))
    return np.linalg.norm(found - signs * true, axis=-1).max()


def test_finds_every_component_at_the_narrowest_promised_gaps(name):
    spectrum = (
        [1, 0.9, 0.8, 0.7, 0.6] if name in NEED_WIDE_GAPS else [1, 0.99, 1e-3, 1.02e-6, 1.0098e-6]
    )
    spectrum = spectrum[: variables_for(name, 5)]
    X, axes = cloud(spectrum, seed=1)
    fit = lab.solve(X, name, k=len(spectrum))
    assert distance(fit.components, axes) < tolerance(name)
    assert fit.verdict == "agrees"
    assert fit.status == "converged" or name in ("oja", "sgd", "line_search", "scipy")
    np.testing.assert_allclose(fit.variances, spectrum, rtol=max(tolerance(name) ** 2, 1e-8))
    np.testing.assert_allclose(fit.components @ fit.components.T, np.eye(len(axes)), atol=1e-13)


@settings(max_examples=8)
@given(
    seed=st.integers(0, 2**32),
    d=st.integers(2, 6),
    exponent=st.integers(-140, 140),
    offset=st.floats(-1e6, 1e6),
)
def test_is_blind_to_rotation_units_offset_and_row_order(name, seed, d, exponent, offset):
    spectrum = 0.5 ** np.arange(variables_for(name, d))
    X, axes = cloud(spectrum, seed)
    moved = np.random.default_rng(seed).permutation(X + offset) * 10.0**exponent
    fit = lab.solve(moved, name, k=2, seed=seed)
    assert distance(fit.components, axes[:2]) < tolerance(name)
    np.testing.assert_allclose(fit.variances / 100.0**exponent, spectrum[:2], rtol=tolerance(name))


def test_leaves_its_inputs_alone_and_repeats_itself(name, six_points):
    start = np.array([1.0, -3.0])
    six_points.flags.writeable = start.flags.writeable = False
    first, second = (lab.solve(six_points, name, k=2, start=start, seed=4) for _ in range(2))
    assert np.array_equal(first.components, second.components)
    known = [[0.792687, 0.609629], [-0.609629, 0.792687]]
    np.testing.assert_allclose(first.components, known, atol=tolerance(name))
    np.testing.assert_allclose(first.variances, [5.553408, 0.028259], atol=1e-6)


def test_matches_r_on_usarrests(name):
    if name == "closed_form":
        with pytest.raises(lab.InputError, match="exactly two variables"):
            lab.solve(load_data_set("usarrests").values, name)
        return
    fit = lab.solve(load_data_set("usarrests").values, name, k=2, scale=True)
    prcomp = [
        [0.535899474938155, 0.583183634909671, 0.278190874619433, 0.543432091445683],
        [-0.418180865420955, -0.187985604231939, 0.872806193060425, 0.167318635401746],
    ]
    np.testing.assert_allclose(fit.components, prcomp, atol=tolerance(name))
    np.testing.assert_allclose(fit.variances, [2.48024157914949, 0.989765152539841], rtol=1e-6)


HARD = {
    "offset": lambda A: np.tile(A, (5, 1)) + 1e8,
    "far offset": lambda A: np.tile(A, (7, 1)) + 1e15,
    "float32": lambda A: (np.tile(A, (5, 1)) + 1e4).astype(np.float32),
    "tiny": lambda A: A * 1e-150,
    "huge": lambda A: A * 1e150,
    "far integers": lambda A: A.astype(np.int64) + 10**17,
    "integers": lambda A: (A * 2e18).astype(np.int64),
}


@pytest.mark.parametrize("kind", HARD)
def test_survives_numbers_that_break_other_tools(name, kind, cloud_a):
    fit = lab.solve(HARD[kind](cloud_a), name, k=2)
    np.testing.assert_allclose(fit.variances / fit.variances.sum(), [0.8, 0.2], atol=1e-6)
    np.testing.assert_allclose(
        fit.components, np.array([[1, 1], [1, -1]]) / 2**0.5, atol=tolerance(name)
    )


def test_matches_fifty_digit_arithmetic_on_a_thin_offset_cloud(name):
    X = cloud([1, 1e-5], seed=3, n=12)[0] + [1e9, -3e7]
    with mpmath.workdps(50):
        rows = mpmath.matrix(X.tolist())
        centred = rows - mpmath.ones(12, 12) * rows / 12
        values, vectors = mpmath.eigsy(centred.T * centred / 11)
    fit = lab.solve(X, name, k=2)
    exact = np.array(vectors.T.tolist(), dtype=float)[::-1]
    assert distance(fit.components, exact) < tolerance(name)
    np.testing.assert_allclose(
        fit.variances, [float(values[1]), float(values[0])], rtol=tolerance(name)
    )


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ([[0, 2], [0, -2], [1, 0], [-1, 0]], [0, 1]),
        ([[1, -1], [2, -2], [4, -4]], [0.5**0.5, -(0.5**0.5)]),
        ([[1e-20, 2], [-1e-20, -2], [1, 0], [-1, 0]], [0, 1]),
    ],
)
def test_signs_and_upright_clouds(name, points, expected):
    np.testing.assert_allclose(
        lab.solve(points, name).components[0], expected, atol=tolerance(name)
    )


def test_tied_eigenvalues_agree_and_say_so(name):
    d = variables_for(name, 3)
    fit = lab.solve(np.vstack([np.eye(d), -np.eye(d)]), name, k=d)
    assert (fit.status, fit.verdict) == ("converged", "agrees")
    assert "not unique" in fit.reason
    np.testing.assert_allclose(fit.components @ fit.components.T, np.eye(d), atol=1e-13)


@pytest.mark.parametrize("shape", [(4, 7), (5, 300), (9, 1)])
def test_completes_the_basis_when_the_variance_runs_out(name, shape):
    n, d = shape[0], variables_for(name, shape[1])
    rank = min(d, 2)
    rng = np.random.default_rng(0)
    X = cloud([1, 0.4][:rank], seed=0, n=n)[0] @ np.linalg.qr(rng.standard_normal((d, rank))).Q.T
    k = min(d, 7)
    fit = lab.solve(X, name, k=k)
    np.testing.assert_allclose(fit.components @ fit.components.T, np.eye(k), atol=1e-12)
    np.testing.assert_allclose(fit.variances, [1, 0.4, 0, 0, 0, 0, 0][:k], atol=tolerance(name))
    assert fit.verdict == "agrees"


def test_stays_put_when_run_far_past_convergence(name):
    X, axes = cloud([1, 0.3, 0.1][: variables_for(name, 3)], seed=2)
    fit = lab.solve(X, name, tol=0, max_steps=700)
    assert distance(fit.components, axes[:1]) < tolerance(name)
    if name == "scipy":  # it ends by itself, when no step lowers the objective
        return
    direct = find_solver(name).kind == "direct"
    assert (fit.status, fit.steps) == (("converged", 0) if direct else ("max_steps", 700))
