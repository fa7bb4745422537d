"""The scikit-learn adapters."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_diabetes, load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator

import purity
from purity.sklearn import TreeClassifier, TreeRegressor


@pytest.mark.slow
@pytest.mark.parametrize(
    "estimator",
    [TreeClassifier(), TreeClassifier(purity.C45), TreeRegressor()],
    ids=["cart", "c45", "regression"],
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_own_checks(estimator):
    statuses = [result["status"] for result in check_estimator(estimator)]
    assert statuses.count("passed") > 40 and "failed" not in statuses


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("recipe", purity.RECIPES)
def test_frames_with_strings_and_gaps(frame, recipe):
    x = frame(
        {"colour": ["red", None, "blue", "red", "blue"] * 8, "size": [1.0, 2.0, None, 1.5, 9.0] * 8}
    )
    y = ["b", "b", "a", "b", "a"] * 8
    model = TreeClassifier(recipe).fit(x, y)
    assert list(model.classes_) == ["a", "b"] and list(model.feature_names_in_) == [
        "colour",
        "size",
    ]
    new = frame({"colour": ["blue", "red"], "size": [9.0, 1.0]})
    assert list(model.predict(new)) == ["a", "b"] and list(
        model.predict_proba(new).argmax(axis=1)
    ) == [0, 1]
    assert purity.audit(model, purity.dataset(x, target=y)).conforms


def test_pipelines_and_searches_in_parallel():
    x, y = load_iris(return_X_y=True)
    grid = {
        "treeclassifier__recipe": ["cart", purity.J48],
        "treeclassifier__max_depth": np.array([1, 3]),
    }
    search = GridSearchCV(
        make_pipeline(StandardScaler(), TreeClassifier()), grid, cv=3, n_jobs=2
    ).fit(x, y)
    assert search.best_params_["treeclassifier__max_depth"] == 3 and search.best_score_ > 0.9
    x, y = load_diabetes(return_X_y=True)
    ours = cross_val_score(TreeRegressor("sklearn", max_depth=2), x, y, cv=3, n_jobs=2)
    assert ours == pytest.approx(cross_val_score(DecisionTreeRegressor(max_depth=2), x, y, cv=3))
