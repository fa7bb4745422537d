"""The quick weakest-link sequence is the defined one."""

import pytest
from attrs import evolve
from hypothesis import assume, given
from hypothesis import strategies as st

import purity
from purity import strategies
from purity.compiler import cost_complexity_of
from purity.spec.impurity import variance
from purity.spec.prune.cost_complexity import WeightedImpurity, weakest_links
from purity.spec.tally import Moments
from tests.support import mostly_slow, rows_of


@pytest.mark.parametrize("name", mostly_slow(purity.RECIPES))
@given(
    data=strategies.datasets(min_rows=6, max_rows=24, weights=True),
    cost=st.sampled_from(["errors", "impurity"]),
)
def test_the_quick_sequence_is_the_defined_one(name, data, cost):
    recipe = evolve(purity.RECIPES[name], prune="none", min_split=0, cost=cost)
    assume(rows_of(data, recipe).count)
    tree = purity.fit(data, evolve(recipe, min_leaf=1))
    defined = weakest_links(tree, cost_complexity_of(recipe).risk, cost)
    assert list(purity.pruning_path(tree)) == defined


def test_an_empty_leaf_has_no_risk_in_regression():
    assert WeightedImpurity(variance)(purity.Leaf(Moments(0, 0, 0), 0)) == 0
