"""The scikit-learn adapters."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from attrs import evolve
from sklearn.datasets import load_diabetes, load_iris, load_wine
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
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


@pytest.mark.slow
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


def test_what_users_of_scikit_learn_reach_for():
    x, y = load_wine(return_X_y=True)
    options = {"criterion": "entropy", "class_weight": {0: 3}, "max_depth": 2}
    ours, theirs = (
        TreeClassifier("sklearn", **options).fit(x, y),
        DecisionTreeClassifier(**options).fit(x, y),
    )
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())
    assert ours.apply(x).tolist() == theirs.apply(x).tolist()
    assert ours.predict_proba(x) == pytest.approx(theirs.predict_proba(x))
    own, its = (model.cost_complexity_pruning_path(x, y) for model in (ours, theirs))
    assert own.ccp_alphas == pytest.approx(its.ccp_alphas) and own.impurities == pytest.approx(
        its.impurities
    )


@pytest.mark.parametrize("recipe", ["cart", "rpart", "sklearn"])
def test_each_alpha_of_the_path_gives_the_next_subtree(recipe):
    x, y = load_wine(return_X_y=True)
    alphas = TreeClassifier(recipe).cost_complexity_pruning_path(x, y).ccp_alphas
    sizes = [TreeClassifier(recipe, alpha=alpha).fit(x, y).get_n_leaves() for alpha in alphas]
    assert sizes == sorted({*sizes}, reverse=True) and sizes[-1] == 1 < len(sizes)


def test_the_other_choices_reach_the_recipe():
    x, y = [[0], [1], [2], [3], [None]], [0, 0, 0, 1, 1]
    assert TreeClassifier("j48", confidence=0.1).fit(x, y).tree_.recipe == evolve(
        purity.J48, confidence=0.1
    )
    assert TreeClassifier(max_depth=0, loss={(1, 0): 2}).fit(x, y).predict([[0]]).tolist() == [1]
    assert TreeClassifier(max_depth=0, priors="equal").fit(x, y).predict_proba([[0]]).tolist() == [
        [0.5, 0.5]
    ]
    assert (
        TreeRegressor(alpha="cv-1se", criterion="squared_error").fit(x, y).tree_.history[0].rule
        == "cv-1se"
    )
    assert TreeClassifier("id3", max_depth=1).fit(x, y).apply(x).tolist() == [1, 1, 1, 2, 1]
