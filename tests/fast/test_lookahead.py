"""The audit searches nodes ahead of its walk, and a hunt lends it the root. Neither changes a report."""

import numpy as np
import pytest
from attrs import evolve
from sklearn.tree import DecisionTreeClassifier

import purity
from purity import CART, ID3, SKLEARN
from purity.compiler import learner_of
from purity.fast import coded
from purity.oracle.hunt.auditing import GivenTree, searched_root
from purity.oracle.readers.trees import HowToRead
from tests.peers.tables import random_table
from tests.support import REGRESSION, UNPRUNED_C45, mostly_slow

RECIPES = {
    "sklearn": SKLEARN,
    "c45": UNPRUNED_C45,
    "id3": ID3,
    "cart": CART,
    "j48": evolve(purity.J48, prune="none"),
    "rpart": evolve(purity.RPART, min_split=6, min_leaf=2, alpha=0),
    "regression": REGRESSION,
}


def assert_engines_agree(tree, data, recipe=None, **options):
    fast, plain = (
        purity.audit(tree, data, recipe, suggest=False, engine=engine, **options)
        for engine in ("fast", "plain")
    )
    assert fast.findings == plain.findings
    return fast


@pytest.mark.parametrize("name", mostly_slow(RECIPES))
@pytest.mark.parametrize("missing", [0, 0.04])
def test_right_and_wrong_trees_get_the_plain_engines_findings(name, missing):
    recipe = evolve(RECIPES[name], max_depth=5)
    columns = random_table(3, 50, missing=missing, regression=recipe.regression)
    data = purity.dataset(columns)
    other_ties = evolve(recipe, attribute_order=("x4", "x2"))
    assert assert_engines_agree(purity.fit(data, other_ties), data, recipe).conforms
    misled = purity.fit(purity.dataset(columns | {"x1": columns["x1"][::-1]}), recipe)
    assert not assert_engines_agree(misled, data, recipe, waive="weights").conforms


@pytest.mark.parametrize("engine", ["plain", "fast"])
def test_a_poor_threshold_is_set_beside_the_gain_of_the_best_one(engine):
    data = purity.dataset({"x": range(1, 9), "y": [*"NNNNYYYY"]})
    tree = {"x": {"<= 1.5": "N", "> 1.5": "Y"}}
    recipe = evolve(UNPRUNED_C45, cut_by_gain=True)
    root = min(purity.audit(tree, data, recipe, engine=engine).findings, key=lambda f: f.node)
    assert (root.expected, root.measure, root.expected_score) == ("x <= 4.5", "gain", 1)


def test_a_forest_gets_the_plain_engines_findings():
    data = purity.dataset(random_table(3, 40, categorical=0, missing=0))
    assert assert_engines_agree(purity.fit_forest(data, SKLEARN, trees=2), data).conforms


def test_a_hunt_codes_each_dataset_once(monkeypatch):
    problems = []
    code = coded.Coded.__init__

    def noting(self, problem):
        problems.append(problem)
        code(self, problem)

    def learn(rows):
        x = [[value for name, value in row.items() if name != "y"] for row in rows]
        return DecisionTreeClassifier(random_state=0).fit(x, [row["y"] for row in rows])

    monkeypatch.setattr(coded.Coded, "__init__", noting)
    options = {"categorical": False, "missing": False, "extremes": False}
    assert purity.hunt(learn, "sklearn", tables=7, **options).tables == 7
    assert len({problem.data for problem in problems}) == len(problems) >= 7


def test_a_lent_root_is_not_used_for_a_tree_that_reads_the_data_otherwise():
    """scikit-learn took these categories as numbers, and 2 lies between the other two."""
    x, y = [1, 2, 3, 1, 2, 3], [*"NYNNYN"]
    data = purity.dataset({"x": x, "y": y}, categorical=["x"])
    tree = DecisionTreeClassifier().fit(np.array(x)[:, None], y)
    learner = learner_of(SKLEARN)
    given = GivenTree(tree, data, HowToRead(False), 0, frozenset())
    assert given.report(learner, searched_root(data, learner)).conforms
