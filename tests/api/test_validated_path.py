"""α by cross-validation, against the slow way: prune each fold's tree at each step, and predict."""

import json
import math
import re
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction as F
from functools import partial
from itertools import pairwise

import pytest
from attrs import evolve

import purity
from purity import CART, ID3, RPART, SKLEARN
from tests.peers.tables import random_table
from tests.support import REGRESSION, table

DATA = purity.dataset(random_table(3, 80))


@pytest.mark.parametrize(
    "recipe",
    [
        CART,
        evolve(ID3, min_leaf=2),
        evolve(REGRESSION, min_leaf=3),
        SKLEARN,
        evolve(SKLEARN, criterion="gain", max_depth=3),
        purity.C45R8,
    ],
    ids=["cart", "fractional", "regression", "impurity", "bits", "c45r8"],
)
def test_each_step_is_what_pruning_and_predicting_give(recipe):
    data = purity.dataset(random_table(2, 45, regression=recipe.regression))
    folds, grower = [row % 3 for row in range(45)], evolve(recipe, prune="none")
    path, whole = purity.validated_path(data, recipe, folds=folds), purity.fit(data, grower)
    assert [(s.alpha, s.leaves) for s in path] == [s[:2] for s in purity.pruning_path(whole)[::-1]]
    trees = [purity.fit(data.take(r for r in range(45) if folds[r] != f), grower) for f in range(3)]

    def losses(models):
        pairs = (
            (purity.predict(models[f], row), row["y"]) for f, row in zip(folds, data, strict=True)
        )
        return [float(a - F(b)) ** 2 if recipe.regression else a != b for a, b in pairs]

    root = sum(losses([purity.cut_back(whole, [0])] * 3))
    for step, alpha in zip(
        path, [1e9, *(math.sqrt(a.alpha * b.alpha) for a, b in pairwise(path))], strict=True
    ):
        e = losses([purity.prune_cost_complexity(tree, alpha) for tree in trees])
        assert step.xerror == pytest.approx(sum(e) / root)
        assert step.xstd == pytest.approx(
            math.sqrt(sum(x * x for x in e) - sum(e) ** 2 / 45) / root
        )


@pytest.mark.slow
@pytest.mark.parametrize(
    "recipe", [CART, evolve(RPART, min_split=4, min_leaf=1), SKLEARN, purity.C45]
)
def test_the_rules_choose_from_the_path_and_the_tree_says_so(recipe):
    path = purity.validated_path(DATA, recipe, folds=4, seed=1)
    best = min(path, key=lambda step: step.xerror)
    within = next(step for step in path if step.xerror <= best.xerror + best.xstd)
    for rule, step in (("cv", best), ("cv-1se", within)):
        tree = purity.fit(DATA, learner := purity.cross_validated(recipe, rule, folds=4, seed=1))
        assert tree.leaves == step.leaves and tree.history == (purity.Validated(rule, 4, 1),)
        assert (
            purity.fit(DATA, tree.recipe).nodes
            == tree.nodes
            == purity.from_json(purity.to_json(tree)).nodes
        )
        assert purity.audit(tree, DATA).conforms and "4-fold cross-validation" in str(tree)
    assert purity.audit(purity.to_nested(tree), DATA, learner).unchecked == (
        "the folds that chose α",
    )


def test_any_subtree_of_the_sequence_may_be_what_other_folds_chose():
    learner, whole = purity.cross_validated(CART), purity.fit(DATA, CART)
    audit = partial(purity.audit, data=DATA, recipe=learner, suggest=False, search=50)
    for step in purity.pruning_path(whole):
        assert audit(purity.to_nested(purity.prune_cost_complexity(whole, step)))
    assert audit(purity.to_nested(purity.cut_back(whole, [1]))).verdict == "undecided"
    assert audit({"x2": {"<= 0.1": "A", "> 0.1": "B"}}).verdict == "wrong"


def test_the_path_is_the_same_on_any_executor_and_follows_the_seed():
    with ThreadPoolExecutor(2) as pool:
        path = purity.validated_path(DATA, folds=3, executor=pool)
    assert (
        path == purity.validated_path(DATA, folds=3) != purity.validated_path(DATA, folds=3, seed=1)
    )


def test_tables_too_plain_or_too_small_for_ten_folds():
    (step,) = purity.validated_path(table("x = 1 2 3; y = a a a"), folds=3)
    assert (step.leaves, step.xerror, step.xstd) == (1, 0, 0)
    assert (
        purity.fit(table("x = 1 2 3 7 8 9; y = a a a b b b"), purity.cross_validated(CART)).leaves
        == 2
    )


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: purity.validated_path(DATA, folds=1), "from 2"),
        (lambda: purity.validated_path(DATA, folds=[1, 2]), "each of the 80 rows"),
        (lambda: purity.validated_path(DATA, folds=[1] * 80), "two folds"),
        (lambda: purity.validated_path(DATA, folds=[0.5] * 80), "whole number"),
        (
            lambda: purity.validated_path(DATA, evolve(CART, validation_stop="worse")),
            "validation set",
        ),
        (lambda: purity.cross_validated(CART, "best"), "cv-1se"),
        (lambda: purity.fit_forest(DATA, purity.cross_validated(CART)), "forest"),
    ],
)
def test_what_is_refused(call, says):
    with pytest.raises(purity.PurityError, match=says):
        call()


def test_the_commands(run, refused, tmp_path):
    steps = json.loads(run("path", "iris", "--folds", 3, "--json")[1])
    assert [(s["leaves"], s["relative_error"]) for s in steps[:3]] == [(1, 1), (2, 0.5), (3, 0.06)]
    lines = run("path", "iris", "--folds", 3)[1].splitlines()
    chosen = next(line.split()[2] for line in lines if line.endswith("cv-1se"))
    assert (
        f": {chosen} leaves"
        in run("fit", "iris", "--recipe", "cart", "--alpha", "cv-1se", "--folds", 3)[1]
    )
    assert run("path", "iris", "--folds", 3, "-o", "path.svg")[0] == 0
    picture, best = (
        (tmp_path / "path.svg").read_text(),
        min(range(len(steps)), key=lambda i: steps[i]["xerror"]),
    )
    tops = re.findall(r'<path d="M[\d.]+ [\d.]+V([\d.]+)" stroke', picture)
    assert re.search(r'id="one-se" d="M\d+ ([\d.]+)H', picture)[1] == tops[best]
    assert "drop --prune" in refused("fit", "iris", "--alpha", "cv", "--prune", "pessimistic")
