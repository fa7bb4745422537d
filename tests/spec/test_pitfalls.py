"""Small tables on which real implementations have gone wrong."""

from fractions import Fraction as F

import pytest
from attrs import evolve

import purity
from purity import CART, ID3
from tests.support import UNPRUNED_C45, nested, root_of, staircase, table

XOR = "a = 0 0 1 1; b = 0 1 0 1; y = N Y Y N"
UNGUARDED = evolve(UNPRUNED_C45, average_gain_guard=False)


def stump(cut, low="N", high="Y"):
    return {"x": {f"<= {cut}": low, f"> {cut}": high}}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x = 1 2 3; y = N Y N", stump(1.5, "N", stump(2.5, "Y", "N"))),
        ("x = 0 0; y = N Y", "N"),
        (
            "x = 0.3 0.3 0.30000000000000004 0.30000000000000004; y = N N Y Y",
            stump("0.30000000000000002"),
        ),
        ("x = 0 1e-7; y = N Y", stump("5e-8")),
        ("x = 16777216 16777217; y = N Y", stump(16777216.5)),
        ("x = 1 2 3 4; y = N Y Y Y", stump(1.5)),
        ("x = 1 2 3 4; y = Y Y Y N", stump(3.5, "Y", "N")),
        (f"x = {' '.join(map(str, range(1, 22)))}; y = N N{' Y' * 19}", stump(2.5)),
        ("x = 7 7 7; y = N N Y", "N"),
        ("x = 1 1 ? ?; y = N N Y Y", "N"),
        ("a = p q; y = N Y", {"a": {"p": "N", "q": "Y"}}),
    ],
)
def test_right_tree(text, expected):
    assert nested(text) == expected


@pytest.mark.parametrize(
    ("text", "recipe", "root"),
    [
        ("a = 0 1; b = 0 1; y = N Y", ID3, "a"),
        ("a = 0 1; b = 0 1; y = N Y", evolve(ID3, attribute_order=["b"]), "b"),
        ("id = p q r s; b = u u v v; y = N N Y Y", ID3, "id"),
        ("id = p q r s; b = u u v v; y = N N Y Y", UNPRUNED_C45, "b"),
        ("a = p p p p q; b = u u u v u; y = N N Y Y N", UNGUARDED, "b"),
        ("a = 0 0 0 0 0 1 1; b = 0 0 0 1 1 1 1; y = N N N N Y Y Y", UNPRUNED_C45, "b"),
        ("a = 0 0 0 0 0 1 1; b = 0 0 0 1 1 1 1; y = N N N N Y Y Y", UNGUARDED, "a"),
        ("x = 1 2 3 3; b = p p q r; y = A B C C", UNPRUNED_C45, "b"),
        ("x = 3 2 1 1; b = p p q r; y = A B C C", UNPRUNED_C45, "x"),
        ("a = p p q q ?; b = u u v v u; y = N N Y Y N", ID3, "b"),
        ("b = u u v v u; a = p p q q ?; y = N N Y Y N", ID3, "b"),
        ("a = p q ?; b = u v u; y = N N Y", ID3, "b"),
        ("a = p q p q q q q; b = v v v u v v v; y = N N Y Y Y Y Y", CART, "a"),
        ("a = p q p q q q q; b = v v v u v v v; y = N N Y Y Y Y Y", ID3, "b"),
        ("x = 1 2; w = 3 3; y = N Y", evolve(ID3, min_leaf=2), "x"),
        ("x = 1 1 ? ?; y = N N Y Y", purity.SKLEARN, "x"),
    ],
)
def test_right_root(text, recipe, root):
    assert root_of(nested(text, recipe)) == root


def test_quoted_scores():
    close = pytest.approx
    assert float(purity.information_gain([[1, 0], [1, 1]])) == close(0.2516, abs=5e-5)
    assert float(purity.information_gain([[1, 0], [0, 3]])) == close(0.8113, abs=5e-5)
    assert purity.gain_ratio([[1, 0], [1, 0], [0, 1], [0, 1]]) == F(1, 2)
    ratios = [
        float(purity.gain_ratio(t))
        for t in ([[2, 2], [1, 0]], [[3, 1], [0, 1]], [[4, 1], [0, 2]], [[3, 0], [1, 3]])
    ]
    assert ratios == close([0.2368, 0.4459, 0.5440, 0.5295], abs=5e-5)
    assert purity.information_gain([[2, 0], [0, 2]], missing=1) == F(4, 5)


def test_gains_that_doubles_put_either_side_of_zero():
    assert purity.information_gain([[1, 3], [5, 15]]) == 0
    assert purity.information_gain([[2, 3], [4, 6]]) == 0
    assert purity.gini_decrease([[1, 2], [4, 8]]) == 0
    assert purity.gain_ratio([[1, 1, 0], [0, 0, 3]]) == 1
    assert purity.entropy([1] * 11) == purity.log2(11)
    assert 0 < purity.entropy([5e-324, 10]) < 1e-300


def test_tied_classes_follow_the_preference():
    assert nested("x = 0 0; y = N Y", class_order=["Y"]) == "Y"


def test_zero_gain():
    assert purity.fit(table(XOR), ID3).leaves == 4
    assert nested(XOR, stop_at_zero_gain=True) == "N"


def test_unseen_level():
    tree = purity.fit(table("a = p p p q; y = N N N Y"), ID3)
    assert purity.predict(tree, {"a": "r"}) == "N"
    assert purity.distribution(tree, {"a": "r"}) == {"N": F(3, 4), "Y": F(1, 4)}


def test_which_cost():
    tree = purity.fit(table("a = p p q q q; y = N N N N Y"), CART)
    assert [(s.alpha, s.leaves) for s in purity.pruning_path(tree, cost="errors")] == [(0, 1)]
    assert [(s.alpha, s.leaves) for s in purity.pruning_path(tree, cost="impurity")] == [
        (0, 2),
        (F(4, 75), 1),
    ]


def test_alternating_classes_give_a_chain():
    assert purity.fit(staircase(30), CART).depth == 29
