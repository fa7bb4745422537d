"""Pessimistic pruning (Quinlan 1987), which needs no held-out data.

A subtree of weight N with L leaves is charged E = Σ leaf errors + L/2. It is replaced by
one leaf with J errors when E + √(E (N − E) / N) ≥ J + ½.
"""

from fractions import Fraction
from typing import cast

from purity.spec.numbers import Rational
from purity.spec.problem import margins_at
from purity.spec.prune.accounts import Account, Rule, errors
from purity.spec.recipe import Recipe
from purity.spec.tally import weight_of
from purity.spec.tree import Node


def corrected(leaf_errors: Rational, leaves: int) -> Fraction:
    """Errors, with the continuity correction of ½ for each leaf.

    >>> corrected(2, leaves=2)
    Fraction(3, 1)
    """
    return leaf_errors + Fraction(leaves, 2)


def within_standard_error(weight: Rational, subtree: Rational, leaf: Rational) -> bool:
    """E + √(E (N − E) / N) ≥ J + ½, decided without a root. If E > N the root counts as 0.

    >>> [within_standard_error(20, 3, corrected(j, 1)) for j in (4, 5)]
    [True, False]
    """
    gap = leaf - subtree
    return gap <= 0 or weight * gap * gap <= subtree * (weight - subtree)


def pessimistic_rule(recipe: Recipe, rounded: bool) -> Rule:
    """The rule, with the recipe's three choices. An empty leaf has no error rate to correct.

    >>> pessimistic_rule(purity.C45, False).replaces(purity.Leaf((16, 4), 0), Account(2, leaves=2))
    True
    """

    def as_leaf(node: Node) -> Account:
        return Account(errors(node), int(recipe.count_empty_leaves or any(node.tally)))

    def replaces(node: Node, below: Account) -> bool:
        subtree = corrected(cast("Rational", below.cost), below.leaves)
        leaf = corrected(errors(node), 1) - margins_at(node.tally, recipe, rounded).weight
        if not recipe.standard_error:
            return leaf <= subtree
        return within_standard_error(weight_of(node.tally), subtree, leaf)

    return Rule("pessimistic", as_leaf, replaces, recipe.bottom_up)
