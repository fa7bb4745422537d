"""A short run of the campaign against each live program."""

import os
import subprocess

import pytest

from tests.campaign.__main__ import campaign
from tests.support import ROOT, WEKA, need, program

pytestmark = pytest.mark.slow

CATEGORICAL = """
import pandas, purity, sklearn.ensemble, sklearn.tree
from tests.peers.tables import random_table
frame = pandas.DataFrame(random_table(1, 80, regression=True)).astype({"x3": "category", "x4": "category"})
x, y, data = frame.drop(columns="y"), frame["y"], purity.dataset(frame)
forest = sklearn.ensemble.RandomForestRegressor(3, categorical_features="from_dtype", random_state=0)
tree = sklearn.tree.DecisionTreeRegressor(categorical_features=["x3"], max_depth=1).fit(x[["x3"]], y)
print(purity.audit(forest.fit(x, y), data).conforms, purity.audit(tree, data).conforms)
tree.tree_._left_cat_bitset[0][0] ^= 1
print(purity.audit(tree, data).conforms)
"""


@pytest.mark.parametrize(
    ("name", "needs"), [("scikit_learn", ()), ("rpart", ["Rscript"]), ("j48", ["javac"])]
)
def test_every_wrong_verdict_is_a_confirmed_fault(name, needs):
    for tool in needs:
        program(tool)
    need(name != "j48" or WEKA.exists(), "Weka")
    counts, unexplained = campaign(name, range(100))
    assert not unexplained, "\n".join(f"seed {seed}: {r}" for seed, r in unexplained.items())
    assert counts["conforms"] > 80


def newer_python(*arguments):
    need(python := os.environ.get("NEWER_PYTHON"), "NEWER_PYTHON, a Python with scikit-learn 1.10")
    return subprocess.run(
        [python, *arguments], cwd=ROOT, capture_output=True, text=True, check=False
    )


def test_the_same_under_the_newer_scikit_learn():
    done = newer_python("-m", "tests.campaign", "scikit_learn", "--trees", "100")
    assert done.returncode == 0, done.stdout + done.stderr


def test_its_categorical_features():
    done = newer_python("-c", CATEGORICAL)
    assert done.stdout.split() == ["True", "True", "False"], done.stderr
