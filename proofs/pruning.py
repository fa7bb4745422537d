"""The pruners. Most proofs are the step of an induction on the tree, so they hold at any depth.

The step is the very function that `decisions` hands to `fold`. It is run on a node whose children
are known only by the hypothesis, and a size is their number.
"""

from itertools import product
from types import SimpleNamespace

from attrs import frozen

import purity
from proofs.machinery.induction import vector
from proofs.machinery.symbolic import (
    LINEAR,
    assume,
    claim,
    every,
    implies,
    just_when,
    quotient,
    real,
    some,
    truth,
    unknown,
)
from proofs.machinery.tables import Shape, data_of
from proofs.machinery.theorems import step_of, theorem
from purity import Fork, Leaf, Multiway
from purity.fast import links
from purity.spec.prune import accounts, cost_complexity, error_based, pessimistic, validation
from purity.spec.prune.accounts import Account, Decision
from purity.spec.prune.pruner import Evidence
from purity.spec.rows import Example

ARITIES = (0, 2, 3, 4)


def account(name, fewest=1):
    found = Account(real(f"cost of {name}"), real(f"leaves of {name}"))
    assume(found.leaves >= fewest)
    return found


def summed(parts, cost=0):
    return Account(sum((part.cost for part in parts), cost), sum(part.leaves for part in parts))


def same(a, b):
    return (a.cost == b.cost) & (a.leaves == b.leaves)


def decided(method, tally, reports, fallback="every branch"):
    """The decision at a node whose children report these accounts. What else they found is unknown."""
    m = len(reports)
    node = Fork(tally, 0, Multiway(0, m), (), fallback) if m else Leaf(tally, 0)
    children = [Leaf((real(f"child{v}"),), 0) for v in range(m)]
    tree = SimpleNamespace(nodes=[node, *children], children=[range(1, m + 1)])
    rule = method.rule(Leaf((1,), 0), rounded=False)  # weights are shares of the root's
    step = step_of(accounts, "fold", lambda: accounts.decisions(rule, tree))
    return step(
        0, [Decision(account(f"below {v}"), truth(f"cut {v}"), r) for v, r in enumerate(reports)]
    )


# Cost-complexity pruning (Breiman and others, 1984, sections 3.3 and 10.2). The risk is any at all.

ALPHA, BETA, TALLY = real("α"), real("β"), (real("node"),)


def risk(node):
    return unknown("R", *node.tally)


def cost(of, alpha):
    return of.cost + alpha * of.leaves


def beats(mine, rival, within, alpha=ALPHA):
    """Mine costs no more than the rival; and if as much, it is a pruning of the rival."""
    return (cost(mine, alpha) <= cost(rival, alpha)) & implies(
        cost(mine, alpha) == cost(rival, alpha), within
    )


@theorem(
    *ARITIES,
    faults=[
        (cost_complexity.CostComplexity.rule, "below.leaves - 1", "below.leaves"),
        (cost_complexity.exceeds, "a > ", "a >= "),
        (accounts.decision, "replaced and rule.bottom_up", "False"),
        (accounts.decisions, "child.reported", "child.below"),
        (accounts.stayed, "if any(rest)", "if False"),
    ],
)
def breimans_theorem(m):
    """For every tree and α, the pruned tree has the least R + α · leaves, and is the smallest that does.

    A rival is any pruning: the node as a leaf, or the node over any prunings of its children.
    """
    mine, rivals = ([account(f"{whose} {v}") for v in range(m)] for whose in ("mine", "rival"))
    within = [truth(f"within {v}") for v in range(m)]
    assume(*map(beats, mine, rivals, within))
    as_leaf, rest = (
        Account(risk(Leaf(TALLY, 0)), 1),
        TALLY[0] - sum(real(f"child{v}") for v in range(m)),
    )
    for fallback in ("every branch", "stay"):
        stayed = risk(Leaf((rest,), 0)) if m and fallback == "stay" and rest else 0
        found = decided(cost_complexity.CostComplexity(ALPHA, risk), TALLY, mine, fallback)
        is_leaf = found.replaced or not m
        claim(same(found.reported, as_leaf if is_leaf else summed(mine, stayed)))
        claim(beats(found.reported, as_leaf, is_leaf))
        claim(not m or beats(found.reported, summed(rivals, stayed), is_leaf or every(within)))


@theorem(fault=(Account.__add__, "self.leaves + other.leaves", "self.leaves"))
def breimans_theorem_for_any_number_of_branches(_):
    """Two children act as one: the sum of their accounts is true, and keeps the hypothesis."""
    a, b, rival_a, rival_b = map(account, ("a", "b", "rival a", "rival b"))
    assume(beats(a, rival_a, truth("a")), beats(b, rival_b, truth("b")))
    claim(same(a + b, summed([a, b])), beats(a + b, rival_a + rival_b, truth("a") & truth("b")))


