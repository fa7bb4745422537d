"""The error bounds and margins in `spec`, where an ordinary table never tests them."""

from fractions import Fraction as F
from itertools import product
from random import Random

import pytest
from attrs import evolve

import purity
from purity import CART, ID3, J48, RPART, Fork, Leaf, Moments, Multiway, Threshold, log2
from purity.compiler import cost_complexity_of, pruning_of
from purity.peers.j48 import Collapse, TrainingValue
from purity.peers.rpart import right_side
from purity.spec import logarithms, subsets
from purity.spec.impurity import decrease, gini, mean_impurity
from purity.spec.missing import bounded
from purity.spec.parts.labels import majority
from purity.spec.parts.missing import Surrogates, surrogate_candidates_of
from purity.spec.parts.tests import Subsets
from purity.spec.prune.accounts import Account
from purity.spec.prune.cost_complexity import CostComplexity
from purity.spec.prune.pessimistic import Pessimistic
from purity.spec.prune.raising import Raising
from purity.spec.splits import Part, Split
from purity.spec.surrogates import best_surrogates
from purity.spec.tally import is_pure
from purity.spec.tree import Known
from tests.support import REGRESSION, ROOT, rows_of, table

TRACE = F(1, 2**110)


def test_the_error_of_a_cross_product_covers_its_worst_case():
    factors = [(F(2), F(1, 2)), (F(3), F(1, 3)), (F(-5), F(1, 5)), (F(7), F(1, 7))]
    corners = product(*((value - error, value + error) for value, error in factors))
    worst = max(abs(a * d - c * b - 41) for a, d, c, b in corners)
    products = [factors[:2]], [factors[2:]], lambda factor: factor
    assert logarithms._difference(*products, F(0), F(0)) == (41, worst)
    value, error = logarithms._difference(*products, F(1, 10), F(0))
    assert value == 41 and error >= worst + (6 + 35) / 10 + (6 + 41) / 10  # two products, two sums


def test_a_value_has_25_digits_however_much_cancels():
    for power in range(20, 48, 3):
        tiny = logarithms.value_of((log2(3 + F(3, 10**power)) - log2(3)).terms)
        series = F(1, 10**power) - F(1, 2 * 10 ** (2 * power))
        assert abs(tiny * F("0.693147180559945309417232121458176568") / series - 1) < 1e-25


def test_no_weight_has_an_impurity_of_the_right_type():
    assert (purity.entropy([0]).terms, type(purity.gini([0]))) == ((), F)


def test_a_denominator_of_just_128_bits_is_kept():
    shares = [F(1, 2**128), F(1, 3 * 2**126), 1 - F(1, 2**128) - F(1, 3 * 2**126)]
    assert bounded(shares[:2]) == shares[:2]


def test_the_upper_hull_is_that_of_brute_force():
    random = Random(0)
    for _ in range(60):
        spots = {(random.randint(1, 9), random.randint(-5, 5)) for _ in range(8)}

        def is_corner(x, y, spots=spots):
            chords = [(a, b) for a in spots for b in spots if a[0] < x < b[0]]
            heights = [a[1] + F((b[1] - a[1]) * (x - a[0]), b[0] - a[0]) for a, b in chords]
            return all(y > h for h in heights) and all(y >= v for u, v in spots if u == x)

        hull = subsets._upper_hull((x, y, 0) for x, y in spots)
        assert [point[:2] for point in hull] == sorted(spot for spot in spots if is_corner(*spot))


def test_the_extreme_subsets_are_those_of_greatest_response_for_their_weight():
    levels = [Moments(1, 5, 0), Moments(1, 0, 0), Moments(3, 3, 0), Moments(2, 8, 0)]
    assert sorted(subsets.extreme_subsets(levels, [1] * 4, 1)) == [0b0001, 0b1001, 0b1101]


def test_which_subsets_are_tried():
    def batches(levels, margin=0, every_tie=False, **changes):
        problem = rows_of(table("g = p q; y = N Y"), evolve(RPART, **changes)).problem
        groups = {level: Part((1, level), 2) for level in range(levels)}
        return [
            len(b) for b in Subsets().masks(evolve(problem, every_tie=every_tie), groups, margin)
        ]

    assert [batches(n, every_tie=True, min_leaf=1) for n in (10, 11)] == [[511], [10]]
    assert [len(batches(3, margin, min_leaf=2.5)) for margin in (0, 1)] == [2, 1]


