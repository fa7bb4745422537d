"""R's rpart, and the components in which it differs from the textbook's CART."""

import math
from collections.abc import Sequence
from itertools import count
from operator import mul
from typing import ClassVar

from attrs import evolve, frozen

from purity.peers.common import side_with_more_rows
from purity.spec.costs import Costs
from purity.spec.data import Dataset
from purity.spec.numbers import Rational, Real
from purity.spec.parts.missing import Surrogates
from purity.spec.parts.tests import Placing
from purity.spec.problem import Problem
from purity.spec.prune.cost_complexity import CostComplexity
from purity.spec.recipe import Recipe
from purity.spec.rows import Rows
from purity.spec.splits import Split
from purity.spec.tally import Moments, Tally, weight_of
from purity.spec.tree import Fork, Node, Route, Threshold

RPART = Recipe(
    criterion="gini",
    categorical="subset",
    missing="surrogates",
    max_depth=30,
    min_split=20,
    min_leaf=7,
    stop_at_zero_gain=True,
    prune="cost-complexity",
    alpha=0.01,
    threshold="double-midpoint",
    strict_cuts=True,
    count_rows=True,
    relative_alpha=True,
    cautious_surrogates=True,
    drop_blank_rows=True,
)
"""The recipe that follows R's rpart 4.1, with its default options.

It uses the Gini index, subset splits and surrogates, with `minsplit=20`, `minbucket=7` and
`maxdepth=30`. Its `alpha` is rpart's `cp`, which is relative to the risk of the root, and is 0.01.
"""


def blank_rows(data: Dataset) -> Sequence[int]:
    """The rows in which every attribute is missing, which rpart drops.

    `na.rpart` counts a weight as a known attribute, so no row of a weighted dataset is dropped.

    >>> from purity.peers.rpart import blank_rows
    >>> blank_rows(purity.dataset({"x": [1, None], "y": ["a", "b"]}))
    [1]
    """
    rows: Sequence[int] = range(len(data) if data.weights is None else 0)
    for keys in (column.keys for column in data.columns):
        rows = [row for row in rows if math.isnan(keys[row])]
    return rows


@frozen
class Strict:
    """Test a numeric attribute as x < t rather than x ≤ t."""

    threshold: Placing

    def __call__(
        self, problem: Problem, attribute: int, low: Rational, high: Rational
    ) -> Threshold:
        cut = self.threshold(problem, attribute, low, high).cut
        return Threshold(attribute, cut, problem.schema.attributes[attribute].kind == "numeric")


def right_side(table: Sequence[Tally]) -> int:
    """The branch that rpart puts on the right: the one with the greater mean target or class number.

    >>> from purity.peers.rpart import right_side
    >>> right_side([(0, 3), (2, 1)]), right_side([(2, 1), (0, 3)])
    (0, 1)
    """
    first, second = (
        tally.total if isinstance(tally, Moments) else sum(map(mul, count(), tally))
        for tally in table
    )
    return int(second * (weight_of(table[0]) or 1) > first * (weight_of(table[1]) or 1))


@frozen
class AlteredRightSide:
    """`right_side`, computed from the class weights under the altered priors."""

    costs: Costs

    def __call__(self, table: Sequence[Tally]) -> int:
        return right_side([*map(self.costs.altered, table)])


@frozen
class CautiousSurrogates(Surrogates):
    """rpart's surrogates. A surrogate threshold must send at least two rows each way.

    If no surrogate applies and both children are the same size, the row stays at the node.
    """

    fewest_rows: ClassVar[int] = 2

    def fallbacks(self, chosen: Split, margin: Rational) -> Sequence[Route]:
        heaviest = super().fallbacks(chosen, margin)
        return ["stay"] if len(heaviest) == 2 else heaviest

    def in_cross_validation(self, fork: Fork, chosen: Split, margin: Rational) -> Fork:
        """The node as rpart's cross-validation uses it.

        A row that no test can place goes to the heavier child. If the children weigh the same, or
        if surrogates are turned off, it goes to rpart's right child.
        """
        side = self.fallbacks(chosen, margin)[0]
        return evolve(
            fork, fallback=side if self.limit and side != "stay" else self.if_even(chosen.table)
        )

    def grown(self, fork: Fork, children: Sequence[Rows]) -> Fork:
        """The node as prediction uses it: the fallback is the child with more rows, ignoring weights."""
        side = side_with_more_rows([child.count for child in children])
        fallback: Route = "stay" if side is None else side
        return fork if fallback == fork.fallback else evolve(fork, fallback=fallback)


@frozen
class ComplexityParameter(CostComplexity):
    """Cost-complexity pruning by rpart's cp, which is α as a fraction of the risk of the root."""

    def price(self, root: Node) -> Real:
        return self.alpha * self.risk(root)
