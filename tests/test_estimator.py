import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets, decomposition
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from lab.estimator import PCA


@parametrize_with_checks([PCA()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("options", [{"n_components": 2}, {"n_components": 0.95, "whiten": True}])
def test_it_gives_scikit_learns_numbers(options):
    X = datasets.load_iris().data
    ours, theirs = PCA(**options).fit(X), decomposition.PCA(**options, svd_solver="full").fit(X)
    for name in (
        "components_",
        "explained_variance_",
        "explained_variance_ratio_",
        "singular_values_",
    ):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-10)
    scores = theirs.transform(X)
    np.testing.assert_allclose(ours.transform(X), scores, atol=1e-10)
    np.testing.assert_allclose(ours.inverse_transform(scores), theirs.inverse_transform(scores))


def test_in_a_pipeline():
    X, y = datasets.load_iris(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(PCA(2, solver="power"), LogisticRegression()).fit(X, y)
    assert pipeline.score(X, y) > 0.95
    scores = pipeline[0].set_output(transform="pandas").transform(X)
    assert isinstance(scores, pd.DataFrame)
    assert list(scores) == ["pca0", "pca1"]


def test_a_saved_model_holds_no_rows():
    assert len(pickle.dumps(PCA(2).fit(np.random.default_rng(0).random((5_000, 3))))) < 2_000


def test_as_many_components_as_rows():
    X = datasets.load_wine().data[:5]
    ours, theirs = PCA(5).fit(X), decomposition.PCA(5).fit(X)
    np.testing.assert_allclose(ours.transform(X), theirs.transform(X), atol=1e-9)
    np.testing.assert_allclose(ours.components_ @ ours.components_.T, np.eye(5), atol=1e-12)


def test_a_masked_cell_is_missing():
    X = np.random.default_rng(0).random((6, 3))
    masked, fitted = np.ma.masked_where(X[4, 1] == X, X), PCA().fit(np.ma.array(X))
    for use in PCA().fit, fitted.transform, fitted.inverse_transform:
        with pytest.raises(ValueError, match="row 5, column 2 is masked"):
            use(masked)