@theorem(
    2, 3, fault=(cost_complexity.CostComplexity.price, "self.alpha * root", "-self.alpha * root")
)
def the_pruned_trees_are_nested(m):
    """A node that is replaced at α is replaced at every β ≥ α."""
    at_alpha, at_beta = ([account(f"{v} at {price}") for v in range(m)] for price in "αβ")
    # By Breiman's theorem, with the children's prunings at β as the rivals at α.
    assume(ALPHA <= BETA, *(beats(a, b, True) for a, b in zip(at_alpha, at_beta, strict=True)))
    low = decided(cost_complexity.CostComplexity(ALPHA, risk), TALLY, at_alpha)
    high = decided(cost_complexity.CostComplexity(BETA, risk), TALLY, at_beta)
    claim(high.replaced or not low.replaced)


# These two are proved of whole trees of a fixed shape, which is written as nested lists.


def nodes_of(shape, leaf, depth=0):
    """In preorder. The test at depth d is of attribute d, and a fork's tally is its leaves' sum."""
    if not isinstance(shape, list):
        return [Leaf(tally := leaf(shape), tally.index(max(tally)))]
    below = [nodes_of(child, leaf, depth + 1) for child in shape]
    tally = tuple(map(sum, zip(*(nodes[0].tally for nodes in below), strict=True)))
    fork = Fork(tally, tally.index(max(tally)), Multiway(depth, len(shape)))
    return [fork, *(node for nodes in below for node in nodes)]


def tree_of(shape, leaf):
    return purity.Tree(
        data_of(Shape((3, 3, 3, 3))).schema, purity.ID3, tuple(nodes_of(shape, leaf))
    )


def prunings(tree, at=0):
    """The positions of the leaves of each pruning."""
    below = product(*(prunings(tree, child) for child in tree.children[at]))
    return [[at], *([leaf for leaves in each for leaf in leaves] for each in below if each)]


SHAPES = {
    "((1 2) (4 8))": [[1, 2], [4, 8]],
    "(((1 2) 4) 8)": [[[1, 2], 4], 8],
    "((1 2 4) (8 16))": [[1, 2, 4], [8, 16]],
    "(((1 2) 4) (8 16))": [[[1, 2], 4], [8, 16]],
    "((((1 2) 4) 8) 16)": [[[[1, 2], 4], 8], 16],
}


def is_the_sequence(sequence, shape):
    tree = tree_of(SHAPES[shape], lambda weight: (weight, 0))
    path, weight = sequence(tree, risk), tree.nodes[0].weight
    rivals = [
        Account(sum(risk(tree.nodes[at]) for at in leaves) / weight, len(leaves))
        for leaves in prunings(tree)
    ]
    claim(path[0].alpha == 0, path[-1].leaves == 1)
    for step, following in zip(path, [*path[1:], None], strict=True):
        claim(
            following is None or step.alpha < following.alpha, some(same(step, r) for r in rivals)
        )
        inside = (step.alpha <= ALPHA) & (following is None or following.alpha > ALPHA)
        claim(implies(inside, every(beats(step, r, step.leaves <= r.leaves) for r in rivals)))


@theorem(
    *SHAPES,
    tactic=LINEAR,
    fault=(cost_complexity.weakest_links, "min(strengths)", "max(strengths)"),
)
def the_weakest_links_give_each_best_subtree(shape):
    """From its α to the next, each step of the weakest-link sequence is the smallest best subtree."""
    is_the_sequence(cost_complexity.weakest_links, shape)


@theorem(*SHAPES, tactic=LINEAR, fault=(links._links, "while heap and", "while False and"))
def so_do_the_merged_links(shape):
    """The same holds of the quick form, which `pruning_path` uses."""
    is_the_sequence(links.merged_links, shape)


