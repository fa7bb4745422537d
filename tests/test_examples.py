"""The examples in the docstrings run."""

import doctest
import importlib
import pkgutil
from fractions import Fraction

import pytest
from attrs import evolve

import purity
from tests.support import rows_of

MODULES = ["purity", *(found.name for found in pkgutil.walk_packages(purity.__path__, "purity."))]


def examples_in(name):
    given = {"purity": purity, "evolve": evolve, "Fraction": Fraction, "rows_of": rows_of}
    tables = {"weather": purity.read("weather"), "melon": purity.read("melon")}
    found = doctest.DocTestFinder().find(importlib.import_module(name), extraglobs=given | tables)
    return [test for test in found if test.examples]


@pytest.mark.parametrize("name", [name for name in MODULES if examples_in(name)])
def test_docstring_examples(name):
    runner = doctest.DocTestRunner()
    assert sum(runner.run(test).failed for test in examples_in(name)) == 0
