import numpy as np
import pandas as pd
import pytest

import lab
from lab import InputError

R = np.array([[1, 0.5, 0.3], [0.5, 1, 0.2], [0.3, 0.2, 1]])


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("solver", ["auto", "svd", "power"])
def test_a_matrix_gives_what_its_rows_give(scale, solver):
    X = np.random.default_rng(0).standard_normal((40, 3)) @ R * [1, 10, 100]
    rows = lab.pca(X, scale=scale).to_dict()
    matrix = lab.pca(cov=np.cov(X.T), n=40, scale=scale, solver=solver).to_dict()
    for field in "eigenvalues", "components", "loadings", "correlations", "rows_used":
        np.testing.assert_allclose(matrix[field], rows[field], atol=1e-6)
    assert matrix["scores"] is None
    assert matrix["parallel_analysis"] == rows["parallel_analysis"]


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\na,1,.5,.3\nb,.5,1,.2\nc,.3,.2,1",
        ",a,b,c\na,1\nb,.5,1\nc,.3,.2,1",
        "Table 2\n\n;a;b;c\na;1;0,5;0,3\nb;;1;0,2\nc;;;1",
        "a,b,c\n1,,\n.5,1,\n.3,.2,1",
        "1\n.5,1\n.3,.2,1",
        "a,1\nb,.5,1\nc,.3,.2,1",
        ",1,2,3\n1,1\n2,.5,1\n3,.3,.2,1",
        ",a,b,c\nc,.3,.2,1\na,1,.5,.3\nb,.5,1,.2",
        ",a,group,id\na,1\ngroup,.5,1\nid,.3,.2,1",
    ],
)
def test_a_matrix_as_published(tmp_path, text):
    (tmp_path / "r.csv").write_text(text)
    result = lab.pca(cov=tmp_path / "r.csv", n=50)
    np.testing.assert_allclose(result.loadings @ result.loadings.T, R, atol=1e-14)


@pytest.mark.parametrize(
    "text",
    [
        "Table 2\n,1,2,3\n1. a,—,,\n2. b,.5**,—,\n3. c,.3*,.2,—\nNote. N = 50, *p < .05",
        "Variable,M,SD,1,2,3\na,3.1,1.1,1,,\nb,2.2,.9,.5,1,\nc,4,.8,.3,.2,1",
        ",a,b,c\na,-,.5**,.3**\nb,,-,.2*\nc,,,-",
        ",a,b,c\na,1,-,-\nb,.5,1,-\nc,.3,.2,1",
    ],
)
def test_a_matrix_as_a_journal_prints_it(tmp_path, text):
    (tmp_path / "r.csv").write_text(text, encoding="utf-8")
    result = lab.pca(cov=tmp_path / "r.csv", n=50)
    assert result.variables == ["a", "b", "c"]
    np.testing.assert_allclose(result.loadings @ result.loadings.T, R, atol=1e-14)


def test_a_triangle_without_its_diagonal_is_not_taken_for_a_smaller_matrix():
    triangle = pd.DataFrame([[0.5, None], [0.3, 0.4]], ["b", "c"], ["a", "b"])
    with pytest.raises(InputError, match="name different variables"):
        lab.pca(cov=triangle, n=50)


def test_a_matrix_is_not_taken_for_observations(tmp_path):
    pd.DataFrame(R, list("abc"), list("abc")).to_csv(tmp_path / "r.csv")
    with pytest.raises(InputError, match="--cov"):
        lab.pca(tmp_path / "r.csv")


def test_every_component_of_a_tie_is_named():
    assert lab.pca(cov=np.eye(3), n=50).notes[0].startswith("PC1 to PC3 have the same variance")


def test_variables_can_be_chosen():
    result = lab.pca(cov=pd.DataFrame(R, list("abc"), list("abc")), n=50, exclude=["b"])
    assert result.variables == ["a", "c"]
    np.testing.assert_allclose(result.eigenvalues, [1.3, 0.7])


def test_rounding_is_allowed_for():
    rounded = np.corrcoef(np.random.default_rng(0).standard_normal((20, 8))).round(2)
    assert np.linalg.eigvalsh(rounded)[0] < -0.005
    result = lab.pca(cov=rounded, n=8)
    assert "rounding" in result.notes[0]
    np.testing.assert_allclose(result.eigenvalues, np.linalg.eigvalsh(rounded)[::-1], atol=0.03)
    assert result.cumulative_ratio[-1] == pytest.approx(1)
    assert len(result.to_dict()["parallel_analysis"]["thresholds"]) == 7


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1, 0.5], [0.4, 1]], "not symmetric: row 'x', column 'y'"),
        ([[1, 2], [2, 1]], "not positive semi-definite"),
        ([[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]], "not positive semi-definite"),
        ([[1e12, 0, 0], [0, 1e-6, 2e-6], [0, 2e-6, 1e-6]], "not positive semi-definite"),
        ([[1, 0], [0, -1]], "variance of 'y'"),
        ([[0, 1], [1, 1]], "not positive semi-definite"),
        ([[1, None], [None, 1]], "row 'x', column 'y'"),
        ([[1, 0, 0], [0, 1, 0]], "square"),
        ([[0, 0], [0, 0]], "no variance"),
    ],
)
def test_an_impossible_matrix_is_refused_by_name(matrix, message):
    with pytest.raises(InputError, match=message):
        lab.pca(cov=matrix, n=20)
