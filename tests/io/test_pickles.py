"""What a release pickled opens whole. Never rewrite the samples."""

import pickle
from fractions import Fraction as F

import pytest
from attrs import evolve

import purity
from purity.sklearn import TreeClassifier, TreeRegressor
from tests.support import ROOT

WEATHER = purity.read("weather-numeric")
DATA = purity.dataset(
    {"x": [1, F(1, 3), None, 4], "size": ["lo", "hi", "lo", None], "y": [0.5, 1, 3, 4]},
    weight=[1, 2, F(1, 3), 1],
    ordered={"size": ["lo", "hi"]},
)
X = [[1, "p"], [2, "q"], [3, "q"], [4, None]]
MADE_BY = {
    "tree-j48": lambda: purity.fit(WEATHER, purity.J48),
    "tree-rpart": lambda: purity.fit(WEATHER, evolve(purity.RPART, min_split=2, min_leaf=1)),
    "tree-regression": lambda: purity.fit(DATA, evolve(purity.CART, regression=True)),
    "forest": lambda: purity.fit_forest(purity.read("melon"), trees=3, seed=1),
    "recipe": lambda: evolve(purity.SKLEARN, max_depth=3, class_order=["yes"]),
    "dataset": lambda: DATA,
}


def opened(name, version=1):
    folder = ROOT / "tests" / "data" / f"pickles-{version}"
    return pickle.loads((folder / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", MADE_BY)
def test_a_record_equals_the_one_made_today(name):
    old, new = opened(name), MADE_BY[name]()
    assert old == new and hash(old) == hash(new) and str(old) == str(new)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize(
    ("name", "estimator", "y", "predicted"),
    [
        ("classifier", TreeClassifier("id3", max_depth=2), [*"abba"], [*"abba"]),
        (
            "regressor",
            TreeRegressor(purity.CART, min_leaf=2),
            [1.0, 2.0, 4.0, 8.0],
            [1.5, 1.5, 6, 6],
        ),
    ],
)
def test_a_fitted_estimator_predicts_and_fits_again(name, estimator, y, predicted):
    old = opened(name)
    assert old.predict(X).tolist() == predicted and old.get_params() == estimator.get_params()
    assert old.tree_ == estimator.fit(X, y).tree_ == old.fit(X, y).tree_


WARY = evolve(
    purity.RPART,
    min_split=2,
    min_leaf=1,
    class_weight={"no": 2},
    priors="equal",
    loss={("no", "yes"): 3},
    cuts={"humidity": [72, 82.5]},
)
LATER = {
    "tuned": lambda: purity.fit(WEATHER, purity.cross_validated(WARY, "cv-1se", folds=3, seed=1)),
    "spark": lambda: purity.fit(WEATHER, purity.SPARK),
    "c45r8": lambda: purity.fit(WEATHER, purity.C45R8),
    "forest-with-costs": lambda: purity.fit_forest(WEATHER, WARY, trees=2),
}


@pytest.mark.parametrize("name", LATER)
def test_so_does_one_with_the_choices_of_format_2(name):
    saved = ROOT / "tests" / "data" / "format-2" / f"{name}.json"
    load = purity.load_forest if "forest" in name else purity.load
    assert opened(name, 2) == load(saved) == LATER[name]()
    assert purity.to_json(opened(name, 2)) == saved.read_text()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_so_does_an_estimator_with_them():
    old = opened("classifier", 2)
    assert (old.class_weight, old.loss) == ("balanced", {("a", "b"): 2})
    assert old.predict(X[:3]).tolist() == [*"abb"] and old.tree_ == old.fit(X, [*"abba"]).tree_
