import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lab
from lab import InputError
from lab.data.sets import load_data_set
from lab.views.variance_lost import describe_loss

ROOT_HALF = 0.5**0.5


@pytest.fixture
def arrests():
    return load_data_set("usarrests", np.random.default_rng(0)).values


@pytest.mark.parametrize(
    ("scale", "eigenvalues", "first", "scores"),
    [  # R 4.2.2's prcomp(USArrests), with our signs
        (
            True,
            [2.48024157914949, 0.989765152539841, 0.35656318058083, 0.173430087729835],
            [0.535899474938155, 0.583183634909671, 0.278190874619433, 0.543432091445683],
            [0.975660448333606, -1.12200121043341, -0.439803661285308, -0.154696580989146],
        ),
        (
            False,
            [7011.1148510236, 201.992366322613, 42.1126507553388, 6.1642461841632],
            [0.0417043206282872, 0.995221281426497, 0.0463357461197108, 0.0751555005855468],
            [64.8021636817436, -11.4480073977837, -2.49493284038366, 2.40790093375486],
        ),
    ],
)
def test_the_numbers_are_rs(arrests, scale, eigenvalues, first, scores):
    result = lab.pca(arrests, scale=scale)
    np.testing.assert_allclose(result.eigenvalues, eigenvalues, rtol=1e-12)
    np.testing.assert_allclose(result.components[0], first, rtol=1e-10)
    np.testing.assert_allclose(result.scores[0], scores, rtol=1e-10)
    assert result.kaiser["n_components"] == result.parallel_analysis["n_components"] == 1


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        lambda A: np.tile(A, (5, 1)) + 1e8,
        lambda A: (np.tile(A, (5, 1)) + 1e4).astype(np.float32),
        lambda A: A * 1e-150,
        lambda A: A * 1e150,
        lambda A: A * 1e-20,
        lambda A: A.astype(np.int64) * 4 * 10**18,
    ],
)
def test_offsets_and_scales_change_nothing(cloud_a, change, scale):
    result = lab.pca(change(cloud_a), scale=scale, whiten=True)
    document = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    np.testing.assert_allclose(document["explained_ratio"], [0.8, 0.2], rtol=1e-12)
    np.testing.assert_allclose(document["components"][0], [ROOT_HALF] * 2, rtol=1e-12)
    np.testing.assert_allclose(document["correlations"][0], [0.8**0.5, 0.2**0.5], rtol=1e-12)
    np.testing.assert_allclose(np.var(document["scores"], axis=0, ddof=1), 1, rtol=1e-12)


@given(st.integers(3, 12), st.integers(2, 9), st.booleans(), st.booleans())
def test_each_quantity_meets_its_definition(n, d, scale, whiten):
    rng = np.random.default_rng(n * d)
    X = rng.standard_normal((n, d)) * rng.uniform(1, 9, d) + 4
    result = lab.pca(X, scale=scale, whiten=whiten)
    spreads = X.std(axis=0, ddof=1) if scale else 1
    close = lambda a, b: np.testing.assert_allclose(a, b, atol=1e-9)  # noqa: E731
    assert result.k == min(n - 1, d)
    close(result.transform(X), result.scores)
    close(result.inverse_transform(result.scores), X)
    close(result.correlations, np.corrcoef(X, result.scores, rowvar=False)[:d, d:])
    close(result.loadings @ result.loadings.T, np.cov(X / spreads, rowvar=False))
    close([*result.cos2.sum(axis=1), *result.row_cos2.sum(axis=1)], 1)
    close([*result.contributions.sum(axis=0), *result.row_contributions.sum(axis=0)], 1)
    for k in range(1, result.k + 1):
        fewer = lab.pca(X, k, scale, whiten=whiten)
        lost = X - fewer.inverse_transform(fewer.scores)
        close(fewer.reconstruction_error[-1], ((lost / spreads) ** 2).sum() / (n - 1))
        close(fewer.lost_spread[:, -1], lost.std(axis=0, ddof=1))
        close(fewer.explained_ratio, result.explained_ratio[:k])
        assert fewer.parallel_analysis == result.parallel_analysis


def test_a_constant_column_is_named_and_left_out():
    X = np.array([[1, 2, 0.1], [2, 4, 0.1], [3, 6, 0.1]])
    result = lab.pca(X)
    assert result.variables == ["x", "y"]
    assert "'z'" in result.notes[0]
    assert result.explained_ratio[0] == pytest.approx(1)
    np.testing.assert_allclose(result.inverse_transform(result.transform(X)), X)
    document = lab.pca(X, scale=False).to_dict()
    assert json.loads(json.dumps(document, allow_nan=False))["correlations"][2] == [0, 0]


