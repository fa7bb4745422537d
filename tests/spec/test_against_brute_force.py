"""Every small table, and random larger ones, give the tree of the brute-force learner.

On the small ones, `purity.textbook` gives it too.
"""

import math
from itertools import combinations_with_replacement, islice, product

import pytest
from attrs import evolve
from hypothesis import given

import purity
from purity import strategies, textbook
from purity.spec.data import Attribute, Dataset, Schema, pack
from tests import naive
from tests.support import AS_IN_THE_BOOKS, TEXTBOOK, UNPRUNED_C45

RECIPES = TEXTBOOK | {"c45": UNPRUNED_C45}
SHARDS = 4

# The kinds of the attributes, the values of a cell, the most rows, and the number of tables.
SCOPES = {
    "two categories with gaps": ((2, 2), (0, 1, None), 5, 33_648),
    "three categories": ((2, 2, 2), (0, 1), 5, 20_348),
    "a number and a category": ((None, 3), (0, 1, 2), 4, 7_314),
}


def flat(tree):
    def node(n):
        match n:
            case purity.Fork(test=purity.Threshold(a, cut)):
                return n.tally, n.label, ("<=", a, cut)
            case purity.Fork(test=purity.Multiway(a, levels)):
                return n.tally, n.label, ("each", a, levels)
            case purity.Fork(test=purity.OneLevel(a, level)):
                return n.tally, n.label, ("=", a, level)
        return n.tally, n.label

    return [node(n) for n in tree.nodes]


def assert_same_tree(data, rows, kinds, name):
    tree = purity.fit(
        data,
        evolve(RECIPES[name], round_shares=False) if len(rows) > 5 else RECIPES[name],
        engine="plain",
    )
    expected = naive.grow(rows, kinds, len(data.schema.classes), name)
    assert flat(tree) == naive.preorder(expected), rows
    if name == "c45" and len(tree.nodes) > 1:
        assert flat(purity.prune_pessimistic(tree)) == naive.preorder(
            naive.pessimistic(expected)
        ), rows


def assert_textbook_agrees(data, name):
    tree = getattr(textbook, name).fit(data)
    assert tree == purity.fit(data, AS_IN_THE_BOOKS[name], engine="plain")


@pytest.mark.slow
@pytest.mark.exhaustive
@pytest.mark.parametrize("shard", range(SHARDS))
@pytest.mark.parametrize("name", RECIPES)
@pytest.mark.parametrize("scope", SCOPES)
def test_every_small_table(scope, name, shard):
    kinds, values, most, number = SCOPES[scope]
    attributes = tuple(
        Attribute(f"x{i}", "categorical", tuple("pqr"[:kind]))
        if kind
        else Attribute(f"x{i}", "numeric")
        for i, kind in enumerate(kinds)
    )
    schema = Schema(attributes, "y", ("N", "Y"))
    possible = [(cells, y, 1) for cells in product(values, repeat=len(kinds)) for y in (0, 1)]
    tables = [t for n in range(1, most + 1) for t in combinations_with_replacement(possible, n)]
    assert len(tables) == number
    for rows in islice(tables, shard, None, SHARDS):
        columns = tuple(
            pack(
                [math.nan if cells[i] is None else cells[i] for cells, _, _ in rows],
                labels=a.levels,
            )
            for i, a in enumerate(attributes)
        )
        data = Dataset(schema, columns, pack([y for _, y, _ in rows], labels=schema.classes))
        assert_same_tree(data, list(rows), kinds, name)
        assert_textbook_agrees(data, name)


@pytest.mark.parametrize("name", RECIPES)
@given(data=strategies.datasets(min_rows=6, max_rows=14, extremes=False, weights=True))
def test_larger_weighted_tables(name, data):
    cells = zip(*(column.cells() for column in data.columns), strict=True)
    rows = [
        row for row in zip(cells, data.target.cells(), data.weights.cells(), strict=True) if row[2]
    ]
    kinds = [None if a.kind == "numeric" else len(a.levels) for a in data.schema.attributes]
    if not purity.fit(data, RECIPES[name]).rounded:
        assert_same_tree(data, rows, kinds, name)
