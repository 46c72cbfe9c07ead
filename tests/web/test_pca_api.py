import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import lab
from lab.web.bodies import MAX_CELLS, MAX_VARIABLES
from lab.web.document import PcaDocument

URL = "v1/multivariate/pca"
TABLE = [[1, 2], [2, 1], [4, 5]]


def test_a_table_gives_the_document_of_lab_pca(client, cloud_a):
    document = client.post(URL, json={"X": cloud_a.tolist(), "names": ["身長", "<b>"]}).json()
    assert document["eigenvalues"] == approx([1.6, 0.4])  # standardised by default
    assert document == lab.pca(cloud_a, names=["身長", "<b>"]).to_dict()


def test_a_row_with_a_null_is_left_out(client, six_points):
    request = {"X": [*six_points.tolist(), [1, None]], "scale": False}
    document = client.post(URL, json=request).json()
    assert (document["rows_used"], document["rows_dropped"]) == (6, 1)
    assert document["eigenvalues"] == approx([5.553408, 0.028259], abs=1e-6)


def test_a_caution_is_among_the_notes(client, six_points):
    document = client.post(URL, json={"X": [*six_points.tolist() * 3, [90, -70]]}).json()
    assert "19" in document["cautions"][0]  # the row that decides PC1
    assert set(document["cautions"]) <= set(document["notes"])


def test_a_matrix_has_no_scores(client):
    document = client.post(URL, json={"cov": [[4, 1.2], [1.2, 1]], "n": 50}).json()
    assert document["eigenvalues"] == approx([1.6, 0.4])
    assert document["scores"] is None


def test_200_variables_and_500_000_cells_are_accepted(client):
    X = np.random.default_rng(0).normal(size=(2500, 200))
    document = client.post(URL, json={"X": X.tolist()}).json()
    assert document["eigenvalues"] == approx(np.linalg.eigvalsh(np.corrcoef(X.T))[::-1])


@pytest.mark.parametrize(
    ("body", "field", "cause"),
    [
        ("{", None, "not JSON"),
        ("", None, "not JSON"),
        ("[]", None, "keys and values"),
        ('{"X": [[1, 2], [NaN, 3]]}', "X[1][0]", "finite"),
        ('{"X": [[1, 2], [1e999, 3]]}', "X[1][0]", "finite"),
        ({}, "X", "Give one of"),
        ({"X": []}, "X", "no rows"),
        ({"X": [[], []]}, "X", "shape"),
        ({"X": "table.csv"}, "X", "list"),
        ({"X": [[1, 2]]}, "X", "two"),
        ({"X": [[1, 2], [3]]}, "X[1]", "should have 2 cells"),
        ({"X": [[1, 2], [3, "4"]]}, "X[1][1]", "number"),
        ({"X": [[1, 2], [3, True]]}, "X[1][1]", "number"),
        ({"X": [[1, 2]] * 3}, "X", "identical"),
        ({"X": [[1e200, 2], [-1e200, 1]], "scale": False}, "X", "float64"),
        ({"X": TABLE, "names": ["a"]}, "names", "1 names for 2"),
        ({"X": TABLE, "scael": False}, "scael", "Did you mean 'scale'"),
        ({"X": TABLE, "scale": "no"}, "scale", "boolean"),
        ({"X": TABLE, "cov": [[1]], "n": 3}, "X", "Give one of"),
        ({"cov": [[1, 0], [0, 1]]}, "n", "number of rows"),
        ({"cov": [[1, 0], [0, 1]], "n": 1}, "n", "2"),
        ({"cov": [[1, 0.9], [0.1, 1]], "n": 9}, "cov", "symmetric"),
        ({"cov": [[1, 2], [2, 1]], "n": 9}, "cov", "eigenvalue -1"),
        ({"X": [[0] * (MAX_VARIABLES + 1)] * 2}, "X", "limit of 500"),
    ],
)
def test_bad_input_names_the_field_and_the_cause(client, body, field, cause):
    response = client.post(URL, content=body if isinstance(body, str) else json.dumps(body))
    assert response.status_code == 422
    assert response.json()["field"] == field
    assert cause in response.json()["detail"]


def test_too_many_cells_are_refused(client):
    response = client.post(URL, json={"X": [[0] * 100] * (MAX_CELLS // 100 + 1)})
    assert "limit of 1,000,000" in response.json()["detail"]


cells = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-2, 2)


@settings(max_examples=60)
@given(st.lists(st.lists(cells, min_size=2, max_size=2), max_size=4), st.booleans(), st.booleans())
def test_any_numbers_give_a_finite_document_or_a_refusal(client, rows, scale, as_matrix):
    request = {"cov": rows, "n": 10} if as_matrix else {"X": rows}
    response = client.post(URL, json=request | {"scale": scale})
    if response.status_code != 422:
        PcaDocument.model_validate(response.json())  # NaN would arrive as null


def test_the_schema_describes_what_is_sent(client):
    schema = client.get("openapi.json").json()
    operation = schema["paths"]["/" + URL]["post"]
    example = operation["requestBody"]["content"]["application/json"]["schema"]["examples"][0]
    described = schema["components"]["schemas"]["PcaDocument"]["properties"]
    assert set(described) == set(client.post(URL, json=example).json())


@pytest.mark.parametrize("path", ["docs", "redoc"])
def test_the_pages_that_need_a_cdn_are_not_served(client, path):
    assert client.get(path).status_code == 404


def test_a_triangle_may_be_null(client):
    answer = client.post("v1/multivariate/pca", json={"cov": [[1, None], [0.6, 1]], "n": 20})
    assert answer.json()["eigenvalues"] == pytest.approx([1.6, 0.4])


def test_a_blank_name_costs_no_column(client):
    request = {"X": [[1, 2], [2, 1], [4, 5], [None, 1]], "names": ["", "b"]}
    assert client.post("v1/multivariate/pca", json=request).json()["variables"] == ["column 1", "b"]


def test_numbers_near_overflow_are_refused_by_place(client):
    answer = client.post("v1/multivariate/pca", json={"X": [[1, 1e308], [2, -1e308], [0, 1e308]]})
    assert (answer.status_code, answer.json()["field"]) == (422, "X[0][1]")