@pytest.mark.parametrize("solver", ["auto", "eigh", "power"])
@pytest.mark.parametrize(("dtype", "offset"), [(float, 0), (float, 1e6), (np.float32, 10)])
def test_a_null_component_is_not_whitened(solver, dtype, offset):
    xy = (np.random.default_rng(0).standard_normal((30, 2)) + offset).astype(dtype)
    result = lab.pca(np.column_stack([xy, xy.sum(axis=1)]), solver=solver, whiten=True)
    np.testing.assert_allclose(result.scores.var(axis=0, ddof=1), [1, 1, 0], atol=1e-8)
    assert "rank 2" in result.notes[0]


def test_a_small_but_real_component_is_whitened(cloud_c):
    scores = lab.pca(cloud_c * [1e5, 1e-4], scale=False, whiten=True).scores
    np.testing.assert_allclose(scores.var(axis=0, ddof=1), 1)


@pytest.mark.parametrize(("k", "kept"), [(0.8, 1), (0.81, 2), (1.0, 2), (1, 1), (np.int8(2), 2)])
def test_k_is_a_count_or_a_share(cloud_c, k, kept):
    assert lab.pca(cloud_c, k, scale=False).k == kept


def test_ties_are_pointed_out():
    result = lab.pca(np.vstack([np.eye(3), -np.eye(3)]))
    assert "not unique" in result.notes[0]
    assert result.kaiser == {"n_components": 0}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"table": [[1, 2]]}, "two rows"),
        ({"table": [[1, 2], [1, 2]]}, "identical"),
        ({"table": [[1, 2], [np.inf, 1], [3, 3]]}, "row 2, column 'x'.*infinite"),
        ({"table": [[1, 2], [3]]}, "equal length"),
        ({"table": np.eye(3), "k": 3}, "3 rows have at most 2"),
        ({"table": np.eye(3), "k": 1.5}, "share"),
        ({"table": np.eye(3), "k": float("nan")}, "share"),
        ({"table": np.eye(3), "solver": "svdd"}, "Did you mean 'svd'"),
        ({"table": np.eye(3), "n": 3}, "go together"),
        ({"cov": np.eye(3), "n": 1}, "2 or more"),
        ({"table": np.eye(3), "missing": "mean"}, 'missing is "drop"'),
        ({"table": np.eye(3), "skip_rows": [4]}, "nothing to leave out in row 4"),
        ({}, "either"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        lab.pca(**arguments)


def test_an_unfinished_or_wrong_solver_is_an_error(arrests):
    def smallest(S, w):
        while True:
            yield np.linalg.eigh(S)[1][:, 0]

    with pytest.raises(InputError, match=r"did not converge.*max_steps"):
        lab.pca(arrests, solver="power", max_steps=2)
    with pytest.raises(InputError, match="did not converge"):
        lab.pca(arrests, 1, solver=smallest)


@pytest.mark.parametrize("choice", [{}, {"columns": ["b", "id"]}])
def test_an_array_loses_rows_only_when_asked(cloud_a, choice):
    X = np.insert(cloud_a, 1, [np.nan, 3], axis=0)
    for gapped in X, np.ma.masked_invalid(X):
        with pytest.raises(InputError, match=r"row 2, column 'id'.*missing=\"drop\""):
            lab.pca(gapped, names=["id", "b"], **choice)
    result = lab.pca(X, names=["id", "b"], missing="drop", **choice)
    assert (result.rows_used, result.rows_dropped, result.variables) == (4, 1, ["id", "b"])
    assert result.to_dict()["rows"] == [0, 2, 3, 4]
    np.testing.assert_allclose(result.eigenvalues, [1.6, 0.4])
    np.testing.assert_allclose(result.transform(X[result.rows]), result.scores)


def test_one_row_is_transformed(arrests):
    result = lab.pca(arrests)
    np.testing.assert_allclose(result.transform(arrests[3]), result.scores[3])
    np.testing.assert_allclose(result.inverse_transform(result.scores[3].tolist()), arrests[3])
    frame = pd.DataFrame(arrests, columns=list("abcd")).assign(state="somewhere")
    result = lab.pca(frame)
    pd.testing.assert_series_equal(result.transform(frame.loc[3]), result.scores.loc[3])


def test_cautions_are_in_the_document(arrests):
    document = lab.pca(arrests, scale=False).to_dict()
    assert document["notes"][0].startswith("The units of 'x2' decide PC1")
    assert document["cautions"] == document["notes"]


def test_a_data_frame_keeps_its_names_and_index(cloud_a):
    frame = pd.DataFrame([*cloud_a, [np.nan, 1]], columns=["h", "w"], index=list("abcde"))
    frame = frame.astype({"h": "Int64"}).assign(
        id=range(5),
        kind=pd.Categorical([1, 2, 1, 2, 1]),
        day=pd.date_range("2024", periods=5),
        ok=True,
    )
    result = lab.pca(frame)
    assert (result.variables, list(result.scores.index)) == (["h", "w"], list("abcd"))
    np.testing.assert_allclose(result.eigenvalues, [1.6, 0.4])
    moved = result.transform(frame[frame.columns[::-1]])
    pd.testing.assert_frame_equal(moved.dropna(), result.scores)
    np.testing.assert_allclose(result.inverse_transform(result.scores)[["h", "w"]], cloud_a)
    with pytest.raises(InputError, match="Unknown column 'w'"):
        result.transform(frame.drop(columns="w"))


def test_reusing_the_array_cannot_spoil_a_result(cloud_a, monkeypatch):
    expected, copied = lab.pca(cloud_a).scores, lab.pca(cloud_a)
    monkeypatch.setattr("lab.core.snapshot.COPIED_CELLS", 0)
    shared = lab.pca(cloud_a)
    cloud_a *= 2
    np.testing.assert_array_equal(copied.scores, expected)
    with pytest.raises(InputError, match="was changed"):
        shared.to_dict()


def test_a_small_document_loads_no_heavy_library():
    code = (
        "import lab, sys; lab.pca([[1, 2], [3, 1], [4, 7]]).to_dict();"
        "sys.exit(bool({'pandas', 'scipy.linalg', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("solver", ["power", "gradient_ascent", "lanczos"])
@pytest.mark.parametrize("k", [1, 2])
def test_a_start_on_another_eigenvector_is_never_a_result(solver, k):
    with pytest.raises(InputError, match="The start is another eigenvector"):
        lab.pca([[2, 2], [-2, -2], [1, -1], [-1, 1]], k=k, solver=solver, start=[-2, 2])


def test_a_matrix_given_as_observations_is_refused(arrests):
    frame = pd.DataFrame(arrests, columns=list("abcd"))
    for matrix in frame.corr(), frame.cov(), frame.corr().to_numpy():
        with pytest.raises(InputError, match="cov="):
            lab.pca(matrix)
    assert lab.pca(frame.corr()[::-1]).rows_used == 4
    assert lab.pca(np.eye(3)).rows_used == 3


def test_the_sentence_on_loss_names_the_variables_that_lose_most():
    table = load_data_set("wine", np.random.default_rng(0))
    Z = (table.values - table.values.mean(axis=0)) / table.values.std(axis=0, ddof=1)
    kept = np.linalg.svd(Z).Vh[:3]
    lost = (Z - Z @ kept.T @ kept).std(axis=0)
    sentence = describe_loss(lab.pca(table.values, names=table.names), 3)
    assert f"in {table.names[lost.argmax()]}," in sentence
    assert f"in {table.names[lost.argmin()]}," not in sentence


def test_scores_are_rebuilt_by_their_names(arrests):
    result = lab.pca(pd.DataFrame(arrests, columns=list("abcd")))
    shuffled = result.scores[["PC3", "PC1", "PC4", "PC2"]]
    np.testing.assert_allclose(result.inverse_transform(shuffled), arrests)
    second = result.transform(result.inverse_transform(result.scores[["PC2"]]))
    np.testing.assert_allclose(second, result.scores * [0, 1, 0, 0], atol=1e-12)


@pytest.mark.parametrize(
    "choice",
    [{"columns": ["x4", "x1", "x3", "x2"]}, {"columns": ["x3", "x1"]}, {"exclude": ["x2"]}],
)
def test_the_fitted_array_transforms_to_its_scores(arrests, choice):
    result = lab.pca(arrests, **choice)
    np.testing.assert_allclose(result.transform(arrests), result.scores, atol=1e-12)
    rebuilt = result.inverse_transform(result.scores)
    np.testing.assert_allclose(result.transform(rebuilt), result.scores, atol=1e-12)


@pytest.mark.parametrize(
    ("keyword", "advice"),
    [("exlude", "Did you mean 'exclude'"), ("n_components", "table, k, scale")],
)
def test_a_wrong_keyword_is_pointed_to_the_right_one(arrests, keyword, advice):
    with pytest.raises(InputError, match=advice):
        lab.pca(arrests, **{keyword: 2})


def test_a_frame_that_was_fitted_can_be_transformed():
    rows = [[1, 2, "$3", 7], [2, 1, "$5", 8], [4, 5, "$4", 9], [7, 3, "$9", 7]]
    frame = pd.DataFrame(rows, columns=["a", "a", "price", "code"])
    result = lab.pca(frame, exclude=frame.columns[3:])
    assert result.variables == ["a", "a_2", "price"]
    np.testing.assert_allclose(result.transform(frame), result.scores, atol=1e-12)


def test_a_matrix_may_hold_a_variable_that_totals_the_others():
    frame = pd.DataFrame({"a": [1, 2, 4, 7, 3], "b": [2, 1, 5, 6, 6]}).eval("total = a + b")
    expected = np.linalg.eigvalsh(frame.cov())[::-1]
    found = lab.pca(cov=frame.cov(), n=5, scale=False).eigenvalues
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_a_frames_name_with_a_separate_accent_is_found(arrests):
    frame = pd.DataFrame(arrests, columns=["cafe\u0301", "b", "c", "d"])
    for result in lab.pca(frame), lab.pca(frame, columns=frame.columns[:2]):
        np.testing.assert_allclose(result.transform(frame), result.scores, atol=1e-12)
