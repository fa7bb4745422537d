"""Cost-complexity pruning (Breiman and others, 1984).

For a price α per leaf, keep the smallest subtree T that minimises R(T) + α · |leaves of T|.
R is the leaves' errors or weighted impurity, as a share of the root's weight.
"""

import heapq
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from itertools import groupby
from typing import NamedTuple

from purity.spec.numbers import Real, exceeds
from purity.spec.problem import impurity_of, margins_at
from purity.spec.prune.accounts import Account, Rule, errors, stayed
from purity.spec.recipe import Cost, Recipe
from purity.spec.tally import weight_of
from purity.spec.tree import Node, Tree, fold


def risk(node: Node, recipe: Recipe) -> Real:
    """|D| · R(t): the node's errors, or its weight times its impurity.

    >>> from purity import Leaf
    >>> risk(Leaf((4, 1), 0), purity.CART), risk(Leaf((4, 1), 0), purity.SKLEARN)
    (1, Fraction(8, 5))
    """
    if recipe.cost == "errors" or recipe.regression or not any(node.tally):
        return errors(node)
    return impurity_of(node.tally, recipe) * weight_of(node.tally)


def leaf_price(recipe: Recipe, root: Node) -> Real:
    """α in the units of `risk`. rpart's cp is α as a share of the root's risk.

    >>> root = purity.Leaf((90, 10), 0)
    >>> leaf_price(evolve(purity.CART, alpha=0.01), root), leaf_price(purity.RPART, root)
    (Fraction(1, 1), Fraction(1, 10))
    """
    return (risk(root, recipe) if recipe.relative_alpha else weight_of(root.tally)) * recipe.alpha


def cost_complexity_rule(
    recipe: Recipe, root: Node, rounded: bool, price: Real | None = None
) -> Rule:
    """Bottom-up, replace a subtree when R(t) + α ≤ R(T_t) + α · |leaves of T_t|.

    >>> root = purity.Leaf((90, 10), 0)
    >>> rule = cost_complexity_rule(evolve(purity.CART, alpha=0.01), root, rounded=False)
    >>> rule.replaces(root, Account(cost=8, leaves=3)), rule.replaces(root, Account(7, 3))
    (True, False)
    """
    per_leaf = leaf_price(recipe, root) if price is None else price

    def replaces(node: Node, below: Account) -> bool:
        margins = margins_at(node.tally, recipe, rounded)
        slack = margins.score * weight_of(node.tally) if rounded else 0
        return not exceeds(risk(node, recipe), below.cost + per_leaf * (below.leaves - 1), slack)

    return Rule(
        "cost-complexity", lambda node: Account(risk(node, recipe), 1), replaces, bottom_up=True
    )


class PathStep(NamedTuple):
    """From this α up to the next, the best subtree has so many leaves and this R(T)."""

    alpha: Real
    leaves: int
    cost: Real
    kind: Cost  # what the cost measures


class _Link(NamedTuple):
    """Splits that go together: the risk that they save, and the leaves that they add."""

    minus_strength: Real  # −g, so that a heap yields the strongest link first
    saved: Account


def _link(saved: Account) -> _Link:
    return _Link(saved.cost * Fraction(-1, saved.leaves), saved)


def weakest_links(tree: Tree) -> list[PathStep]:
    """The weakest-link sequence: as α rises, the node of least g(t) goes next.

    g(t) = (R(t) − R(T_t)) / (|leaves of T_t| − 1). A link that is stronger than the one
    above it cannot outlast it, so bottom-up the two are merged.

    >>> [(step.alpha, step.leaves) for step in weakest_links(purity.fit(weather, purity.ID3))]
    [(0, 5), (Fraction(5, 56), 1)]
    """
    rule = cost_complexity_rule(tree.recipe, tree.nodes[0], tree.rounded)
    risks = [risk(node, tree.recipe) for node in tree.nodes]

    def links(position: int, heaps: Sequence[list[_Link]]) -> list[_Link]:
        children = tree.children[position]
        if not children:
            return []
        *smaller, heap = sorted(heaps, key=len)
        for other in smaller:
            while other:
                heapq.heappush(heap, other.pop())
        rest = stayed(
            rule, tree.nodes[position], (tree.nodes[child].tally for child in children)
        ).cost
        saved = reduce(lambda left, child: left - risks[child], children, risks[position] - rest)
        link = _link(Account(saved, len(children) - 1))
        while heap and heap[0].minus_strength <= link.minus_strength:
            link = _link(link.saved.plus(heapq.heappop(heap).saved))
        heapq.heappush(heap, link)
        return heap

    per_weight = Fraction(1, weight_of(tree.nodes[0].tally))
    strongest_first: list[_Link] = sorted(fold(links, tree.nodes)[0])
    path, cost, leaves = [], risks[0], 1
    for minus_strength, equal in groupby(strongest_first, key=lambda link: link.minus_strength):
        if minus_strength >= 0:
            break
        path.append(
            PathStep(minus_strength * -per_weight, leaves, cost * per_weight, tree.recipe.cost)
        )
        saved = reduce(Account.plus, (link.saved for link in equal))
        cost, leaves = cost - saved.cost, leaves + saved.leaves
    return [PathStep(0, leaves, cost * per_weight, tree.recipe.cost), *reversed(path)]
