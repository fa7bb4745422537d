"""Spark's trees."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise, repeat
from weakref import WeakKeyDictionary

from attrs import frozen

from purity.peers.common import double_cut
from purity.spec.numbers import Rational
from purity.spec.parts.tests import Bins
from purity.spec.problem import Problem
from purity.spec.prune.accounts import Account, ByRule, Rule
from purity.spec.recipe import Recipe
from purity.spec.tree import Node

SPARK = Recipe(
    criterion="gini",
    categorical="subset",
    max_depth=5,
    min_leaf=1,
    stop_at_zero_gain=True,
    count_rows=True,
    epsilon=Fraction(1, 2**52),
    sorted_classes=True,
    max_bins=32,
    sort_levels="by-share",
    merge_leaves=True,
)


def quantile_cuts(weights: Mapping[Rational, Rational], bins: int) -> list[Rational]:
    """Every midpoint of the values, if there are bins enough; or else those nearest to each 1/bins of the weight.

    >>> [str(cut) for cut in quantile_cuts(dict.fromkeys(range(6), 1), bins=3)]
    ['3/2', '7/2']
    """
    gaps = [*pairwise(values := sorted(weights))]
    if len(values) <= bins:
        return [double_cut(*gap) for gap in gaps]
    # The program adds the strides up in doubles, which decides a target that is just between two values.
    reached, cuts = [*accumulate(float(weights[value]) for value in values)], []
    target = stride = reached[-1] / bins
    for gap, (below, above) in zip(gaps, pairwise(reached), strict=True):
        if abs(below - target) < abs(above - target):
            cuts.append(double_cut(*gap))
            target += stride
    return cuts


_CUTS: WeakKeyDictionary[Problem, dict[int, Sequence[Rational]]] = WeakKeyDictionary()


@frozen
class QuantileBins(Bins):
    """Any number that is given no cuts gets `quantile_cuts`, once, from the whole table."""

    most: int = 32

    def of(self, problem: Problem, attribute: int) -> Sequence[Rational] | None:
        given, data = super().of(problem, attribute), problem.data
        if given is not None or problem.schema.attributes[attribute].kind != "numeric":
            return given
        if attribute not in (known := _CUTS.setdefault(problem, {})):
            weights: dict[Rational, Rational] = {}
            own = repeat(1) if data.weights is None else data.weights.cells()
            for cell, y, w in zip(
                data.columns[attribute].cells(), data.target.keys, own, strict=False
            ):
                if cell is not None and w and not math.isnan(y):
                    weights[cell] = weights.get(cell, 0) + w
            known[attribute] = quantile_cuts(weights, self.most)
        return known[attribute]


@frozen
class MergeLeaves(ByRule):
    """Bottom-up, two leaves of one class become one."""

    def rule(self, root: Node, rounded: bool) -> Rule:
        # Accounts are summed, so each class is a digit: only two leaves of class k make 2 · 3^k.
        return Rule(
            "merging",
            lambda node: Account(3 ** int(node.label)),
            lambda node, below: any(below == Account(2 * 3**k, 2) for k in range(len(node.tally))),
        )
