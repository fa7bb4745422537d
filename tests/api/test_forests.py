"""Random forests, and cross-validation."""

import math
import multiprocessing
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from fractions import Fraction as F

import numpy as np
import pytest
from attrs import evolve
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import purity
from purity.api.engine import counted_rows, problem_of
from purity.api.folds import stratified
from purity.api.forests import bag
from purity.compiler import learner_of
from tests.support import REGRESSION, columns_of, table

IRIS = purity.read("iris")
UNAIDED = evolve(purity.CART, max_surrogates=0)


@pytest.mark.slow
def test_the_forest_is_the_same_whatever_grows_it():
    from distributed import Client  # noqa: PLC0415 - slow to import

    def grow(executor=None, seed=7):
        return purity.fit_forest(IRIS, trees=6, seed=seed, executor=executor)

    forest = grow()
    assert len(set(forest.trees)) == 6 and forest != grow(seed=8)
    with (
        ThreadPoolExecutor(3) as threads,
        ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as processes,
    ):
        assert grow(threads) == grow(processes) == forest
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        assert grow(client.get_executor()) == forest


def test_a_forest_averages_its_trees_and_is_saved_whole(tmp_path):
    forest = purity.fit_forest(purity.read("melon"), purity.ID3, trees=5)
    for row in ({}, {"colour": "pale"}):
        assert (
            purity.distribution(forest, row)["no"]
            == sum(purity.distribution(t, row)["no"] for t in forest.trees) / 5
        )
    assert purity.predict_all(forest, purity.read("melon"), engine="fast") == purity.predict_all(
        forest, purity.read("melon"), engine="plain"
    )
    purity.save(forest, tmp_path / "f.json")
    assert purity.load_forest(tmp_path / "f.json") == forest


def test_out_of_bag_error_by_hand():
    data = purity.read("weather")
    forest, columns, wrong = purity.fit_forest(data, trees=4, seed=1), columns_of(data), []
    for row in range(14):
        voters = tuple(
            tree for n, tree in enumerate(forest.trees) if row not in bag(range(14), 1, n)
        )
        if voters:
            cells = {name: column[row] for name, column in columns.items()}
            wrong.append(purity.predict(evolve(forest, trees=voters), cells) != cells["play"])
    assert forest.out_of_bag_error == F(sum(wrong), len(wrong)) and len(wrong) < 14


@pytest.mark.slow
@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
@pytest.mark.filterwarnings("ignore")
def test_accuracy_is_within_noise_of_scikit_learns(name):
    x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    ours = purity.fit_forest(purity.dataset(x, target=y), UNAIDED, trees=40).out_of_bag_error
    theirs = np.mean(
        [
            1 - RandomForestClassifier(40, oob_score=True, random_state=s).fit(x, y).oob_score_
            for s in range(3)
        ]
    )
    assert abs(ours - theirs) <= 2 * math.sqrt(theirs * (1 - theirs) / len(y))


@pytest.mark.slow
def test_squared_error_is_within_noise_of_scikit_learns():
    x, y = datasets.load_diabetes(return_X_y=True)
    ours = purity.fit_forest(
        purity.dataset(x, target=y), evolve(UNAIDED, regression=True), trees=40
    ).out_of_bag_error
    errors = (
        RandomForestRegressor(40, max_features=3, oob_score=True, random_state=0)
        .fit(x, y)
        .oob_prediction_
        - y
    ) ** 2
    assert abs(ours - errors.mean()) <= 2 * errors.std() / math.sqrt(len(y))


def test_folds_are_seeded_stratified_and_cover_every_row():
    rows = counted_rows(problem_of(IRIS, learner_of(purity.C45)))
    folds = stratified(rows, 10, seed=0)
    assert sorted(row for fold in folds for row in fold) == list(range(150))
    assert all(Counter(row // 50 for row in fold) == {0: 5, 1: 5, 2: 5} for fold in folds)
    assert folds == stratified(rows, 10, seed=0) != stratified(rows, 10, seed=1)


def test_leave_one_out_by_hand():
    # Without x = 3 the cut is at 6, and without x = 10 it is at 7; only x = 30 is missed.
    found = purity.evaluate(table("x = 1 2 3 10 11 12 30; y = N N N Y Y Y N"), purity.ID3, folds=7)
    assert (found.accuracy, found.confusion, sorted(found.leaves)) == (
        F(6, 7),
        ((3, 1), (0, 3)),
        [2, 3, 3, 3, 3, 3, 3],
    )
    assert purity.evaluate(table("x = 1 1 1; y = 0 0 3"), REGRESSION, folds=3).error == F(9, 2)


def test_a_test_file_may_hold_a_new_class():
    found = purity.evaluate(
        table("x = 1 2; y = N Y"), purity.ID3, test=table("x = 2 1 1; w = 1 2 5; y = Y Z N")
    )
    assert (found.classes, found.confusion, found.accuracy) == (
        ("N", "Y", "Z"),
        ((5, 0, 0), (0, 1, 0), (2, 0, 0)),
        F(3, 4),
    )


def test_a_forests_importances_are_the_mean_of_its_trees():
    forest = purity.fit_forest(purity.read("weather"), trees=4)
    each = [purity.importances(tree) for tree in forest.trees]
    assert purity.importances(forest) == pytest.approx(
        {name: sum(e[name] for e in each) / 4 for name in each[0]}
    )