def test_surrogates_within_the_margin_tie():
    def stand_in(attribute, cut, agreeing):
        return Split(Threshold(attribute, cut), (Part((agreeing, 0), 3), Part((0, 3), 3)))

    chosen = Split(Threshold(0, 0), (Part((4, 0), 4), Part((0, 4), 4)))
    offered = [stand_in(1, 1, 3), stand_in(1, 2, 3 + TRACE), stand_in(2, 1, 3 + TRACE)]
    ranked = best_surrogates(offered, chosen, 5, margin=2 * TRACE)
    assert [s.test for s in ranked] == [Threshold(1, 1), Threshold(2, 1)]
    groups = {0: Part((3, 0), 3), 1: Part((1, 1 + TRACE), 2), 2: Part((0, 2), 2)}
    problem = rows_of(table("a = p q r; b = p q r; y = N Y Y"), RPART).problem
    assert surrogate_candidates_of(problem, 1, groups, chosen, 2 * TRACE)[0].test.left == (0, 1)


def test_pruning_allows_for_rounded_shares():
    node, method = Leaf((40, 2 + TRACE), 0), Pessimistic(standard_error=False)
    below = Account(F(3, 2), 2)
    assert [method.rule(node, r).replaces(node, below) for r in (False, True)] == [
        False,
        True,
    ]
    heavy = Leaf((2**40, 2), 0)
    below = Account(2 - F(1, 2**70), 2)
    assert [CostComplexity(0).rule(heavy, r).replaces(heavy, below) for r in (False, True)] == [
        False,
        True,
    ]
    assert (
        cost_complexity_of(evolve(REGRESSION, cost="impurity")).risk(Leaf(Moments(0, 0, 0), 0)) == 0
    )
    assert Collapse().rule(node, False).as_leaf(node) == Account(2 + TRACE, 1)


def test_rows_that_stay_in_a_node_are_still_a_cost():
    recipe = evolve(RPART, min_split=2, min_leaf=1, regression=True)
    data = table("x = 1 1 2 2 ? ?; c = 0 0 0 0 0 0; y = 0 0 1 1 -50 50")
    assert [purity.fit(data, evolve(recipe, alpha=cp)).leaves for cp in (0.0001, 0.001)] == [2, 1]


def test_rows_are_measured_with_their_missing_and_empty_parts():
    rows = rows_of(purity.read("melon"), ID3)
    assert rows.measure(Known(0)).missing == 3
    assert rows.splits(0) == [rows.measure(Multiway(0, 2))]
    dark = evolve(
        rows_of(table("a = p q r; y = N Y Y"), ID3),
        examples=rows_of(table("a = p q; y = N Y"), ID3).examples,
    )
    assert [part.rows for part in dark.splits(0)[0].branches] == [1, 1, 0]


def test_raising_recounts_every_node_and_logs_why():
    data = purity.read(ROOT / "tests" / "data" / "weka" / "1.arff")
    recipe = evolve(J48, min_leaf=1)
    grown = purity.fit(data, evolve(recipe, prune="none"))
    tree, log = Raising().weigh(grown, rows_of(data, recipe))
    assert tree.nodes == purity.fit(data, recipe).nodes
    for node, children in zip(tree.nodes, tree.children, strict=True):
        below = [tree.nodes[child].tally for child in children] or [node.tally]
        assert node.tally == tuple(map(sum, zip(*below, strict=True)))
        assert node.tally[node.label] == max(node.tally)
    raised = [entry for entry in log if entry.action == "raise"]
    assert len(raised) >= 2 and all(isinstance(grown.nodes[entry.origin], Fork) for entry in log)
    assert all(e.as_largest_branch <= e.as_subtree + 0.1 and e.as_leaf > 0 for e in raised)
    assert [entry.origin for entry in log].count(0) == 1


