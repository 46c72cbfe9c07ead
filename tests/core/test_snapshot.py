import numpy as np
import pandas as pd
import pytest

import lab
from lab import InputError
from lab.core import snapshot

LAYOUTS = {
    "rows": lambda X: X,
    "columns": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "frame": pd.DataFrame,
}
RESULTS = {
    "scores": (lab.pca, lambda result: np.asarray(result.scores).tolist()),
    "fewer": (lambda X: lab.pca(X, 1, False), lambda result: result.to_dict()),
    "table": (lab.pca, lambda result: result.inverse_transform(result.transform([[1, 2, 3]]))),
    "verdict": (lambda X: lab.solve(X, "power"), lambda fit: fit.verdict),
    "auto": (lambda X: lab.solve(X, "auto"), lambda fit: fit.trajectory.to_csv()),
    "sweep": (
        lambda X: lab.compare(X, ["svd"], sweep={"ddof": [0, 1]}),
        lambda outcome: outcome.studies[""].problem_of(1).X.tolist(),
    ),
    "compare": (
        lambda X: lab.compare(X, ["power"]),
        lambda outcome: outcome.studies[""].problem.X.tolist(),
    ),
}


def last_bit(cells):
    cells[37, 2] = np.nextafter(cells[37, 2], np.inf)


def swap_rows(cells):
    cells[[3, 4]] = np.array(cells[[4, 3]])


@pytest.mark.parametrize("copied_cells", [0, snapshot.COPIED_CELLS])
@pytest.mark.parametrize("change", [last_bit, swap_rows])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("result", RESULTS)
def test_a_result_is_that_of_the_data_at_the_call(
    result, layout, change, copied_cells, monkeypatch
):
    monkeypatch.setattr(snapshot, "COPIED_CELLS", copied_cells)
    call, read = RESULTS[result]
    X = LAYOUTS[layout](np.random.default_rng(0).standard_normal((50, 3)) * [3, 2, 1])
    expected, late = read(call(X)), call(X)
    change(X.iloc if layout == "frame" else X)
    try:
        np.testing.assert_equal(read(late), expected)
    except InputError as error:
        assert "was changed" in str(error)
        assert copied_cells == 0
