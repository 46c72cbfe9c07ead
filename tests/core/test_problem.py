import numpy as np
import pytest
from scipy.sparse import csr_array

from lab import InputError
from lab.core.problem import Problem
from lab.solvers.tuning.blocks import Blocks

LAYOUTS = {
    "rows": lambda X: X,
    "columns": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "float32": lambda X: X.astype(np.float32),
    "integers": lambda X: (100 * X).astype(np.int64),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("offset", [0, 5, 1e6])
@pytest.mark.parametrize("shape", [(90_001, 3), (2_003, 140)])
def test_the_matrices_are_numpys_whatever_the_layout(shape, offset, layout):
    X = LAYOUTS[layout](np.random.default_rng(0).standard_normal(shape) + offset)
    exact = X.astype(float) - X[0]
    S = np.cov(exact, rowvar=False)
    np.testing.assert_allclose(Problem(X).covariance, S, atol=1e-12 * S.max())
    np.testing.assert_allclose(Blocks(Problem(X)).covariance(), S, atol=1e-12 * S.max())
    np.testing.assert_allclose(Problem(X).variances, np.diag(S), rtol=1e-12)
    R = np.corrcoef(exact, rowvar=False)
    np.testing.assert_allclose(Blocks(Problem(X, scale=True)).covariance(), R, atol=1e-12)


@pytest.mark.parametrize("offset", [0, 1e6])
@pytest.mark.parametrize("scale", [False, True])
def test_a_wide_table_needs_no_centred_copy(offset, scale):
    X = np.random.default_rng(0).standard_normal((130, 1_200)) + offset
    problem = Problem(X, scale=scale)
    centred, weights = problem.centred, np.random.default_rng(1).random((2, 130))
    np.testing.assert_allclose(Blocks(problem).gram(), centred @ centred.T / 129, atol=1e-12)
    np.testing.assert_allclose(Blocks(problem).weigh_rows(weights), weights @ centred, atol=1e-12)


def test_a_bad_cell_of_a_large_table_is_named():
    X = np.ones((100_001, 3))
    X[-1, 1] = np.inf
    with pytest.raises(InputError, match="row 100001, column 'y' is infinite"):
        Problem(X)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([[1, 2], [3], [4, 5]], "row 1 has 2 and row 2 has 1"),
        ([[1, 2], [3, [4, 5]]], "itself a list"),
        ([[1, 2], [3, "four"]], "row 2, column 2 holds 'four'"),
        (np.ma.masked_equal([[1, 2], [3, 9], [4, 5]], 9), "row 2, column 'y' is missing"),
        (csr_array((10**6, 10**3)), "sparse"),
    ],
)
def test_data_that_is_no_matrix_is_refused_in_our_words(data, message):
    with pytest.raises(InputError, match=message):
        Problem(data)


def test_a_sparse_matrix_is_filled_in(cloud_c):
    np.testing.assert_allclose(Problem(csr_array(cloud_c)).covariance, np.cov(cloud_c.T))