@theorem(
    (((3, 0), (1, 2)), ((0, 4), (2, 1))),
    (((1, 0), (2, 1)), ((0, 1), (1, 3))),
    tactic=LINEAR,
    fault=(validation.ByValidation.leaf_wins, "as_leaf <= as_fork", "as_leaf < as_fork"),
)
def reduced_error_pruning_is_optimal(halves):
    """On any complete validation set, it gives the smallest pruning of least error (Quinlan 1987)."""
    tree, rows = tree_of([*map(list, halves)], tuple), Shape((2, 2), missing=False).rows()

    def errors(tree, leaves):
        def label(x, at=0, depth=0):
            return (
                tree.nodes[at].label
                if at in leaves
                else label(x, tree.children[at][x[depth]], depth + 1)
            )

        return sum(w for x, y, w in rows if label(x) != y)

    pruned = validation.ReducedError()(tree, Evidence(held_out=[[Example(*row) for row in rows]]))
    own = Account(
        errors(pruned, [at for at, node in enumerate(pruned.nodes) if not node.branches]),
        pruned.leaves,
    )
    claim(
        *(
            beats(own, Account(errors(tree, r), len(r)), own.leaves <= len(r), 0)
            for r in prunings(tree)
        )
    )


# Pessimistic pruning (Quinlan 1987).


@theorem(fault=(pessimistic.within_standard_error, "gap <= 0 or ", ""))
def pessimistic_test_is_the_textbook_inequality(_):
    """The test without a root holds just when E + √(E (N − E) / N) ≥ J + ½; past N the root is 0."""
    n, errors, leaves, j, root = map(real, ("N", "errors", "L", "J", "root"))
    e = errors + leaves / 2
    assume(n > 0, errors >= 0, leaves >= 1, j >= 0, root >= 0)
    assume(root * root == e * (n - e) / n if e <= n else root == 0)
    replaced = pessimistic.within_standard_error(
        n, pessimistic.corrected(errors, leaves), pessimistic.corrected(j, 1)
    )
    textbook = e + root >= j + quotient(1, 2)
    claim(textbook if replaced else ~textbook)


def two_classes():
    right, wrong = vector("class", 2).items
    assume(right + wrong > 0)
    return (right, wrong), Account(wrong, 1)


def estimate(of):
    return of.cost + quotient(of.leaves, 2)


@theorem(
    2,
    3,
    faults=[
        (accounts.decision, " and rule.bottom_up", ""),
        (pessimistic.corrected, "Fraction(leaves, 2)", "leaves"),
    ],
)
def pessimistic_pruning_is_quinlans_test(m):
    """A node is replaced just when the test holds of its unpruned leaves."""
    (tally, as_leaf), whole = two_classes(), [account(f"child {v}", fewest=0) for v in range(m)]
    found = decided(pessimistic.Pessimistic(), tally, whole)
    claim(same(found.reported, summed(whole)))
    test = pessimistic.within_standard_error(sum(tally), estimate(summed(whole)), estimate(as_leaf))
    claim(just_when(found.replaced, test))


@theorem(2, 3, fault=(pessimistic.Pessimistic.rule, "if not self.standard_error", "if False"))
def without_the_standard_error_the_estimate_never_rises(m):
    """Top-down or bottom-up, the pruned tree's errors + leaves/2 is at most the whole tree's."""
    tally, as_leaf = two_classes()
    whole, kept = (
        [account(f"{which} {v}", fewest=0) for v in range(m)] for which in ("whole", "kept")
    )
    assume(*(estimate(a) <= estimate(b) for a, b in zip(kept, whole, strict=True)))
    for bottom_up in (False, True):
        method = pessimistic.Pessimistic(bottom_up, standard_error=False)
        found = decided(method, tally, kept if bottom_up else whole)
        result = as_leaf if found.replaced else summed(kept)
        claim(same(found.reported, result if bottom_up else summed(whole)))
        claim(estimate(result) <= estimate(summed(whole)))


# Error-based pruning (Quinlan 1993, chapter 4).


@frozen
class AnyEstimate(error_based.ErrorBased):
    def estimate(self, node):
        return risk(node)


@theorem(
    *ARITIES,
    tactic=LINEAR,
    fault=(error_based.ErrorBased.no_worse, "+ ALLOWANCE", "+ 2 * ALLOWANCE"),
)
def error_based_pruning_is_nearly_optimal(m):
    """Without raising, its estimate is within 0.1 for each fork of the best pruning's."""
    mine, rivals = ([account(f"{whose} {v}") for v in range(m)] for whose in ("mine", "rival"))
    forks, as_leaf = vector("forks", m).items, Account(risk(Leaf(TALLY, 0)), 1)
    assume(*(a.cost <= b.cost + n / 10 for a, b, n in zip(mine, rivals, forks, strict=True)))
    found, allowed = decided(AnyEstimate(), TALLY, mine), quotient(sum(forks) + min(m, 1), 10)
    claim(same(found.reported, as_leaf if found.replaced or not m else summed(mine)))
    claim(found.reported.cost <= as_leaf.cost + allowed)
    claim(not m or found.reported.cost <= summed(rivals).cost + allowed)
