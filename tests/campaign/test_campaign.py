"""A short run of the campaign against each live program."""

import os
import subprocess

import pytest

from tests.campaign.__main__ import campaign
from tests.support import ROOT, WEKA, need, program

pytestmark = pytest.mark.slow

CATEGORICAL = """
import numpy, purity, sklearn.tree
x, y = numpy.array([[0], [1], [2]]), [0, 1, 0]
theirs = sklearn.tree.DecisionTreeClassifier(categorical_features=[0]).fit(x, y)
purity.audit(theirs, purity.dataset(x, target=y))
"""


@pytest.mark.parametrize(
    ("name", "needs"), [("scikit_learn", ()), ("rpart", ["Rscript"]), ("j48", ["javac"])]
)
def test_every_wrong_verdict_is_a_confirmed_fault(name, needs):
    for tool in needs:
        program(tool)
    need(name != "j48" or WEKA.exists(), "Weka")
    counts, unexplained = campaign(name, range(250))
    assert not unexplained, "\n".join(f"seed {seed}: {r}" for seed, r in unexplained.items())
    assert counts["conforms"] > 200


def newer_python(*arguments):
    need(python := os.environ.get("NEWER_PYTHON"), "NEWER_PYTHON, a Python with scikit-learn 1.10")
    return subprocess.run(
        [python, *arguments], cwd=ROOT, capture_output=True, text=True, check=False
    )


def test_the_same_under_the_newer_scikit_learn():
    done = newer_python("-m", "tests.campaign", "scikit_learn", "--trees", "250")
    assert done.returncode == 0, done.stdout + done.stderr


def test_its_categorical_features_are_refused_by_name():
    last = newer_python("-c", CATEGORICAL).stderr.splitlines()[-1]
    assert "PurityError" in last and "categorical_features" in last
