"""`POST /v1/multivariate/pca`: `lab.pca` for a request, and the schema of its answers."""

from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from lab.analysis.api import pca
from lab.core.errors import InputError, inside
from lab.core.inputs import variable_names
from lab.web.bodies import (
    MAX_BODY_BYTES,
    MAX_CELLS,
    MAX_NUMBER,
    MAX_VARIABLES,
    PcaRequest,
    check_rows,
    check_size,
    encode,
    parse,
)

DESCRIPTION = (
    "Returns the PCA document, the same as `lab.pca(...).to_dict()`. Limits: "
    f"{MAX_VARIABLES} variables, {MAX_CELLS:,} cells and a body of {MAX_BODY_BYTES // 10**6} MB."
)


class Kaiser(BaseModel):
    n_components: int


class ParallelAnalysis(BaseModel):
    n_components: int
    thresholds: list[float]
    draws: int
    percentile: float
    seed: int


class PcaDocument(BaseModel):
    variables: list[str]
    rows_used: int
    rows_dropped: int
    rows: list[int] | None = Field(description="The places of the rows used, from 0.")
    scale: bool
    ddof: int
    matrix: str = Field(description="Which matrix was analysed, in words.")
    solver: str
    whiten: bool
    eigenvalues: list[float]
    explained_ratio: list[float] = Field(description="Shares of the total variance.")
    cumulative_ratio: list[float]
    reconstruction_error: list[float] = Field(description="The variance lost, for each k from 1.")
    components: list[list[float]] = Field(description="A unit vector for each component.")
    loadings: list[list[float]] = Field(description="For each variable, entry × √eigenvalue.")
    correlations: list[list[float]] = Field(description="Of each variable with each score.")
    scores: list[list[float]] | None = Field(description="For each row used; null for a matrix.")
    kaiser: Kaiser
    parallel_analysis: ParallelAnalysis
    cautions: list[str] = Field(description="Where one row or one unit decides PC1.")
    notes: list[str] = Field(description="What was left out or assumed, and the cautions.")


class Refusal(BaseModel):
    detail: str = Field(description="The cause.")
    field: str | None = Field(description="The part of the request at fault, such as X[2][0].")


def answer_pca(body: bytes) -> bytes:
    return encode(describe_table(parse(PcaRequest, body)))


def describe_table(request: PcaRequest) -> dict[str, Any]:
    if (request.X is None) == (request.cov is None):
        raise InputError("Give one of X, a table, and cov, a matrix.", ("X",))
    if (request.cov is None) != (request.n is None):
        fault = "is missing" if request.n is None else "goes with cov, not with X"
        raise InputError(f"n, the number of rows behind a matrix, {fault}.", ("n",))
    field, rows = ("X", request.X) if request.cov is None else ("cov", request.cov)
    with inside(field):
        if not rows:
            raise InputError(f"{field} has no rows.")
        check_size(len(rows), len(rows[0]))
        check_rows(rows, len(rows[0]))
    values = np.array(rows, dtype=float)  # null becomes NaN, which marks a missing cell
    for row, column in np.argwhere(np.abs(values) > MAX_NUMBER)[:1].tolist():
        message = f"The server takes numbers up to {MAX_NUMBER:g}. Change the units."
        raise InputError(message, (field, row, column))
    with inside("names"):
        variable_names(request.names, values.shape[1])

    table, cov = (values, None) if field == "X" else (None, values)
    with inside(field):
        result = pca(
            table, scale=request.scale, cov=cov, n=request.n, names=request.names, missing="drop"
        )
        return result.to_dict()