def test_pruning_labels_an_empty_leaf_and_charges_it_nothing():
    data = table(
        f"a = {'p ' * 12}{'q ' * 9}q; b = {'u ' * 5}{'v ' * 7}{'u v ' * 4}w w; y = {'N ' * 5}{'Y ' * 7}{'Z ' * 9}Z"
    )
    grown = purity.fit(data, ID3)
    tree, log = Raising().weigh(grown, rows_of(data, ID3))
    assert tree.nodes == grown.nodes and purity.to_nested(tree)["a"]["p"]["b"]["w"] == "Y"
    assert float(log[0].as_subtree) == pytest.approx(
        5 * (1 - 0.25 ** (1 / 5)) + 7 * (1 - 0.25 ** (1 / 7))
    )
    assert (
        "error-based"
        in str(
            purity.explain(data, evolve(ID3, prune="error-based", subtree_raising=False))
        ).lower()
    )


def test_pruning_that_rounds_a_share_says_so():
    data = purity.dataset({"a": ["p", "q", None], "y": [*"NYN"]}, weight=[7, 3**81, 1])
    exact = purity.fit(data, evolve(ID3, round_shares=False))
    assert not exact.rounded and Raising().weigh(exact, rows_of(data, ID3))[0].rounded


def test_the_edges_of_the_peers_thresholds():
    def test(values, tolerance):
        data = purity.dataset({"x": values, "y": ["N"] * len(values)})
        return TrainingValue(tolerance)(rows_of(data, J48).problem, 0, 0, 10)

    assert [test(v, 1).cut for v in ([0, 4, 5, 10], [0, 5, 4, 10])] == [4, 5]
    assert [test(values, 6).cut for values in ([-1, 0, 10, 4], [4, 0, 10], [7, 0, 10])] == [0, 4, 0]
    assert test([0, 10], 20) == Threshold(0, 0, True, 10)
    assert right_side([Moments(9, -9, 9), Moments(1, -2, 4)]) == 0


def test_depth_and_the_roots_weight_reach_the_lower_nodes():
    data = table("x = 1 2 3 4 5 6 7 8; y = N N N N Y N Y Y")
    assert purity.fit(table("x = 1 2 3 4 5; y = N Y N Y N"), evolve(CART, max_depth=2)).depth == 2
    # The root gains 9/32. Its right child gains 1/8, which is 1/16 of the root's weight.
    limits = (F(1, 16), F(1, 15))
    assert [purity.fit(data, evolve(purity.SKLEARN, min_gain=g)).leaves for g in limits] == [4, 2]


def test_where_a_row_goes_that_nothing_can_place():
    recipe = evolve(RPART, min_split=2, min_leaf=1)
    assert purity.fit(table("x = 1 2 2; w = 9 1 1; y = N Y Y"), recipe).nodes[0].fallback == 1
    rows = evolve(
        rows_of(purity.dataset({"x": [1, 2], "y": [*"NY"]}, weight=[1, 1 + TRACE]), CART),
        rounded=True,
    )
    assert Surrogates().fork(rows.splits(0)[0], rows, 0).fallback == 0


def test_missing_rows_are_tried_on_the_right_alone_and_on_the_left():
    splits = rows_of(table("x = 1 2 ?; y = N Y Y"), purity.SKLEARN).splits(0)
    assert [(s.table, s.missing, s.missing_side) for s in splits] == [
        (((1, 0), (0, 2)), 0, 1),
        (((1, 1), (0, 1)), 0, 1),
        (((1, 1), (0, 1)), 0, 0),
    ]


def test_the_defaults_are_the_textbooks():
    assert decrease(gini, [[2, 0], [0, 2]]) == F(1, 2) and type(mean_impurity(gini, [])) is F
    assert majority((1, 2), (0, 1)) == 1 and not is_pure((4, F(1, 2)))
    mixed = purity.dataset({"x": [0, 0], "y": ["a", 1]})
    assert purity.predict(purity.fit(mixed, purity.SKLEARN), {}) == 1
    rule = pruning_of(evolve(purity.C45, standard_error=False)).rule(Leaf((1, 1), 0), rounded=True)
    assert rule.replaces(Leaf((40, 2 + TRACE), 0), Account(F(3, 2), 2))
