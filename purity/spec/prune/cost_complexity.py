"""Cost-complexity pruning (Breiman and others, 1984).

For a price α per leaf, keep the smallest subtree T that minimises R(T) + α · |leaves of T|.
R is the leaves' errors or weighted impurity, as a share of the root's weight.
"""

import heapq
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from itertools import groupby
from operator import add
from typing import NamedTuple, TypeAlias

from attrs import field, frozen

from purity.spec.numbers import Rational, Real
from purity.spec.prune.accounts import Account, ByRule, Rule, errors, stayed
from purity.spec.recipe import Cost
from purity.spec.tally import Tally, weight_of
from purity.spec.ties import exceeds, margins_at
from purity.spec.tree import Node, Tree
from purity.spec.walks import fold

Risk: TypeAlias = Callable[[Node], Real]  # |D| · R(t)


@frozen
class WeightedImpurity:
    """The risk that is a node's weight times its impurity. The other is `errors`.

    >>> errors(purity.Leaf((4, 1), 0)), WeightedImpurity(purity.gini)(purity.Leaf((4, 1), 0))
    (1, Fraction(8, 5))
    """

    impurity: Callable[[Tally], Real]

    def __call__(self, node: Node) -> Real:
        return self.impurity(node.tally) * node.weight if any(node.tally) else 0


@frozen
class CostComplexity(ByRule):
    """Bottom-up, replace a subtree when R(t) + α ≤ R(T_t) + α · |leaves of T_t|.

    >>> root = purity.Leaf((90, 10), 0)
    >>> rule = CostComplexity(alpha=Fraction(1, 100)).rule(root, rounded=False)
    >>> rule.replaces(root, Account(cost=8, leaves=3)), rule.replaces(root, Account(7, 3))
    (True, False)
    """

    alpha: Real
    risk: Risk = errors
    tolerance: Rational = 0

    def price(self, root: Node) -> Real:
        """α in the units of the risk."""
        return self.alpha * root.weight

    def rule(self, root: Node, rounded: bool) -> Rule:
        price = self.price(root)

        def replaces(node: Node, below: Account) -> bool:
            slack = (
                margins_at(node.tally, self.tolerance, True).score * node.weight if rounded else 0
            )
            return not exceeds(self.risk(node), below.cost + price * (below.leaves - 1), slack)

        return Rule("cost-complexity", lambda node: Account(self.risk(node), 1), replaces)


class PathStep(NamedTuple):
    """From this α up to the next, the best subtree has so many leaves and this R(T)."""

    alpha: Real
    leaves: int
    cost: Real
    kind: Cost  # what the cost measures


@frozen(order=True)
class _Link:
    """Splits that go together: the risk that they save, and the leaves that they add."""

    minus_strength: Real  # −g, so that a heap yields the strongest link first
    saved: Account = field(order=False)


def _link(saved: Account) -> _Link:
    return _Link(saved.cost * Fraction(-1, saved.leaves), saved)


def weakest_links(tree: Tree, risk: Risk = errors, kind: Cost = "errors") -> list[PathStep]:
    """The weakest-link sequence: as α rises, the node of least g(t) goes next.

    g(t) = (R(t) − R(T_t)) / (|leaves of T_t| − 1). A link that is stronger than the one
    above it cannot outlast it, so bottom-up the two are merged.

    >>> [(step.alpha, step.leaves) for step in weakest_links(purity.fit(weather, purity.ID3))]
    [(0, 5), (Fraction(5, 56), 1)]
    """
    rule = CostComplexity(0, risk).rule(tree.nodes[0], tree.rounded)
    risks = [risk(node) for node in tree.nodes]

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
            link = _link(link.saved + heapq.heappop(heap).saved)
        heapq.heappush(heap, link)
        return heap

    per_weight = Fraction(1, weight_of(tree.nodes[0].tally))
    strongest_first: list[_Link] = sorted(fold(links, tree.nodes)[0])
    path, cost, leaves = [], risks[0], 1
    for minus_strength, equal in groupby(strongest_first, key=lambda link: link.minus_strength):
        if minus_strength >= 0:
            break
        path.append(PathStep(minus_strength * -per_weight, leaves, cost * per_weight, kind))
        saved = reduce(add, (link.saved for link in equal))
        cost, leaves = cost - saved.cost, leaves + saved.leaves
    return [PathStep(0, leaves, cost * per_weight, kind), *reversed(path)]
